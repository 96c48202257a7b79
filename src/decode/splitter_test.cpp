#include "decode/splitter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "config/config.h"
#include "testing/packet_builder.h"

namespace hornbill {
namespace {

using namespace build;

class SplitterRig {
public:
    explicit SplitterRig(std::string_view yaml = "") : config_{yaml} {}

    std::span<const SteeredLayer> split(std::string frame, int second = 0,
                                        LinkType link = LinkType::ethernet) {
        frame_ = std::move(frame);
        return splitter_.split({.bytes = frame_, .time = Time{Seconds{second}}, .link = link},
                               storage_);
    }
    // Of the innermost layer, by the way that the reader takes.
    Steering steering(const std::string& frame, LinkType link) {
        return splitter_.steer_if_ordinary(frame, link)
            .value_or(split(frame, 0, link).back().steering);
    }
    // Whether the fragment completes a datagram.
    bool completes(const Ip& ip, const Fragment& part, int second = 0) {
        return split(ethernet(fragment(ip, part)), second).size() == 2;
    }
    Packet decoded(const SteeredLayer& steered) const { return decode(steered.layer, settings_); }
    std::uint64_t counter(std::string_view name) const {
        Stats stats;
        splitter_.report(stats);
        return stats.named(name);
    }

private:
    Config config_;
    Variables variables_;
    DecoderSettings settings_{config_["decoder"], variables_};
    Splitter splitter_{settings_, read_defrag_settings(config_.root())};
    std::pmr::monotonic_buffer_resource storage_;
    std::string frame_;
};

const Ip ipv4_pair{};
const Ip ipv6_pair{.source = "2001:db8::1", .destination = "2001:db8::2"};
const Fragment head{.content = "12345678"};
const Fragment tail{.offset = 8, .more = false, .content = "9"};

TEST(Splitter, FindsTheSegmentForHints) {
    SplitterRig rig;
    const auto segment_of = [&](const std::string& frame) {
        return std::string{rig.steering(frame, LinkType::ethernet).segment};
    };
    for (const Ip& ip : {ipv4_pair, ipv6_pair}) {
        const std::string packet = tcp(ip, {.options = "\1\1\1\1", .payload = "22"});
        EXPECT_EQ(segment_of(ethernet(packet) + "padding"), "22");
        const std::string offloaded = std::string{packet}.replace(ip.is_v6() ? 4 : 2, 2, be16(0));
        EXPECT_EQ(segment_of(ethernet(offloaded)), "22");
        EXPECT_EQ(segment_of(ethernet(datagram({}, ip.is_v6() ? 41 : 4, packet))), "22");
        EXPECT_EQ(segment_of(ethernet(packet.substr(0, packet.size() - 4))), "");
        EXPECT_EQ(segment_of(ethernet(udp(ip, {.payload = std::string(30, 'P')}))), "");
    }
}

TEST(Splitter, SteersAFlowAlikeHoweverItComes) {
    SplitterRig rig;
    const auto hashes = [&](const std::string& frame, LinkType link = LinkType::ethernet) {
        const Steering steering = rig.steering(frame, link);
        return std::pair{steering.pair_hash, steering.flow_hash};
    };
    for (const Ip& ip : {ipv4_pair, ipv6_pair}) {
        const std::string request = tcp(ip, {});
        const auto expected = hashes(ethernet(request));
        EXPECT_EQ(
            hashes(ethernet(tcp(ip.reversed(), {.source_port = 80, .destination_port = 40000}))),
            expected);
        EXPECT_EQ(hashes(ethernet(request, {.vlans = {1, 2}})), expected);
        EXPECT_EQ(hashes(request, LinkType::raw), expected);
        EXPECT_EQ(hashes(be16(0) + ethernet(request), LinkType::linux_cooked), expected);
        EXPECT_EQ(
            hashes(ethernet(request).substr(12).insert(2, 18, '\0'), LinkType::linux_cooked_v2),
            expected);
        EXPECT_EQ(hashes(ethernet(datagram({.source = "10.9.9.9"}, ip.is_v6() ? 41 : 4, request))),
                  expected);

        const auto other_port = hashes(ethernet(tcp(ip, {.source_port = 1})));
        EXPECT_EQ(other_port.first, expected.first);
        EXPECT_NE(other_port.second, expected.second);
    }
    const std::string unreachable =
        icmp({.source = "10.9.9.9"}, {.type = 3, .payload = tcp({}, {}).substr(0, 28)});
    EXPECT_EQ(hashes(ethernet(unreachable)), hashes(ethernet(tcp({}, {}))));
}

TEST(Splitter, NestedTunnelsEndAtTheLimit) {
    std::string nested = udp({}, {});
    for (int i = 0; i < 100; ++i) nested = datagram({}, ip_protocol::ipv4, nested);
    SplitterRig rig;
    const auto layers = rig.split(ethernet(nested));
    ASSERT_EQ(layers.size(), 8U);
    EXPECT_EQ(layers.back().layer.depth, 7);
    EXPECT_EQ(layers.back().layer.wire->bytes, ethernet(nested));
    EXPECT_TRUE(rig.decoded(layers.back()).events.has("too_many_layers"));
}

TEST(Reassembly, GivesBackTheFrameInAnyOrder) {
    std::mt19937 random{1};  // NOLINT(cert-msc51-cpp)
    SplitterRig rig;
    for (int round = 0; round < 100; ++round) {
        const Ip& ip = round % 2 == 0 ? ipv4_pair : ipv6_pair;
        std::string payload(100 + (random() % 2000), '\0');
        std::ranges::generate(payload, [&] { return static_cast<char>(random()); });
        const std::string whole = udp(ip, {.payload = payload});
        std::vector<std::string> parts = fragments(ip, whole, 8 * (1 + (random() % 12)));
        std::ranges::shuffle(parts, random);

        std::span<const SteeredLayer> layers;
        for (const std::string& part : parts) {
            ASSERT_LT(layers.size(), 2U);
            layers = rig.split(ethernet(part, {.vlans = {5}}));
        }
        ASSERT_EQ(layers.size(), 2U);
        EXPECT_EQ(layers[1].layer.bytes, ethernet(whole, {.vlans = {5}}));
        EXPECT_EQ(rig.decoded(layers[1]).payload, payload);
        EXPECT_EQ(rig.decoded(layers[1]).vlans, (Vlans{{5}, 1}));
    }
    EXPECT_EQ(rig.counter("defrag.ipv6.reassembled"), 50U);
    EXPECT_EQ(rig.counter("defrag.memuse"), 0U);
}

TEST(Reassembly, KeepsTheExtensionHeadersBeforeTheFragmentHeader) {
    const auto behind_options = [](std::uint8_t next, const std::string& rest) {
        return ethernet(datagram(ipv6_pair, 0, u8(next) + std::string(7, '\0') + rest));
    };
    SplitterRig rig;
    rig.split(behind_options(44, fragment(ipv6_pair, head).substr(40)));
    EXPECT_EQ(
        rig.split(behind_options(44, fragment(ipv6_pair, tail).substr(40))).back().layer.bytes,
        behind_options(ip_protocol::udp, "123456789"));
}

// The fragments of Novak's paper, in units of eight bytes, and what each system made of them.
TEST(Reassembly, ResolvesOverlapsAsTheHostDoes) {
    constexpr auto extents = std::to_array<std::pair<std::size_t, std::size_t>>({{0, 3},
                                                                                 {4, 2},
                                                                                 {6, 3},
                                                                                 {10, 1},
                                                                                 {13, 2},
                                                                                 {15, 3},
                                                                                 {18, 2},
                                                                                 {20, 2},
                                                                                 {22, 1},
                                                                                 {1, 4},
                                                                                 {6, 3},
                                                                                 {9, 3},
                                                                                 {12, 3},
                                                                                 {16, 1},
                                                                                 {19, 1},
                                                                                 {20, 1},
                                                                                 {22, 2}});
    const std::pair<std::string, std::string> rows[] = {
        {"bsd", "AAAJJBCCCLLLMMMFFFGGHHIQ"},     {"linux", "AAAJJBKKKLLLMMMFFFGGPHQQ"},
        {"windows", "AAAJBBCCCLLLMEEFFFGGHHIQ"}, {"solaris", "AAAJBBCCCLLLMMMFFFGGHHIQ"},
        {"macos", "AAAJBBCCCLDLMEEFFFGGHHIQ"},   {"last", "AJJJJBKKKLLLMMMFNFGOPHQQ"},
    };
    for (const auto& [policy, expected] : rows) {
        SplitterRig rig{"host-os-policy: {" + policy + ": [192.0.2.0/24]}"};
        std::span<const SteeredLayer> layers;
        char letter = 'A';
        for (const auto& [offset, size] : extents) {
            layers = rig.split(ethernet(
                fragment({}, {99, 8 * offset, letter != 'Q', std::string(8 * size, letter)})));
            EXPECT_EQ(rig.decoded(layers[0]).events.has("ipv4.frag_overlap"), letter >= 'J');
            ++letter;
        }
        const Bytes content = rig.decoded(layers.back()).ip.content;
        std::string letters;
        for (std::size_t at = 0; at < content.size(); at += 8) letters += content[at];
        EXPECT_EQ(letters, expected) << policy;
    }
}

TEST(Reassembly, EqualsAByteArrayUnderRandomOverlaps) {
    std::mt19937 random{2};  // NOLINT(cert-msc51-cpp)
    Pool memory;
    for (int round = 0; round < 400; ++round) {
        const HostPolicy policy = round % 2 == 0 ? HostPolicy::first : HostPolicy::last;
        FragmentMap map{memory, policy};
        std::string model(200, '\0');
        for (char letter = 'a'; letter <= 'z'; ++letter) {
            const auto offset = static_cast<std::uint32_t>(random() % 20 * 8);
            const std::string content(random() % 40, letter);
            map.add(offset, content);
            for (std::size_t at = offset; at < offset + content.size(); ++at)
                if (model[at] == 0 || policy == HostPolicy::last) model[at] = letter;
            std::string unbroken(map.unbroken_size(), '?');
            map.copy_to(unbroken);
            ASSERT_EQ(unbroken, model.substr(0, model.find('\0')));
        }
    }
}

TEST(Reassembly, TimesOutByPacketTimeAndHost) {
    SplitterRig rig{"defrag: {host-config: [{dmz: {timeout: 5, address: ['2001:db8::/32']}}]}"};
    const auto waits = [&](Ip ip, int seconds) {
        ip.id = static_cast<std::uint16_t>(seconds);
        rig.completes(ip, head);
        return rig.completes(ip, tail, seconds);
    };
    EXPECT_TRUE(waits(ipv4_pair, 59));
    EXPECT_FALSE(waits(ipv4_pair, 60));
    EXPECT_TRUE(waits(ipv6_pair, 4));
    EXPECT_FALSE(waits(ipv6_pair, 5));
    EXPECT_EQ(rig.counter("defrag.wrk.tracker_timeout"), 2U);
}

TEST(Reassembly, KeepsVlansApartUnlessToldNotTo) {
    for (const bool tracked : {true, false}) {
        SplitterRig rig{tracked ? "" : "vlan: {use-for-tracking: no}"};
        rig.split(ethernet(fragment({}, head), {.vlans = {1}}));
        EXPECT_EQ(rig.completes({}, tail), !tracked);
    }
}

TEST(Reassembly, AFloodDisplacesOnlyTheOldest) {
    for (const std::string limit : {"trackers: 10", "max-frags: 10", "memcap: 8kb"}) {
        SplitterRig rig{"defrag: {" + limit + "}"};
        for (std::uint16_t id = 1; id <= 100; ++id) rig.completes({.id = id}, head);
        EXPECT_LT(rig.counter("defrag.memuse"), 9000U) << limit;
        EXPECT_GT(rig.counter("defrag.tracker_hard_reuse"), 0U) << limit;
        EXPECT_TRUE(rig.completes({.id = 99}, tail)) << limit;
        EXPECT_FALSE(rig.completes({.id = 1}, tail)) << limit;
    }
}

TEST(Reassembly, NamesWhatItCannotKeep) {
    SplitterRig rig{"defrag: {max-frags: 1}"};
    const auto events = [&](const Ip& ip, const Fragment& part) {
        return rig.decoded(rig.split(ethernet(fragment(ip, part)))[0]).events;
    };
    const Fragment too_far{.offset = 65528, .content = "12345678"};
    EXPECT_TRUE(events(ipv4_pair, too_far).has("ipv4.frag_pkt_too_large"));
    EXPECT_TRUE(events(ipv6_pair, too_far).has("ipv6.frag_pkt_too_large"));
    EXPECT_TRUE(events(ipv4_pair, head).empty());
    EXPECT_TRUE(events(ipv4_pair, tail).has("ipv4.frag_ignored"));
}

TEST(HostPolicies, LongestPrefixWins) {
    const Config config{
        "p: {linux: [10.1.0.0/16, '2001:db8::/33'], windows: [0.0.0.0/0], old_linux: 10.1.2.3}"};
    const HostPolicies policies{config["p"]};
    const std::pair<const char*, HostPolicy> rows[] = {
        {"10.1.2.3", HostPolicy::old_linux},   {"10.1.2.4", HostPolicy::gnu_linux},
        {"10.2.0.0", HostPolicy::windows},     {"2001:db8:7fff::1", HostPolicy::gnu_linux},
        {"2001:db8:8000::1", HostPolicy::bsd},
    };
    for (const auto& [host, expected] : rows)
        EXPECT_EQ(policies.of(parse_address(host).value_or(Address{})), expected) << host;
}

TEST(HostPolicies, RefusalsNameTheCause) {
    using testing::HasSubstr;
    using testing::ThrowsMessage;
    EXPECT_THAT([] { HostPolicies{Config{"p: {beos: []}"}["p"]}; },
                ThrowsMessage<Error>(HasSubstr("p.beos: no such policy")));
    EXPECT_THAT([] { HostPolicies{Config{"p: {bsd: [10.0.0.0/33]}"}["p"]}; },
                ThrowsMessage<Error>(HasSubstr("10.0.0.0/33")));
}

}  // namespace
}  // namespace hornbill
