#pragma once

#include <compare>
#include <cstdint>

namespace hornbill {

// A TCP sequence number. They wrap, so order holds only within 2^31 (RFC 9293, 3.4).
class Sequence {
public:
    constexpr Sequence() = default;
    constexpr explicit Sequence(std::uint32_t value) : value_{value} {}

    constexpr Sequence operator+(std::uint64_t count) const {
        return Sequence{static_cast<std::uint32_t>(value_ + count)};
    }
    constexpr Sequence operator-(std::uint64_t count) const {
        return Sequence{static_cast<std::uint32_t>(value_ - count)};
    }
    constexpr std::int32_t operator-(Sequence other) const {
        return static_cast<std::int32_t>(value_ - other.value_);
    }
    constexpr bool operator==(const Sequence&) const = default;
    constexpr std::strong_ordering operator<=>(Sequence other) const { return *this - other <=> 0; }

private:
    std::uint32_t value_ = 0;
};

}  // namespace hornbill
