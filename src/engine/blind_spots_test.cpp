// Each limit outside the protocols' parsers is counted, and gets its warning.
#include "output/blind_spots.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "testing/engine_rig.h"
#include "testing/warnings.h"

namespace hornbill {
namespace {

struct BlindSpot {
    Counter counter;
    Traffic traffic;
    std::string yaml{};
    std::string rules{};
};

Traffic from_many_hosts(Traffic (*one)(const build::Ip& ends)) {
    Traffic traffic;
    for (int host = 1; host < 100; ++host) traffic.then(one({fmt::format("10.1.0.{}", host)}));
    return traffic;
}

Traffic first_fragment(const build::Ip& ends) {
    return Traffic{}.send(build::fragment(ends, {.content = std::string(16, 'a')}));
}

Traffic open_request(const build::Ip& ends) {
    return TcpConversation{ends}
        .client("GET / HTTP/1.1\r\nA: " + std::string(8000, 'a') + "\r\nB: b\r\n")
        .server()
        .client(std::string(8000, 'b'));
}

Traffic out_of_order_bytes() {
    TcpConversation tcp{{}, {.options = "\3\3\7"}};
    tcp.server();
    for (int count = 0; count < 65540; ++count) tcp.client("a").lose_last().client("b");
    return tcp;
}

// Streams of HTTP/2 that stay open, each with 96,000 bytes of fields from HPACK's table.
Traffic large_streams() {
    const auto headers = [](std::uint32_t number, const std::string& block) {
        return build::big_endian(block.size(), 3) + "\1\4" + build::be32(number) + block;
    };
    TcpConversation tcp;
    tcp.client("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" +
               headers(1, "\x40\1x\x7f\xa1\x1e" + std::string(4000, 'a')));
    for (std::uint32_t number = 3; number < 6000; number += 2)
        tcp.client(headers(number, std::string(24, '\xbe'))).server();
    return tcp;
}

std::vector<BlindSpot> blind_spots() {
    using Tcp = TcpConversation;
    const auto on_udp = [](std::string_view options) {
        return fmt::format("alert udp any any -> any any ({})\n", options);
    };
    const Traffic requests = from_many_hosts(open_request);
    const Traffic fragments = from_many_hosts(first_fragment);
    const Traffic datagrams = from_many_hosts(
        [](const build::Ip& ends) { return Traffic{}.udp(std::string(60, 'a') + "!b", ends); });
    const Traffic one_way = Tcp{}.client("a").client("b").only(Direction::to_server);
    return {
        {"flow.memcap", requests, "flow.memcap: 4kb"},
        {"tcp.ssn_memcap_drop", requests, "stream.memcap: 4kb"},
        {"unseen.reassembly_memcap", requests, "stream.reassembly.memcap: 256kb"},
        {"unseen.app_layer_memcap", requests, "app-layer.memcap: 256kb"},
        {"tcp.segment_memcap_drop", requests, "stream.reassembly.memcap: 1kb"},
        {"tcp.stream_depth_reached", requests, "stream.reassembly.depth: 100"},
        {"defrag.max_trackers_reached", fragments, "defrag.trackers: 9"},
        {"defrag.max_frags_reached", fragments, "defrag.max-frags: 9"},
        {"decoder.too_many_layers", Traffic{}.send(build::udp({}, {}), {{1, 2, 3}}),
         "decoder.max-layers: 2"},
        {"unseen.waiting_segments", out_of_order_bytes()},
        {"unseen.refused_segments", Tcp{}.reset(Direction::to_client).client("a")},
        {"unseen.no_handshake", Tcp{}.client("a").server().without_first(3)},
        {"unseen.one_direction", one_way},
        {"tcp.invalid_checksum", Tcp{}.client("a").corrupt_last()},
        {"tcp.reassembly_gap", Tcp{}.client("a").lose_last().client("b").server()},
        {"app_layer.error.*.parser", Tcp{}.client("SSH-2\r\n").server()},
        {"app_layer.error.*.gap",
         Tcp{}.client("SSH-2.0-a\r\n").server().client("a").lose_last().client("b").server()},
        {"unseen.parser_limit", large_streams(),
         "app-layer.protocols.http2.compression-bomb-limit: 1gb"},
        {"unseen.pcre_limit", datagrams, "", on_udp(R"(pcre:"/(a+)+[bc]/";)")},
        {"unseen.recursion_limit", datagrams, "detect.inspection-recursion-limit: 5",
         on_udp(R"(content:"a"; content:"b"; within:2;)")},
        {"unseen.state_memcap", datagrams, "{detect.thresholds.memcap: 256, host.memcap: 256}",
         on_udp("xbits:set,seen,track ip_src;")},
        {"unseen.dataset_memcap", datagrams, "",
         on_udp("ip.src; dataset:set,hosts,type ipv4,memcap 256;")},
        {"detect.alert_queue_overflow", datagrams, "packet-alert-max: 1",
         on_udp("ttl:64;") + on_udp("ttl:64;")},
    };
}

TEST(BlindSpots, AreCountedAndNamed) {
    for (const auto& [counter, traffic, yaml, rules] : blind_spots()) {
        const CounterRow& row = counter_table[counter.index()];
        const Inspection result = inspect(rules, traffic, {yaml});
        std::uint64_t count = 0;
        for (const Stats::Entry& entry : result.stats.entries())
            count += entry.row == &row ? entry.value : 0;
        EXPECT_GT(count, 0) << row.name << result.messages;
        EXPECT_THAT(warnings_of(result.stats),
                    testing::AllOf(testing::HasSubstr(fmt::format("{} {}", count, row.help)),
                                   testing::HasSubstr(row.cure)));
    }
    EXPECT_EQ(warnings_of(inspect("", TcpConversation{}.client("a").server("b").close()).stats),
              "");
}

TEST(BlindSpots, NameTheirCommonestCausesAndJoinWhatWasConfigured) {
    static constexpr CounterRow bodies{"unseen.bodies", CounterRow::Kind::configured, "bodies",
                                       "body-limit"};
    Stats stats;
    stats.add("app_layer.error.*.parser", "ssh", 1);
    stats.add("app_layer.error.*.parser", "tls", 2);
    stats.add("unseen.recursion_limit", 4);
    stats.add("unseen.recursion_limit_by_sid.*", "7", 4);
    stats.add("tcp.stream_depth_reached", 5);
    stats.add(bodies, 6);
    EXPECT_THAT(
        warnings_of(stats),
        testing::MatchesRegex("3 flows .* \\(tls, ssh\\); .*\n4 matches .* \\(sid 7\\); .*\n"
                              "as configured, .* 5 streams \\(stream.reassembly.depth\\), "
                              "6 bodies \\(body-limit\\)[^\n]*\n"));
}

}  // namespace
}  // namespace hornbill
