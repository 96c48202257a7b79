// Connections that a capture shows only in part or out of order, or that try to shake off a sensor.
#include "testing/tcp_cases.h"

namespace hornbill {
namespace {

using namespace tcp_cases;

Tcp::Edit stamped(std::uint32_t value) {
    return [value](build::Tcp& tcp) {
        tcp.options = "\x08\x0a" + build::be32(value) + build::be32(0);
    };
}

Tcp with_timestamps() {
    build::Tcp syn;
    stamped(100)(syn);
    return Tcp{{}, syn};
}

Traffic without_packet(Traffic traffic, std::ptrdiff_t number) {
    traffic.frames.erase(traffic.frames.begin() + number - 1);
    return traffic;
}

Traffic with_packet_moved(Traffic traffic, std::ptrdiff_t number, std::ptrdiff_t to) {
    const Traffic::Frame moved = traffic.frames.at(static_cast<std::size_t>(number - 1));
    traffic = without_packet(traffic, number);
    traffic.frames.insert(traffic.frames.begin() + to - 1, moved);
    return traffic;
}

// `expected` is each request with the status of its answer, and then the count of refused segments.
void expect_exchanges(std::initializer_list<TcpCase> cases) {
    for (const auto& [name, traffic, expected, yaml] : cases) {
        const Inspection result = inspect(uri_rule, traffic, {yaml});
        const std::vector<std::string> urls = result.values("http", "http.url");
        const std::vector<std::string> statuses = result.values("http", "http.status");
        std::string found;
        for (std::size_t i = 0; i < urls.size(); ++i) found += urls[i] + '=' + statuses[i] + ' ';
        EXPECT_EQ(found + std::to_string(result.stats["unseen.refused_segments"]), expected)
            << name;
        EXPECT_EQ(std::ssize(result.values("alert", "")), std::ranges::count(urls, "/needle"))
            << name;
    }
}

Tcp needle_exchange(Tcp tcp = Tcp{}) {
    return tcp.client(get_needle).server(empty_response).client();
}

TEST(TcpRecovery, AResetThatWasNotObeyedEndsNothing) {
    const auto in_halves = [](Direction resetter) {
        return Tcp{}
            .client("GET /nee")
            .server()
            .reset(resetter)
            .client("dle HTTP/1.1\r\n\r\n")
            .server(empty_response)
            .client();
    };
    expect_exchanges({
        {"Clients", needle_exchange(Tcp{}.reset()), "/needle=200 0"},
        {"Servers", needle_exchange(Tcp{}.reset(to_client)), "/needle=200 0"},
        {"ToBothEnds", needle_exchange(Tcp{}.reset(to_client).reset()), "/needle=200 0"},
        {"WithinTheRequest", in_halves(to_server), "/needle=200 0"},
        {"ServersWithinTheRequest", in_halves(to_client), "/needle=200 0"},
        {"BetweenRequests", needle_exchange(needle_exchange().reset(to_client)),
         "/needle=200 /needle=200 0"},
        {"Obeyed", Tcp{}.reset(to_client).client(get_needle), "1"},
        {"CancelledDownload", Tcp{}.client(get_needle).server().reset().server(empty_response),
         "/needle=- 0"},
    });
    for (const Direction resetter : both_directions)
        expect_alerts(uri_rule,
                      {{"Inline", Tcp{}.reset(resetter).client(get_needle), "1@5", inline_mode}});
}

TEST(TcpRecovery, TheReceiverHasTheLastWord) {
    const Tcp recent = with_timestamps().client().edit_last(stamped(110));
    const auto answered = [](Tcp tcp) { return tcp.server(empty_response).client(); };
    const auto far_ahead = [](build::Tcp& tcp) { tcp.sequence += 1'000'000; };
    const auto wrong_ack = [](build::Tcp& tcp) { tcp.acknowledgement += 1'000'000; };
    expect_exchanges({
        {"OvertakenByAnAck",
         with_timestamps()
             .client(get_needle)
             .edit_last(stamped(105))
             .client()
             .edit_last(stamped(110))
             .swap_last_two(),
         "/needle=- 0"},
        {"OldTimestampTaken", answered(Tcp{recent}.client(get_needle).edit_last(stamped(105))),
         "/needle=200 0"},
        {"OldTimestampReplaced",
         needle_exchange(Tcp{recent}.client("GET /noodle").edit_last(stamped(105)).rewind(11)),
         "/needle=200 1"},
        {"OldTimestampSentAgain",
         needle_exchange(Tcp{recent}.client("GET /needle").edit_last(stamped(105)).rewind(11)),
         "/needle=200 0"},
        {"OnlyAsFarAsAcknowledged",
         answered(Tcp{recent}
                      .client("GET /noodle")
                      .edit_last(stamped(105))
                      .rewind(6)
                      .server()
                      .client("needle HTTP/1.1\r\n\r\n")),
         "/needle=200 1"},
        {"WrongAckTaken", answered(Tcp{}.client(get_needle).edit_last(wrong_ack)), "/needle=200 0"},
        {"OutOfWindow", needle_exchange(Tcp{}.client("junk").edit_last(far_ahead).rewind(4)),
         "/needle=200 1"},
        {"KeepAlive", needle_exchange().rewind(1).client("\n"), "/needle=200 0"},
    });
}

TEST(TcpRecovery, AGapOfMoreThanAWindowIsSurvived) {
    const Tcp tcp = Tcp{}.client(dots(60000)).lose_last().client(dots(60000)).lose_last();
    expect_alerts(needle_rule, {{"Acknowledged",
                                 Tcp{tcp}.client("nee").client("dle").server().client(), "1@7"}});
}

TEST(TcpRecovery, BothEndsShowAConnectionWhateverBecameOfItsSynAck) {
    const Traffic whole = needle_exchange();
    for (const std::string yaml : {"", pick_up_all})
        expect_exchanges({
            {"Missing", without_packet(whole, 2), "/needle=200 0", yaml},
            {"BeforeTheSyn", with_packet_moved(whole, 2, 1), "/needle=200 0", yaml},
            {"AfterTheAck", with_packet_moved(whole, 2, 3), "/needle=200 0", yaml},
            {"AfterTheRequest", with_packet_moved(whole, 2, 4), "/needle=200 0", yaml},
            {"MissingWithTheAck", without_packet(without_packet(whole, 2), 2), "/needle=200 0",
             yaml},
        });
    expect_exchanges({{"OneEndAlone", needle_exchange().only(to_server), "0"}});
}

TEST(TcpRecovery, PortsAreUsedAgainOnceBothEndsAgree) {
    const Tcp again = needle_exchange(Tcp{{}, {.sequence = 9'000'000}, 7'000'000});
    const auto after = [](const Traffic& later) { return Traffic{needle_exchange()}.then(later); };
    const auto other_number = [](build::Tcp& tcp) { tcp.sequence += 5000; };
    constexpr auto both = "/needle=200 /needle=200 0";
    expect_exchanges({
        {"WholeHandshake", after(again), both},
        {"WithoutTheSyn", after(without_packet(again, 1)), both},
        {"AfterAFin",
         Traffic{needle_exchange().send(to_client, "", tcp_flag::fin | tcp_flag::ack)}.then(again),
         both},
        {"AfterHalfAHandshake", Traffic{Tcp{}.lose_last()}.then(again), "/needle=200 0"},
        {"OneSided", Traffic{needle_exchange().only(to_server)}.then(Tcp{again}.only(to_server)),
         "/needle=- /needle=- 0", pick_up_all},
        {"Midstream", after(needle_exchange(Tcp{again}).without_first(3)),
         "/needle=200 /libhtp::request_uri_not_seen=200 /needle=200 1", midstream_mode},
        {"Feigned",
         needle_exchange(
             Tcp{}.send(to_server, "", tcp_flag::syn).edit_last(other_number).rewind(1)),
         "/needle=200 0"},
    });
    expect_flows("flow.reason", {{"WholeHandshake", after(again), "tcp_reuse shutdown"}});
}

TEST(TcpRecovery, AFlowThatIsPickedUpWaitsForItsFirstAnswer) {
    const Tcp twice = needle_exchange(needle_exchange());
    expect_exchanges({
        {"BothDirections", Tcp{twice}.without_first(3), "/needle=200 /needle=200 0", pick_up_all},
        {"OneDirection", Tcp{twice}.only(to_server), "/needle=- /needle=- 0", pick_up_all},
    });
    Tcp unanswered;
    for (int count = 0; count < 5000; ++count) unanswered.client(get_needle);
    EXPECT_EQ(inspect("", unanswered.only(to_server), {pick_up_all}).values("http", "").size(),
              5000);
}

TEST(TcpRecovery, DataThatIsReadAtOnceCountsAsEstablished) {
    const auto fast_open = [](const std::string& options) {
        return Tcp{{}, {.options = options, .payload = get_needle}}.server(empty_response).client();
    };
    const std::string cookie = std::string{"\x22\x06"} + "cook";
    for (const std::string_view rule :
         {needle_rule,
          R"(alert http any any -> any any (flow:established; http.uri; content:"needle";))"})
        for (const auto& [name, traffic, expected, yaml] : std::initializer_list<TcpCase>{
                 {"PickedUp", needle_exchange().without_first(3), "1", pick_up_all},
                 {"PickedUpInline", needle_exchange().without_first(3), "1",
                  "stream: {midstream: yes, inline: yes}"},
                 {"FastOpenInline", fast_open(cookie), "1", inline_mode},
                 {"FastOpenWithoutACookie", fast_open(""), "1", pick_up_all},
                 {"NoSynAckInline", without_packet(Tcp{}.client(get_needle), 2), "1", inline_mode},
             })
            EXPECT_EQ(inspect(rule, traffic, {yaml}).column("alert", "alert.signature_id"),
                      expected)
                << name << ": " << rule;
}

TEST(TcpRecovery, RulesSeeTheEndOfAFileWhoeverClosesFirst) {
    const Tcp download = Tcp{}.client(get_needle).server("HTTP/1.0 200 OK\r\n\r\n123456").client();
    constexpr auto rule = "alert http any any -> any any (filesize:6;)";
    for (const Direction first : both_directions) {
        const Inspection result = inspect(rule, Tcp{download}.close(first));
        EXPECT_EQ(result.column("alert", "alert.signature_id"), "1") << name_of(first);
        EXPECT_EQ(result.column("fileinfo", "fileinfo.state"), "CLOSED") << name_of(first);
        const Inspection storing = inspect("alert http any any -> any any (filesize:6; filestore;)",
                                           Tcp{download}.close(first),
                                           {"outputs: [eve-log: {enabled: yes, types: [files]}, "
                                            "file-store: {enabled: yes, version: 2}]"});
        EXPECT_EQ(storing.column("fileinfo", "fileinfo.stored"), "true") << name_of(first);
    }
}

}  // namespace
}  // namespace hornbill
