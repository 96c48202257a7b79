// Floods cannot buy memory or work out of proportion, and do not hide an attack.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "testing/engine_rig.h"

namespace hornbill {
namespace {

struct Flood {
    std::string name, yaml, counter;
    Traffic (*from)(const build::Ip& ends);
};

Traffic bare_handshake(const build::Ip& ends) { return TcpConversation{ends}; }

Traffic never_acknowledged(const build::Ip& ends) {
    return TcpConversation{ends}.client(std::string(8000, 'a'));
}

Traffic unfinished_request(const build::Ip& ends) {
    return TcpConversation{ends}
        .client("GET / HTTP/1.1\r\nCookie: " + std::string(8000, 'a') + "\r\nA: b\r\n")
        .server();
}

const Flood floods[] = {
    {"OfFlows", "flow.memcap: 16kb", "flow.memcap", bare_handshake},
    {"OfSessions", "stream.memcap: 16kb", "tcp.ssn_memcap_drop", bare_handshake},
    {"OfSegments", "stream.reassembly.memcap: 256kb", "unseen.reassembly_memcap",
     never_acknowledged},
    {"OfRequests", "app-layer.memcap: 256kb", "unseen.app_layer_memcap", unfinished_request},
};

using AFlood = testing::TestWithParam<Flood>;

TEST_P(AFlood, EndsOldFlowsAndLeavesRoomForANewAttack) {
    constexpr std::size_t flows = 400;
    const auto flooder = [](std::size_t host) {
        return GetParam().from({fmt::format("10.1.{}.{}", host / 200, host % 200), "192.0.2.1"});
    };
    // The flood goes on between the packets of the attack.
    const Traffic attack =
        TcpConversation{}.client("GET /nee").client("dle HTTP/1.1\r\n\r\n").close();
    Traffic traffic;
    for (std::size_t host = 0; host < flows; ++host) {
        traffic.then(flooder(host));
        if (const std::size_t left = flows - host; left <= attack.frames.size())
            traffic.frames.push_back(attack.frames[attack.frames.size() - left]);
    }

    for (const std::size_t workers : {0U, 1U, 4U}) {
        const Inspection result =
            inspect(R"(alert http any any -> any any (http.uri; content:"needle";))", traffic,
                    {.yaml = GetParam().yaml, .workers = workers});
        EXPECT_EQ(result.column("alert", "alert.signature_id"), "1");
        const auto reasons = result.values("flow", "flow.reason");
        const auto forced = static_cast<std::size_t>(std::ranges::count(reasons, "forced"));
        EXPECT_EQ(reasons.size(), flows + 1);
        EXPECT_EQ(result.stats.named(GetParam().counter), forced);
        // Each cap has room for 56 flows at most. Workers that drift apart can overshoot that, but
        // not by a cap for each.
        const std::size_t most = workers > 1 ? 56 * (workers - 1) : 56;
        EXPECT_THAT(flows - forced, testing::AllOf(testing::Gt(8), testing::Le(most)));
        EXPECT_EQ(result.stats["tcp.segment_memcap_drop"], 0);
        EXPECT_EQ(result.stats["memcap.pressure"], 0);
        EXPECT_GT(result.stats["memcap.pressure_max"], 90);
    }
}

INSTANTIATE_TEST_SUITE_P(Budgets, AFlood, testing::ValuesIn(floods),
                         [](const auto& row) { return row.param.name; });

TEST(Budgets, TheLargestStreamGoesFirstAndIsInspectedAsItEnds) {
    TcpConversation small{{"10.0.0.2", "192.0.2.1"}}, large;
    large.client("needle");
    for (int segment = 0; segment < 40; ++segment) large.client(std::string(1400, 'a'));
    const Inspection result =
        inspect(R"(alert tcp any any -> any any (content:"needle";))",
                Traffic{small.client("hello")}.then(large), {"stream.reassembly.memcap: 32kb"});
    EXPECT_EQ(result.column("alert", "alert.signature_id"), "1");
    EXPECT_EQ(result.stats["unseen.reassembly_memcap"], 1);
    EXPECT_EQ(result.values("flow", "flow.reason").front(), "forced");
    EXPECT_NE(result.values("flow", "src_ip").front(), "10.0.0.2");
}

// A request with a large header, and then trailer fields, each in a packet of its own.
TcpConversation dripping_trailer(std::size_t header_lines) {
    TcpConversation flow;
    flow.client("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n");
    for (std::size_t line = 0; line < header_lines; ++line)
        flow.client(fmt::format("H{}: {}\r\n", line, std::string(8000, 'a'))).server();
    flow.client("\r\n0\r\n");
    for (int line = 0; line < 200; ++line) flow.server().client(fmt::format("T{}: b\r\n", line));
    return flow.server();
}

TEST(Budgets, SmallPacketsDoNotHaveALargeBufferScannedAgainAndAgain) {
    // Each try of it is counted, as it runs into its limit.
    const std::string rule =
        R"(alert http any any -> any any (flow:to_server; http.header.raw; pcre:"/(a+)+[bc]/";))";
    const auto tries = [&](std::size_t header_lines) {
        return inspect(rule, dripping_trailer(header_lines)).stats["unseen.pcre_limit"];
    };
    EXPECT_GT(tries(1), 100);
    EXPECT_THAT(tries(40), testing::AllOf(testing::Gt(1), testing::Lt(15)));
}

TEST(Budgets, AScanThatIsPutOffComesAtTheNextStageOrTheEnd) {
    const std::string rule = R"(alert http any any -> any any (http.header.raw; content:"T198";))";
    TcpConversation flow = dripping_trailer(40);
    EXPECT_EQ(inspect(rule, flow).alerts(), "1@end");
    const Traffic ended = flow.client("\r\n").server();
    EXPECT_EQ(inspect(rule, ended).alerts(), fmt::format("1@{}", ended.frames.size() - 1));
}

TEST(Budgets, LongNamesOfEarlierFilesDoNotDelayANewOne) {
    const auto alerts_after_names_of = [](std::size_t size) {
        TcpConversation flow;
        flow.client(
            "POST / HTTP/1.1\r\nContent-Length: 99999\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n");
        for (int file = 0; file < 42; ++file)
            flow.server().client(
                fmt::format("--b\r\nContent-Disposition: form-data; filename={}\r\n\r\nx\r\n",
                            file == 40 ? "needle" : std::string(size, 'n')));
        return inspect(R"(alert http any any -> any any (file.name; content:"needle";))", flow,
                       {"app-layer.protocols.http.libhtp.default-config.request-body-limit: 0"})
            .alerts();
    };
    EXPECT_EQ(alerts_after_names_of(1), "1@88");
    EXPECT_EQ(alerts_after_names_of(2000), "1@88");
}

}  // namespace
}  // namespace hornbill
