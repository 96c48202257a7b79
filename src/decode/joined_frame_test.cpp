#include "decode/joined_frame.h"

#include <gtest/gtest.h>

#include <functional>

#include "decode/decoder.h"
#include "testing/packet_builder.h"

namespace hornbill {
namespace {

using namespace build;

// Puts an IP datagram into a frame. The outer header, if it has one, gets the id.
using Wrapping = std::function<std::string(const std::string& datagram, std::uint16_t id)>;

std::string in_overlay(const Ip& outer, const std::string& inner) {
    const std::string vxlan = be32(0x08000000) + be32(7U << 8U) + ethernet(inner);
    return ethernet(udp(outer, {.destination_port = 5555, .payload = vxlan}));
}

struct JoinedRow {
    std::string name;
    Wrapping wrap;
    bool is_tunnel = true;
};

const std::vector<JoinedRow> joined_rows{
    {"Ethernet", [](const std::string& inner, auto) { return ethernet(inner); }, false},
    {"PPPoE",
     [](const std::string& inner, auto) {
         return std::string(12, 'a') + be16(0x8864) + be32(0x11000001) + be16(inner.size() + 2) +
                be16(inner[0] == 0x45 ? 0x21 : 0x57) + inner;
     },
     false},
    {"VXLAN", [](const std::string& inner, auto id) { return in_overlay({.id = id}, inner); }},
    {"VXLAN over IPv6",
     [](const std::string& inner, auto) { return in_overlay({"fd00::8", "fd00::9"}, inner); }},
    {"IP in IP",
     [](const std::string& inner, auto id) {
         return ethernet(datagram({.id = id}, inner[0] == 0x45 ? 4 : 41, inner));
     }},
    {"GRE with a checksum",
     [](const std::string& inner, auto id) {
         const std::string gre = be16(0x8000) + be16(0x6558) + be32(0) + ethernet(inner);
         return ethernet(datagram({.id = id}, ip_protocol::gre, with_checksum(gre, 4)));
     }},
};

std::vector<std::string> packets_in(const JoinedFrame& joined) {
    std::vector<std::string> packets;
    ByteBuffer out;
    for (std::size_t index = 0; index < joined.count(); ++index)
        packets.emplace_back(joined.append_packet(index, out));
    return packets;
}

TEST(JoinedFrame, GivesThePacketsThatWouldHaveBeenSentOneByOne) {
    using namespace tcp_flag;
    for (const JoinedRow& row : joined_rows) {
        for (Ip ip : {Ip{}, Ip{"fd00::1", "fd00::2"}}) {
            SCOPED_TRACE(row.name + " " + ip.source);
            const auto segment = [&](std::uint16_t index, unsigned flags, const std::string& text) {
                ip.id = index;
                return row.wrap(tcp(ip, {.sequence = UINT32_MAX - 5 + (4U * index),
                                         .flags = static_cast<std::uint8_t>(flags),
                                         .payload = text}),
                                index);
            };
            const auto message = [&](std::uint16_t index, const std::string& text) {
                ip.id = index;
                return row.wrap(udp(ip, {.payload = text}), index);
            };

            std::string frame = segment(0, ack | cwr | psh | fin, "aaaabbbbc");
            auto joined = JoinedFrame::of(frame, LinkType::ethernet,
                                          {ip_protocol::tcp, 4, frame.size() - 9 - 20});
            ASSERT_TRUE(joined);
            EXPECT_EQ(joined->is_in_tunnel(), row.is_tunnel);
            EXPECT_EQ(packets_in(*joined),
                      (std::vector{segment(0, ack | cwr, "aaaa"), segment(1, ack, "bbbb"),
                                   segment(2, ack | psh | fin, "c")}));

            frame = message(0, "aaaabbbb");
            joined = JoinedFrame::of(frame, LinkType::ethernet,
                                     {ip_protocol::udp, 4, frame.size() - 8 - 8});
            ASSERT_TRUE(joined);
            EXPECT_EQ(packets_in(*joined), (std::vector{message(0, "aaaa"), message(1, "bbbb")}));
        }
    }
}

TEST(JoinedFrame, NeedsHeadersThatAreAsTheKernelSays) {
    const std::string frame = ethernet(udp({}, {.payload = "aaaabbbb"}));
    EXPECT_TRUE(JoinedFrame::of(frame, LinkType::ethernet, {ip_protocol::udp, 4, 0}));
    for (const Joint joint : {Joint{ip_protocol::tcp, 4, 34}, Joint{ip_protocol::udp, 0, 34},
                              Joint{ip_protocol::udp, 4, 46}, Joint{ip_protocol::udp, 4, 9000}})
        EXPECT_FALSE(JoinedFrame::of(frame, LinkType::ethernet, joint));
    for (std::size_t size = 0; size < frame.size(); ++size)
        EXPECT_FALSE(
            JoinedFrame::of(first(frame, size), LinkType::ethernet, {ip_protocol::udp, 4, 34}));
}

TEST(JoinedFrame, OverLongForItsLengthFieldsHasZerosThere) {
    std::string bytes = udp({}, {.payload = std::string(70000, 'a')});
    bytes.replace(2, 2, be16(0)).replace(24, 2, be16(0));
    const Layer wire{.bytes = bytes, .link = LinkType::raw};
    EXPECT_EQ(decode_outside_of_tunnels(wire).payload.size(), 70000U);
}

}  // namespace
}  // namespace hornbill
