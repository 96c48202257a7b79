#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "base/time.h"

namespace hornbill {

// `flow.rate-tracking`: a flow is an elephant once one end sends so much within the interval.
struct RateTracking {
    std::uint64_t bytes = 0;  // 0 if rates are not tracked
    Seconds interval{};
};

// The bytes of the latest interval. It moves on by whole seconds, or a long one by sixteenths.
class RateMeter {
public:
    // Returns those of the interval that ends now. Time must not run backwards.
    std::uint64_t add(Time now, std::uint64_t bytes, Seconds interval) {
        const auto seconds = static_cast<std::uint64_t>(interval.count());
        const std::uint64_t slices = std::min<std::uint64_t>(seconds, slices_.size());
        const std::uint64_t slice =
            static_cast<std::uint64_t>(epoch_seconds(now)) * slices / seconds;
        for (std::uint64_t back = 0; back < std::min(slice - latest_, slices); ++back)
            slices_[(slice - back) % slices] = 0;
        latest_ = slice;
        slices_[slice % slices] += bytes;
        return std::reduce(slices_.begin(), slices_.end());
    }

private:
    std::array<std::uint64_t, 16> slices_{};
    std::uint64_t latest_ = 0;
};

}  // namespace hornbill
