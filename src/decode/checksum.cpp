#include "decode/checksum.h"

#include <bit>

#include "base/cursor.h"
#include "decode/store.h"

namespace hornbill {
namespace {

constexpr std::uint16_t all_ones = 0xffff;

constexpr std::uint64_t add_halves(std::uint64_t word) {
    return (word & UINT32_MAX) + (word >> 32U);
}

constexpr std::uint16_t fold_sum(std::uint64_t sum) {
    sum = add_halves(add_halves(sum));
    sum = (sum & all_ones) + (sum >> 16U);
    return static_cast<std::uint16_t>((sum & all_ones) + (sum >> 16U));
}

// The sum does not depend on byte order or on the size of the words (RFC 1071, section 2), so this
// adds the host's own words, in lanes that the compiler turns into vector instructions.
std::uint64_t sum_of_host_words(Bytes bytes) {
    std::array<std::uint64_t, 4> lanes{};
    std::size_t at = 0;
    for (; at + sizeof lanes <= bytes.size(); at += sizeof lanes) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < lanes.size(); ++i)
            lanes[i] += add_halves(load_word<std::uint64_t>(bytes, at + (8 * i)));
    }
    std::uint64_t sum = lanes[0] + lanes[1] + lanes[2] + lanes[3];
    for (; at < bytes.size(); at += 4) sum += load_word<std::uint32_t>(bytes, at);
    return sum;
}

// What a transport's checksum covers.
struct Coverage {
    explicit Coverage(const Packet& packet)
        : message{packet.is_udp() ? first(packet.ip.content,
                                          packet.transport_header.size() + packet.payload.size())
                                  : packet.ip.content},
          field_offset{packet.is_tcp() ? 16U : (packet.is_udp() ? 6U : 2U)},
          field{Cursor{after(message, field_offset)}.be16()},
          pseudo{packet.headers.has("icmpv4") ? std::uint16_t{0}
                                              : pseudo_header_sum(packet.ends, message.size())},
          is_waived{field == 0 && packet.is_udp() && packet.ip_version() == 4} {}

    Bytes message;
    std::size_t field_offset;
    std::uint16_t field, pseudo;
    bool is_waived;  // over IPv4, UDP may go without (RFC 768)
};

}  // namespace

std::uint16_t internet_sum(Bytes bytes, std::uint64_t sum_so_far) {
    const Bytes tail = last(bytes, bytes.size() % 4);
    const std::uint16_t words =
        fold_sum(sum_of_host_words(first(bytes, bytes.size() - tail.size())));
    sum_so_far += std::endian::native == std::endian::big ? words : std::rotl(words, 8);
    for (std::size_t i = 0; i < tail.size(); ++i)
        sum_so_far += std::uint64_t{octet(tail[i])} << (i % 2 == 0 ? 8U : 0U);
    return fold_sum(sum_so_far);
}

std::uint16_t pseudo_header_sum(const Endpoints& ends, std::size_t length) {
    return fold_sum(add_halves(ends.source.high) + add_halves(ends.source.low) +
                    add_halves(ends.destination.high) + add_halves(ends.destination.low) +
                    ends.protocol + length);
}

Checksum ipv4_checksum(const Packet& packet) {
    if (internet_sum(packet.ip.header) == all_ones) return Checksum::right;
    return Cursor{after(packet.ip.header, 10)}.be16() == 0 ? Checksum::offloaded : Checksum::wrong;
}

Checksum transport_checksum(const Packet& packet) {
    const Checksums known = packet.is_icmp() ? Checksums::final : packet.layer->checksums;
    if (known == Checksums::unready) return Checksum::right;
    const auto [message, field_offset, field, pseudo, is_waived] = Coverage{packet};
    if (is_waived || internet_sum(message, pseudo) == all_ones) return Checksum::right;
    // A card that cuts the segments itself may be given the pseudo header without a length.
    const bool is_begun = field == pseudo || field == pseudo_header_sum(packet.ends, 0);
    if (is_begun && known == Checksums::maybe_unready) return Checksum::right;
    return is_begun || field == 0 ? Checksum::offloaded : Checksum::wrong;
}

void renew_transport_checksum(const Packet& packet, std::span<char> copy) {
    const auto [original, field_offset, field, pseudo, is_waived] = Coverage{packet};
    if (is_waived) return;
    const std::span<char> message = copy.subspan(
        static_cast<std::size_t>(original.data() - packet.layer->bytes.data()), original.size());
    message[field_offset] = message[field_offset + 1] = 0;
    unsigned sum = all_ones - unsigned{internet_sum({message.data(), message.size()}, pseudo)};
    if (sum == 0 && packet.is_udp()) sum = all_ones;  // 0 would waive it
    store_be16(message, field_offset, sum);
}

}  // namespace hornbill
