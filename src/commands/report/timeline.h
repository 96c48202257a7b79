#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/bytes.h"

namespace hornbill::report {

// Milliseconds since 1970 from 2024-01-31T23:59:58.123456+0100. The zone may also be +01:00 or Z.
std::optional<std::int64_t> parse_timestamp(Bytes text);

// Counts events in bars of a round number of seconds, which widen as the span of time grows.
class Timeline {
public:
    struct Bar {
        std::int64_t start;
        std::uint64_t count;
    };

    void add(std::int64_t second);

    // In order of time, without the empty ones.
    std::span<const Bar> bars() const { return bars_; }
    std::int64_t width() const { return width_; }
    std::int64_t earliest() const { return earliest_; }
    std::int64_t latest() const { return latest_; }

private:
    void widen_to(std::int64_t width);

    std::vector<Bar> bars_;
    std::int64_t width_ = 1;
    std::int64_t earliest_ = 0;
    std::int64_t latest_ = 0;
};

}  // namespace hornbill::report
