#pragma once

#include "base/bytes.h"

namespace hornbill {

// Reads fields off the front of some bytes, and owns all bounds arithmetic. Reading past the end
// gives zeros or nothing and sets `overrun`, so a whole header needs one check, after its reads.
class Cursor {
public:
    constexpr explicit Cursor(Bytes bytes) : rest_{bytes} {}

    constexpr std::uint8_t u8() { return static_cast<std::uint8_t>(big_endian<1>()); }
    constexpr std::uint16_t be16() { return static_cast<std::uint16_t>(big_endian<2>()); }
    constexpr std::uint32_t be24() { return static_cast<std::uint32_t>(big_endian<3>()); }
    constexpr std::uint32_t be32() { return static_cast<std::uint32_t>(big_endian<4>()); }
    constexpr std::uint64_t be64() {
        if (!has(8)) return 0;
        const std::uint64_t high = be32();
        return high << 32U | be32();
    }
    constexpr std::uint16_t le16() { return static_cast<std::uint16_t>(little_endian<2>()); }
    constexpr std::uint32_t le32() { return static_cast<std::uint32_t>(little_endian<4>()); }
    constexpr std::uint64_t le64() { return little_endian<8>(); }

    constexpr Bytes take(std::size_t count) {
        if (!has(count)) return {};
        const Bytes taken{rest_.data(), count};
        rest_.remove_prefix(count);
        return taken;
    }
    constexpr void skip(std::size_t count) { take(count); }

    constexpr Bytes rest() const { return rest_; }
    constexpr std::size_t remaining() const { return rest_.size(); }
    constexpr bool empty() const { return rest_.empty(); }
    constexpr bool overrun() const { return overrun_; }

private:
    constexpr bool has(std::size_t count) {
        if (count <= rest_.size()) [[likely]]
            return true;
        rest_.remove_prefix(rest_.size());
        overrun_ = true;
        return false;
    }

    // Unrolled, these loops compile to one load.
    template <std::size_t size>
    constexpr std::uint64_t big_endian() {
        if (!has(size)) return 0;
        std::uint64_t value = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < size; ++i) value = value << 8U | octet(rest_[i]);
        rest_.remove_prefix(size);
        return value;
    }

    template <std::size_t size>
    constexpr std::uint64_t little_endian() {
        if (!has(size)) return 0;
        std::uint64_t value = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < size; ++i) value |= std::uint64_t{octet(rest_[i])} << (8 * i);
        rest_.remove_prefix(size);
        return value;
    }

    Bytes rest_;
    bool overrun_ = false;
};

}  // namespace hornbill
