#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "base/byte_buffer.h"
#include "base/cursor.h"
#include "base/hash.h"

namespace hornbill {

// An IP address as a number. All of IPv4 sorts before all of IPv6.
struct Address {
    std::uint8_t version = 0;  // 4 or 6; 0 for a packet without IP
    std::uint64_t high = 0, low = 0;

    static constexpr Address v4(std::uint32_t value) { return {4, 0, value}; }
    static constexpr Address read_v4(Cursor& in) { return v4(in.be32()); }
    static constexpr Address read_v6(Cursor& in) { return {6, in.be64(), in.be64()}; }

    // The first or last address of the network with this many host bits.
    constexpr Address with_low_bits(unsigned count, bool set) const {
        const auto ones = [](unsigned bits) {
            return bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << bits) - 1;
        };
        const std::uint64_t in_high = ones(count > 64 ? count - 64 : 0);
        if (set) return {version, high | in_high, low | ones(count)};
        return {version, high & ~in_high, low & ~ones(count)};
    }

    constexpr std::uint64_t hash(std::uint64_t seed = 0) const {
        return mix(high ^ seed, low + seed);
    }
    constexpr auto operator<=>(const Address&) const = default;
};

std::optional<Address> parse_address(std::string_view text);

// IPv6 is written in full, eight groups of four digits, as Suricata's logs have it.
void append_address(ByteBuffer& out, const Address& address);
// The 4 or 16 bytes of the wire.
void append_address_bytes(ByteBuffer& out, const Address& address);
std::string to_string(const Address& address);

}  // namespace hornbill
