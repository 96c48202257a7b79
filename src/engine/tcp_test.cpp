// Which packet an alert comes on, what TCP tracking lets rules see, and when flows end.
#include "testing/tcp_cases.h"

namespace hornbill {
namespace {

using namespace tcp_cases;

std::string post_head(std::size_t length) {
    return "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: " + std::to_string(length) + "\r\n\r\n";
}

Tcp::Edit urgent_at(std::uint16_t pointer) {
    return [pointer](build::Tcp& tcp) {
        tcp.flags |= tcp_flag::urg;
        tcp.urgent_pointer = pointer;
    };
}

TEST(DetectionModel, DataIsParsedWhenAcknowledgedAndMatchedOnItsSendersNextPacket) {
    expect_alerts(
        uri_rule,
        {
            {"Acknowledged", Tcp{}.client(get_needle).server().client(), "1@6"},
            {"SenderIsSilent", Tcp{}.client(get_needle).server().server(empty_response), "1@end"},
            {"NeverAcked", Tcp{}.client(get_needle).client().client(), "1@end"},
            {"Inline", Tcp{}.client(get_needle).server().client(), "1@4", inline_mode},
            {"InlineInPieces", Tcp{}.client("GET /nee").client("dle HTTP/1.1\r\n\r\n"), "1@5",
             inline_mode},
            {"OncePerRequest",
             Tcp{}
                 .client(get_needle)
                 .server(empty_response)
                 .client(get_needle)
                 .server(empty_response)
                 .close(),
             "1@6 1@8"},
        });
}

TEST(DetectionModel, TheRawStreamWaitsForAChunkItsDepthTheCloseOrAParser) {
    expect_alerts(
        needle_rule,
        {
            {"ShortOfAChunk", Tcp{}.client("needle" + dots(2553)).server().client(), "1@end"},
            {"AChunk", Tcp{}.client("needle" + dots(2554)).server().client(), "1@6"},
            {"ChunkNotAcked", Tcp{}.client("needle" + dots(2554)).client(), "1@end"},
            {"SmallerChunks", Tcp{}.client("needle....").server().client(), "1@6",
             "stream.reassembly.toserver-chunk-size: 10"},
            {"Close", Tcp{}.client("needle").server().close(), "1@6"},
            {"Depth", Tcp{}.client("needle").client(dots(100)).client(), "1@5",
             "stream.reassembly.depth: 50"},
            {"ParserAsks", Tcp{}.client(get_needle).server().client(), "1@6"},
            {"Inline", Tcp{}.client("nee").client("dle").server().close(), "1@5", inline_mode},
            {"RawIsOff", Tcp{}.client("nee").client("dle").server().close(), "",
             "stream.reassembly.raw: no"},
        });
}

TEST(DetectionModel, ARulesTypeDecidesWhetherItSeesPacketsOrTheStream) {
    const Traffic whole = Tcp{}.client("needle").server().close();
    const Traffic split = Tcp{}.client("nee").client("dle").server().close();
    struct Row {
        std::string rule, on_whole, on_split;
    };
    for (const auto& [rule, on_whole, on_split] : std::initializer_list<Row>{
             {R"(alert tcp any any -> any any (content:"needle";))", "1@6", "1@7"},
             {R"(alert tcp any any -> any any (content:"needle"; depth:6;))", "1@4 1@6", "1@7"},
             {R"(alert tcp any any -> any any (content:"eedle"; offset:1;))", "1@4 1@6", "1@7"},
             {R"(alert tcp any any -> any any (content:"needle"; dsize:6;))", "1@4", ""},
             {R"(alert tcp any any -> any any (flow:no_stream; content:"needle";))", "1@4", ""},
             {R"(alert tcp-pkt any any -> any any (content:"needle";))", "1@4", ""},
             {R"(alert tcp-stream any any -> any any (content:"needle"; depth:6;))", "1@6", "1@7"},
             {R"(alert ip any any -> any any ())", "1@1 1@2", "1@1 1@2"},
             {R"(alert tcp any any -> any any (flow:not_established;))", "1@1 1@2 1@3",
              "1@1 1@2 1@3"},
         })
        expect_alerts(rule, {{"Whole", whole, on_whole}, {"Split", split, on_split}});
}

TEST(DetectionModel, APartialMatchIsResumedWhenTheNextBufferIsReady) {
    const auto in_steps = [](const std::string& body) {
        return Tcp{}.client(post_head(6)).server().client(body).server().client();
    };
    expect_alerts(
        R"(alert http any any -> any any (http.method; content:"POST"; fast_pattern; http.request_body; content:"needle";))",
        {{"Completed", in_steps("needle"), "1@8"}, {"NotCompleted", in_steps("noodle"), ""}});
    expect_alerts(
        R"(alert http any any => any any (http.uri; content:"/needle"; http.stat_code; content:"200";))",
        {
            {"BothWays", Tcp{}.client(get_needle).server(empty_response).client().server(), "1@7"},
            {"OtherReply", Tcp{}.client(get_needle).server("HTTP/1.1 404 No\r\n\r\n").close(), ""},
        });
}

TEST(DetectionModel, BodiesWaitForTheirMinimalSizeAndAreThenSeenInOverlappingWindows) {
    const std::string sizes =
        "app-layer.protocols.http.libhtp.default-config: "
        "{request-body-minimal-inspect-size: 100, request-body-inspect-window: 40}";
    const auto upload = [](std::size_t length, std::initializer_list<std::string> parts) {
        Tcp tcp = Tcp{}.client(post_head(length));
        for (const std::string& part : parts) tcp.client(part).server();
        return tcp.client();
    };
    for (const std::string buffer : {"http.request_body", "file.data"})
        expect_alerts("alert http any any -> any any (" + buffer + R"(; content:"needle";))",
                      {
                          {"ItsEnd", upload(16, {"needle", dots(10)}), "1@9", sizes},
                          {"MinimalSize", upload(999, {"needle", dots(10), dots(100), dots(9)}),
                           "1@11", sizes},
                          {"AcrossWindows", upload(999, {dots(200) + "nee", "dle" + dots(200)}),
                           "1@9", sizes},
                          {"FlowEnds", upload(999, {"needle"}), "1@end", sizes},
                      });
}

TEST(DetectionModel, AChunkedBodyIsSeenWhenItsTrailerComesLate) {
    const Traffic traffic =
        Tcp{}
            .client("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n6\r\nneedle\r\n0\r\n")
            .server()
            .client("\r\n")
            .server()
            .client();
    constexpr auto rules = R"(alert http any any -> any any (http.request_body; content:"needle";)
alert http any any -> any any (file.data; content:"needle";))";
    for (const bool prefilter : {true, false})
        EXPECT_EQ(inspect(rules, traffic, {.prefilter = prefilter}).alerts(), "1@8 2@8");
}

TEST(DetectionModel, AChangeOfProtocolSendsPseudoPacketsThroughDetection) {
    const Inspection result =
        inspect(R"(alert http any any -> any any (http.stat_code; content:"200";))"
                "\n" +
                    std::string{uri_rule},
                Tcp{}
                    .client("CONNECT a.test:80 HTTP/1.1\r\n\r\n")
                    .server("HTTP/1.1 200 OK\r\n\r\n")
                    .client()
                    .client(get_needle)
                    .server()
                    .client());
    EXPECT_EQ(result.alerts(), "1@end 2@9");
    EXPECT_EQ(result.column("alert", "pkt_src"), "stream (detect/log) wire/pcap");
    EXPECT_EQ(result.column("http", "http.http_method"), "CONNECT GET");
}

TEST(TcpTracking, RulesSeeWhatTheReceiverWould) {
    const auto ahead = [](build::Tcp& tcp) { tcp.sequence += 1'000'000; };
    expect_alerts(
        needle_rule,
        {
            {"OutOfOrder", Tcp{}.client("nee").client("dle").swap_last_two().server().close(),
             "1@7"},
            {"FromTheServer", Tcp{}.server("needle").close(), ""},
            {"HalfFromEachEnd", Tcp{}.client("nee").server("dle").close(), ""},
            {"Retransmitted", Tcp{}.client("needle").rewind(6).client("needle").server().close(),
             "1@7"},
            {"NumbersWrap", Tcp{{}, {.sequence = 0xfffffffd}}.client("nee").client("dle"), "1@end"},
            {"Ipv6", Tcp{{"fd00::1", "fd00::2"}}.client("nee").client("dle"), "1@end"},
            {"AcrossAGap",
             Tcp{}.client("nee").client("x").lose_last().client("dle").server().close(), ""},
            {"AfterAGap",
             Tcp{}.client("x").lose_last().client("nee").client("dle").server().close(), "1@7"},
            {"AfterAnOpenGap", Tcp{}.client("x").lose_last().client("nee").client("dle"), "1@end"},
            {"OutOfWindow",
             Tcp{}.client("nee").client("x").edit_last(ahead).rewind(1).client("dle"), "1@end"},
            {"WrongReset", Tcp{}.client("nee").reset().edit_last(ahead).client("dle"), "1@end"},
            {"WithTheFin",
             Tcp{}.client("nee").send(to_server, "dle", tcp_flag::fin | tcp_flag::ack), "1@end"},
            {"AfterServersFin",
             Tcp{}.send(to_client, "", tcp_flag::fin | tcp_flag::ack).client("nee").client("dle"),
             "1@end"},
            {"PastTheDepth", Tcp{}.client(dots(60)).client("nee").client("dle").client("needle"),
             "1@7", "stream.reassembly.depth: 50"},
            {"BypassedAtDepth", Tcp{}.client(dots(60)).client("needle"), "",
             "stream: {bypass: yes, reassembly: {depth: 50}}"},
        });
}

TEST(TcpTracking, OverlapsFollowTheReceiversPolicy) {
    const Traffic rewritten = Tcp{}.client("need__").rewind(2).client("le.");
    expect_alerts(needle_rule,
                  {
                      {"KeepsTheOld", rewritten, "",
                       "host-os-policy: {windows: [192.0.2.0/24], solaris: [10.0.0.1]}"},
                      {"TakesTheNew", rewritten, "1@end",
                       "host-os-policy: {windows: [0.0.0.0/0], solaris: [192.0.2.1]}"},
                  });
}

TEST(TcpTracking, ConnectionsWithoutTheirHandshakeNeedMidstream) {
    const Tcp exchange = Tcp{}.client(get_needle).server(empty_response).client();
    expect_alerts(
        uri_rule,
        {
            {"Off", Tcp{exchange}.without_first(3), ""},
            {"FromData", Tcp{exchange}.without_first(3), "1@3", midstream_mode},
            {"FromSynAck", Tcp{exchange}.without_first(1), "1@5", midstream_mode},
            {"ServerFirst",
             Tcp{}.server(empty_response).client(get_needle).server().client().without_first(3),
             "1@4", midstream_mode},
            {"OneSided", Tcp{exchange}.only(to_server), "1@3", "stream.async-oneside: yes"},
            {"OneSidedOff", Tcp{exchange}.only(to_server), ""},
            {"FastOpen",
             Tcp{{},
                 {.options = "\x22\x06"
                             "cook",
                  .payload = get_needle}}
                 .server()
                 .client(),
             "1@5"},
        });
    EXPECT_EQ(inspect("", Tcp{exchange}.without_first(3)).stats["unseen.no_handshake"], 1);
}

TEST(TcpTracking, UrgentBytesFollowThePolicy) {
    const std::string oob = "stream.reassembly.urgent.policy: oob";
    const Tcp marked = Tcp{}.client("nee!").edit_last(urgent_at(4));
    expect_alerts(
        needle_rule,
        {
            {"Removed", Tcp{marked}.client("dle"), "1@end", oob},
            {"Kept", Tcp{marked}.client("dle"), "", "stream.reassembly.urgent.policy: inline"},
            {"LeavesAGap", Tcp{marked}.client("dle"), "", "stream.reassembly.urgent.policy: gap"},
            {"RemovedOnce",
             Tcp{marked}.rewind(4).client("nee!").edit_last(urgent_at(4)).client("dle"), "1@end",
             oob},
            {"RepeatedAndMore", Tcp{marked}.rewind(4).client("nee!dle").edit_last(urgent_at(4)),
             "1@end", oob},
            {"AfterAnOverlap",
             Tcp{}.client("ne").rewind(1).client("ee!dle").edit_last(urgent_at(3)), "1@end", oob},
        });
}

TEST(TcpTracking, OffloadedChecksumsAreTrustedAndCorruptOnesAreNot) {
    const Traffic offloaded = Tcp{}.client(get_needle).server().client().offloaded();
    const Traffic one_corrupt = Tcp{}
                                    .client("GET /nee")
                                    .client("bad")
                                    .corrupt_last()
                                    .rewind(3)
                                    .client("dle HTTP/1.1\r\n\r\n")
                                    .server()
                                    .client();
    expect_alerts(uri_rule,
                  {
                      {"Offloaded", offloaded, "1@6"},
                      {"OffloadedStrict", offloaded, "", "pcap-file.checksum-checks: yes"},
                      {"OneCorrupt", one_corrupt, "1@8"},
                      {"Unchecked", one_corrupt, "", "stream.checksum-validation: no"},
                  });
}

TEST(TcpTracking, OddSegmentsRaiseTheirEvents) {
    const auto wild_ack = [](build::Tcp& tcp) { tcp.acknowledgement += 1'000'000; };
    for (const auto& [event, traffic, expected, yaml] : std::initializer_list<TcpCase>{
             {"rst_but_no_session", Tcp{}.reset().without_first(3), "1@1"},
             {"fin_but_no_session", Tcp{}.close().without_first(4), "1@1"},
             {"3whs_right_seq_wrong_ack_evasion", Tcp{}.edit_last(wild_ack), "1@3"},
             {"est_invalid_ack", Tcp{}.client("a").edit_last(wild_ack), "1@4"},
             {"est_syn_resend_diff_seq", Tcp{}.send(to_server, "", tcp_flag::syn), "1@4"},
             {"est_packet_out_of_window", Tcp{}.client(dots(60000)).client(dots(6000)), "1@5"},
             {"pkt_spurious_retransmission", Tcp{}.client("ab").server().rewind(2).client("ab"),
              "1@6"},
             {"reassembly_overlap_different_data", Tcp{}.client("ab").rewind(2).client("ax"),
              "1@5"},
             {"reassembly_seq_gap", Tcp{}.client("a").lose_last().client("b").server(), "1@5"},
             {"reassembly_depth_reached", Tcp{}.client(dots(9)).client(dots(9)), "1@5",
              "stream.reassembly.depth: 10"},
             {"reassembly_insert_memcap", Tcp{}.client(dots(2000)), "1@4",
              "stream.reassembly.memcap: 1kb"},
         })
        expect_alerts("alert tcp any any -> any any (stream-event:" + event + ";)",
                      {{event, traffic, expected, yaml},
                       {"Clean", Tcp{}.client("a").server("b").close(), ""}});
}

TEST(Flows, RecordTheLastTcpState) {
    constexpr std::uint8_t fin = tcp_flag::fin | tcp_flag::ack;
    expect_flows("tcp.state",
                 {
                     {"Syn", Tcp{}.lose_last().lose_last(), "syn_sent"},
                     {"SynAck", Tcp{}.lose_last(), "syn_recv"},
                     {"Handshake", Tcp{}, "established"},
                     {"ClientsFin", Tcp{}.send(to_server, "", fin), "close_wait"},
                     {"BothFins", Tcp{}.close().lose_last(), "last_ack"},
                     {"ServersFin", Tcp{}.send(to_client, "", fin), "fin_wait1"},
                     {"ServersFinAcked", Tcp{}.send(to_client, "", fin).client(), "fin_wait2"},
                     {"ServerThenClient", Tcp{}.close(to_client).lose_last(), "time_wait"},
                     {"ClientCloses", Tcp{}.close(), "closed"},
                     {"ServerCloses", Tcp{}.close(to_client), "closed"},
                     {"Reset", Tcp{}.reset(to_client), "closed"},
                 });
}

TEST(Flows, EndByTheTimeoutOfTheirState) {
    const Traffic other = Traffic{}.udp("", {}, 1).udp("", {}, 1);
    expect_flows(
        "flow.reason",
        {
            {"NewInTime", Traffic{}.udp("").wait(29).udp(""), "shutdown"},
            {"NewTooLate", Traffic{}.udp("").wait(31).udp(""), "timeout shutdown"},
            {"Answered", Traffic{}.udp("").udp_reply("").wait(299).udp(""), "shutdown"},
            {"AnsweredTooLate", Traffic{}.udp("").udp_reply("").wait(301).udp(""),
             "timeout shutdown"},
            {"Configured", Traffic{}.udp("").wait(6).udp(""), "timeout shutdown",
             "flow-timeouts.udp.new: 5"},
            {"ByOthersPackets", Traffic{}.udp("").wait(40).then(other), "timeout shutdown"},
            {"Established", Tcp{}.wait(599).client(), "shutdown"},
            {"Closed", Traffic{Tcp{}.close()}.wait(62).then(other), "timeout shutdown"},
            {"PortsReused", Traffic{Tcp{}.close()}.then(Tcp{{}, {.sequence = 9}}),
             "tcp_reuse shutdown"},
            {"Memcap", Traffic{}.udp("").then(other), "forced shutdown", "flow.memcap: 300"},
        });
}

TEST(Flows, AreKeptApartByVlan) {
    const std::string datagram = build::udp({}, {});
    const Traffic tagged = Traffic{}.send(datagram, {{5}}).send(datagram, {{6}});
    expect_flows("vlan", {{"Apart", tagged, "[5] [6]"},
                          {"Joined", tagged, "[5]", "vlan.use-for-tracking: no"}});
}

}  // namespace
}  // namespace hornbill
