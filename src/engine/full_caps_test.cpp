// Caps are totals, and inline it is the newcomer that finds them full.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "testing/engine_rig.h"

namespace hornbill {
namespace {

constexpr auto drop_marked = R"(drop http any any -> any any (http.uri; content:"/marked";))";
constexpr auto marked_request = "GET /marked HTTP/1.1\r\n\r\n";

build::Ip numbered_pair(std::size_t number, std::string_view network = "10.1") {
    return {fmt::format("{}.{}.{}", network, number / 200, number % 200), "192.0.2.1"};
}

TcpConversation through_proxy(std::size_t number) {
    return TcpConversation{{"10.9.9.9", "192.0.2.9"},
                           {.source_port = static_cast<std::uint16_t>(1024 + number)}};
}

// The first `packets` of each connection, then the flood, and then the rest.
Traffic around(const std::vector<Traffic>& connections, std::ptrdiff_t packets,
               const Traffic& flood) {
    Traffic all;
    auto& frames = all.frames;
    for (const Traffic& each : connections)
        frames.insert(frames.end(), each.frames.begin(), each.frames.begin() + packets);
    all.then(flood);
    for (const Traffic& each : connections)
        frames.insert(frames.end(), each.frames.begin() + packets, each.frames.end());
    return all;
}

template <typename Make>
Traffic one_after_another(std::size_t count, Make make) {
    Traffic all;
    for (std::size_t number = 0; number < count; ++number) all.then(make(number));
    return all;
}

template <typename Make>
std::vector<Traffic> many(std::size_t count, Make make) {
    std::vector<Traffic> all;
    while (all.size() < count) all.push_back(make(all.size()));
    return all;
}

std::vector<Traffic> bystanders(std::size_t count) {
    return many(count, [](std::size_t number) {
        return TcpConversation{numbered_pair(number, "10.2")}.client(marked_request).server();
    });
}

std::size_t forced_flows(const Inspection& result) {
    return result.stats["flow.memcap"] + result.stats["tcp.ssn_memcap_drop"] +
           result.stats["unseen.reassembly_memcap"];
}

TEST(FullCaps, EndNothingWhileTheTotalHasRoom) {
    for (const std::size_t flows : {3U, 200U}) {
        const Inspection result = inspect(
            drop_marked, around(bystanders(flows), 3, {}),
            {.yaml = fmt::format("flow.memcap: {}\nstream.memcap: {}", flows * 296, flows * 304),
             .workers = 64});
        EXPECT_EQ(result.stats["detect.alert"], flows);
        EXPECT_EQ(forced_flows(result), 0);
    }
}

TEST(FullCaps, LetOneFlowAfterAnotherUseMostOfThemHoweverWorkersDrift) {
    const Traffic copies = one_after_another(8, [](std::size_t number) {
        TcpConversation copy{numbered_pair(number), {.destination_port = 9000}};
        for (int segment = 0; segment < 40; ++segment) copy.client(std::string(1024, 'a'));
        return Traffic{copy.close().wait(100).client()};
    });
    for (const std::size_t workers : {0U, 16U}) {
        const Inspection result = inspect(
            R"(alert tcp any any -> any any (content:"needle";))", copies,
            {.yaml = "stream.reassembly.memcap: 100kb", .workers = workers, .batch_size = 1000});
        EXPECT_EQ(forced_flows(result), 0);
        EXPECT_EQ(result.stats["tcp.segment_memcap_drop"], 0);
    }
}

TEST(FullCaps, EndTheFlowsOfAHeavyPairBeforeBystanders) {
    const Traffic traffic = around(bystanders(100), 3, one_after_another(900, through_proxy));
    for (const auto* yaml : {"flow.memcap: 100kb\nautofp-scheduler: hash",
                             "stream.memcap: 100kb\nautofp-scheduler: hash",
                             "stream.memcap: 100kb\nautofp-scheduler: ippair"})
        for (const std::size_t workers : {0U, 8U}) {
            const Inspection result = inspect(drop_marked, traffic, {yaml, {}, workers});
            EXPECT_EQ(result.stats["detect.alert"], 100) << yaml << workers;
            // Of the 1,000, 336 or more fit. Workers that drift apart may end a few more.
            EXPECT_GT(forced_flows(result), 600);
            EXPECT_LE(forced_flows(result), workers == 0 ? 664 : 750);
        }
}

TEST(FullCaps, EndTheStreamsOfAHeavyPairBeforeALargerOneOfABystander) {
    const Traffic bystander = TcpConversation{}
                                  .client("GET /marked" + std::string(6000, 'a'))
                                  .client(" HTTP/1.1\r\n\r\n")
                                  .server();
    const Traffic flood = one_after_another(200, [](std::size_t number) {
        return through_proxy(number).client(std::string(1000, 'a'));
    });
    const Inspection result =
        inspect(drop_marked, around({bystander}, 4, flood), {"stream.reassembly.memcap: 64kb"});
    EXPECT_EQ(result.stats["detect.alert"], 1);
    EXPECT_GT(result.stats["unseen.reassembly_memcap"], 100);
}

RigSettings inline_with(std::string_view yaml, std::size_t workers = 0) {
    return {.yaml = fmt::format(
                "simulate-ips: yes\nstream.midstream-policy: ignore\n{}\n"
                "outputs.1.eve-log: {{enabled: yes, types: [alert, drop: {{flows: all}}]}}",
                yaml),
            .workers = workers};
}

TEST(FullCapsInline, RefuseNewcomersAndGoOnInspectingTheEstablished) {
    struct Row {
        std::string yaml, sent, policy, reason;
    };
    const std::string header =
        "GET / HTTP/1.1\r\nCookie: " + std::string(8000, 'a') + "\r\nA: b\r\n";
    for (const auto& [yaml, sent, policy, reason] : std::initializer_list<Row>{
             {"flow.memcap: 16kb", "", "flow.memcap.drop_packet", "flow_memcap"},
             {"stream.memcap: 16kb", "", "tcp.ssn_memcap.drop_flow", "stream_memcap"},
             {"stream.reassembly.memcap: 128kb", header, "tcp.reassembly.drop_flow",
              "stream_reassembly"},
             {"app-layer.memcap: 256kb", header, "app_layer.error.drop_flow", "applayer_error"},
         }) {
        const Traffic flood = one_after_another(200, [&text = sent](std::size_t number) {
            return TcpConversation{numbered_pair(number)}.client(text);
        });
        for (const std::size_t workers : {0U, 4U}) {
            SCOPED_TRACE(fmt::format("{}, {} workers", yaml, workers));
            const Inspection result =
                inspect(drop_marked, around(bystanders(5), 3, flood), inline_with(yaml, workers));
            EXPECT_EQ(result.stats["ips.drop_reason.rules"], 5);
            EXPECT_GT(result.stats.named("exception_policy." + policy), 100);
            EXPECT_EQ(result.stats.named("ips.drop_reason." + reason),
                      result.stats.named("exception_policy." + policy));
        }
    }
}

constexpr std::array any_policy{"auto", "pass-flow", "bypass", "ignore"};

Traffic behind_a_gap(std::size_t number, int segments) {
    TcpConversation hog{numbered_pair(number), {.destination_port = 9000}};
    hog.client("lost").lose_last();
    while (segments-- > 0) hog.client(std::string(1400, 'a'));
    return hog;
}

Traffic endless_header(std::size_t number) {
    TcpConversation hog{numbered_pair(number)};
    hog.client("GET / HTTP/1.1\r\n");
    for (int field = 0; field < 12; ++field)
        hog.client(fmt::format("X{}: {}\r\n", field, std::string(6000, 'a'))).server();
    return hog;
}

TEST(FullCapsInline, HoldUpOlderFlowsThatTakeTooMuchAndInspectTheSmall) {
    struct Row {
        std::string yaml, reason;
        std::vector<Traffic> hogs;
    };
    for (const auto& [cap, reason, hogs] : std::initializer_list<Row>{
             {"stream.reassembly.memcap: 64kb", "stream_reassembly",
              many(30, [](std::size_t number) { return behind_a_gap(number, 8); })},
             {"app-layer.memcap: 128kb", "applayer_error", many(8, endless_header)},
         }) {
        const Traffic traffic = around(bystanders(10), 3, around(hogs, 3, {}));
        for (const auto* policy : any_policy)
            for (const std::size_t workers : {0U, 7U}) {
                const std::string yaml = fmt::format("{}\nexception-policy: {}", cap, policy);
                SCOPED_TRACE(fmt::format("{}, {} workers", yaml, workers));
                const Inspection result = inspect(drop_marked, traffic, inline_with(yaml, workers));
                EXPECT_EQ(result.stats["ips.drop_reason.rules"], 10);
                EXPECT_GT(result.stats.named("ips.drop_reason." + reason), 0);
                EXPECT_EQ(result.stats["ips.drop_reason.exception_policy_flow_drop"], 0);
            }
    }
}

TEST(FullCapsInline, InspectASegmentThatWasHeldUpWhenItComesAgain) {
    const std::string start = "GET /mar", rest = "ked HTTP/1.1\r\n\r\n";
    const Traffic reordered = TcpConversation{}
                                  .client(start)
                                  .client(rest)
                                  .swap_last_two()
                                  .rewind(static_cast<std::uint32_t>(rest.size()))
                                  .client(rest);
    // Their floors alone take more than the overdraft.
    const auto hogs = many(20, [](std::size_t number) {
        return TcpConversation{numbered_pair(number)}.client(std::string(4000, 'a'));
    });
    for (const auto* policy : any_policy) {
        const Inspection result =
            inspect(drop_marked, around({reordered}, 3, around(hogs, 3, {})),
                    inline_with(fmt::format("stream.reassembly.memcap: 16kb\nexception-policy: {}",
                                            policy)));
        EXPECT_EQ(result.column("drop", "drop.reason"), "stream reassembly rules") << policy;
    }
}

TEST(FullCapsInline, GiveAnOlderFlowItsFloorAndNoMore) {
    TcpConversation unacknowledged{numbered_pair(0), {.destination_port = 9000}};
    TcpConversation acknowledged{numbered_pair(1)};
    acknowledged.client("POST / HTTP/1.1\r\nContent-Length: 50000\r\n\r\n");
    for (int segment = 0; segment < 40; ++segment) {
        unacknowledged.client(std::string(1024, 'a'));
        acknowledged.client(std::string(1024, 'a')).server();
    }
    const Inspection result = inspect(R"(drop tcp any any -> any any (content:"needle";))",
                                      around({unacknowledged, acknowledged}, 3, {}),
                                      inline_with("stream.reassembly.memcap: 4kb"));
    EXPECT_THAT(result.values("drop", "src_ip"),
                testing::AllOf(testing::SizeIs(40 - 16), testing::Each("10.1.0.0")));
}

TEST(FullCapsInline, InspectTheEstablishedHoweverManyWorkersLetNewcomersIn) {
    const Traffic traffic =
        around(bystanders(20), 3,
               one_after_another(300, [](std::size_t number) { return behind_a_gap(number, 3); }));
    RigSettings rig = inline_with("stream.reassembly.memcap: 128kb\nexception-policy: bypass", 64);
    rig.batch_size = 4000;
    EXPECT_EQ(inspect(drop_marked, traffic, rig).stats["ips.drop_reason.rules"], 20);
}

TEST(FullCapsInline, AdmitConnectionsAfterASynFloodWithManyWorkers) {
    Traffic traffic = one_after_another(3000, [](std::size_t number) {
        return TcpConversation{numbered_pair(number)}.lose_last().lose_last();
    });
    for (const Traffic& each : bystanders(50)) traffic.then(each);
    for (const auto* yaml : {"flow.memcap: 128kb", "stream.memcap: 128kb"}) {
        RigSettings rig = inline_with(yaml, 64);
        rig.batch_size = 4000;
        const Inspection result = inspect(drop_marked, traffic, rig);
        EXPECT_EQ(result.stats["ips.drop_reason.rules"], 50) << yaml;
        EXPECT_EQ(result.stats["ips.blocked"], 50 + 50) << yaml;
    }
}

TEST(FullCapsInline, LetHalfOpenFlowsGiveWay) {
    const Traffic syns = one_after_another(300, [](std::size_t number) {
        return TcpConversation{numbered_pair(number)}.lose_last().lose_last();
    });
    const Traffic traffic =
        around(bystanders(5), 3, syns).then(TcpConversation{}.client(marked_request));
    for (const auto* yaml : {"flow.memcap: 16kb", "stream.memcap: 16kb"})
        for (const std::size_t workers : {0U, 4U}) {
            const Inspection result = inspect(drop_marked, traffic, inline_with(yaml, workers));
            EXPECT_EQ(result.stats["ips.drop_reason.rules"], 6) << yaml << workers;
            EXPECT_EQ(result.stats["ips.blocked"], 6 + 5) << yaml << workers;
            EXPECT_GT(forced_flows(result), 200);
        }
}

TEST(FullCapsInline, ApplyThePolicyThatIsGiven) {
    struct Row {
        std::string yaml, alerts, drops;
    };
    const Traffic traffic = Traffic{TcpConversation{numbered_pair(0)}}.then(TcpConversation{});
    for (const auto& [yaml, alerts, drops] : std::initializer_list<Row>{
             {"flow.memcap: 300", "1@1", "flow memcap flow memcap flow memcap"},
             {"flow: {memcap: 300, memcap-policy: ignore}", "1@1 1@4", ""},
             {"flow: {memcap: 300, memcap-policy: pass-flow}", "1@1", ""},
             {"flow.memcap: 300\nexception-policy: bypass", "1@1 1@4", ""},
             {"stream.memcap: 400\nstream.memcap-policy: drop-packet", "1@1", "stream memcap"},
             {"stream.memcap: 400\nstream.memcap-policy: pass-flow", "1@1", ""},
             {"stream.memcap: 400\nstream.memcap-policy: ignore", "1@1 1@4", ""},
         }) {
        const Inspection result =
            inspect("alert tcp any any -> any any (flags:S;)", traffic, inline_with(yaml));
        EXPECT_EQ(result.alerts(), alerts) << yaml;
        EXPECT_EQ(result.column("drop", "drop.reason"), drops) << yaml;
    }
}

TEST(FullCapsInline, RefuseNewDatagramsAndCompleteThoseThatHaveBegun) {
    const std::string datagram = build::udp({}, {.payload = "12345678needle"});
    const std::string content = datagram.substr(20);
    const auto part = [&](std::uint16_t id, bool is_first) {
        return build::fragment({.id = id},
                               {.offset = is_first ? 0U : 16U,
                                .more = is_first,
                                .content = is_first ? content.substr(0, 16) : content.substr(16)});
    };
    Traffic traffic;
    for (std::uint16_t id = 1; id <= 100; ++id) traffic.send(part(id, true));
    traffic.send(part(1, false));
    for (const auto* yaml : {"defrag.trackers: 10", "defrag.max-frags: 10", "defrag.memcap: 8kb"}) {
        const Inspection result = inspect(R"(drop udp any any -> any any (content:"needle";))",
                                          traffic, inline_with(yaml));
        EXPECT_EQ(result.alerts(), "1@101") << yaml;
        EXPECT_GT(result.stats["ips.drop_reason.defrag_memcap"], 75) << yaml;
        EXPECT_EQ(result.stats.named("exception_policy.defrag.memcap.drop_packet"),
                  result.stats["ips.drop_reason.defrag_memcap"]);
    }
}

}  // namespace
}  // namespace hornbill
