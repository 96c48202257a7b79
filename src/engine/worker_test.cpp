// What a worker does about bursts, idle flows, thresholds and inline streams.
#include <gmock/gmock.h>

#include "testing/engine_rig.h"

namespace hornbill {
namespace {

TEST(Bursts, OfMoreMessagesThanAFlowMayHoldAreAllParsed) {
    TcpConversation tcp{{}, {.destination_port = 1883}};
    tcp.client({"\x10\x0c\0\4MQTT\4\2\0\0\0\0", 14}).server({"\x20\2\0\0", 4});
    std::string pings;
    for (int count = 0; count < 10'000; ++count) pings += {'\xc0', '\0'};
    const Inspection result = inspect("", tcp.client(pings).server().close(),
                                      {"outputs.1.eve-log: {enabled: yes, types: [mqtt]}"});
    EXPECT_EQ(result.values("mqtt", "proto").size(), 10'001);
    EXPECT_EQ(result.stats["unseen.transaction_limit"], 0);
}

TEST(IdleFlows, KeepWhatARuleLooksBackAt) {
    const auto alerts = [](const std::string& header) {
        TcpConversation tcp;
        tcp.client("GET / HTTP/1.1\r\n\r\n")
            .server("HTTP/1.1 200 OK\r\nContent-Length: 5006\r\n" + header + ": 1\r\n\r\n");
        tcp.server(std::string(4000, 'a')).client().server(std::string(1000, 'a')).client();
        tcp.wait(30).server("needle").client().close();
        return inspect(
                   R"(alert http any any -> any any (content:"X-Mark"; file.data; content:"needle";))",
                   tcp, {"app-layer.protocols.http.libhtp.default-config.response-body-limit: 0"})
            .column("alert", "alert.signature_id");
    };
    EXPECT_EQ(alerts("X-Mark"), "1");
    EXPECT_EQ(alerts("X-Other"), "");
}

TEST(DeferredThresholds, StrikesOutSilencedAlertsAndSettlesTheirFlows) {
    const Inspection result = inspect(
        R"(alert udp any any -> any any (dsize:1; threshold:type threshold, track by_src, count 2, seconds 9;)
alert udp any any -> any any (content:"c";)
alert udp any any -> any any (content:"d";))",
        Traffic{}.udp("a", {}, 1).udp("b", {}, 2).udp("c", {}, 3).udp("d", {}, 4).udp("e", {}, 5),
        {.yaml = "packet-alert-max: 1", .workers = 2});
    EXPECT_EQ(result.alerts(), "1@2 2@3 1@4");
    EXPECT_EQ(result.column("flow", "flow.alerted"), "false true true true false");
    EXPECT_EQ(result.stats["detect.alert"], 3);
    EXPECT_EQ(result.stats["detect.alerts_suppressed"], 3);
    EXPECT_EQ(result.stats["detect.alert_queue_overflow"], 1);
}

TEST(Inline, ARetransmissionGetsTheBytesThatWereInspected) {
    const Inspection result =
        inspect(R"(alert tcp-pkt any any -> any any (content:"EVIL";)
alert tcp-pkt any any -> any any (content:"GOOD!"; tcpv4-csum:valid;)
alert tcp any any -> any any (stream-event:reassembly_overlap_different_data;))",
                TcpConversation{}.client("GOOD").rewind(4).client("EVIL!"), {"simulate-ips: yes"});
    EXPECT_EQ(result.alerts(), "2@5 3@5");
}

TEST(Inline, SegmentsBehindAGapAreMatchedTogether) {
    EXPECT_EQ(inspect(R"(alert tcp any any -> any any (content:"needle";))",
                      TcpConversation{}.client("lost").lose_last().client("nee").client("dle"),
                      {"simulate-ips: yes"})
                  .alerts(),
              "1@5");
}

}  // namespace
}  // namespace hornbill
