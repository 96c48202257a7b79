#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "base/byte_buffer.h"

namespace hornbill {

using Seconds = std::chrono::seconds;
using Microseconds = std::chrono::microseconds;
// On the packet path, always a packet's own time.
using Time = std::chrono::sys_time<Microseconds>;

constexpr std::int64_t epoch_seconds(Time time) {
    return std::chrono::floor<Seconds>(time).time_since_epoch().count();
}

// Writes times in the local zone. It asks the C library, which locks, once for each minute.
class TimeFormatter {
public:
    // 2024-01-31T23:59:58.123456+0100
    void append_iso(ByteBuffer& out, Time time);
    // 01/31/2024-23:59:58.123456
    void append_month_first(ByteBuffer& out, Time time);

private:
    static constexpr std::size_t iso_size = 31;
    using Text = std::array<char, iso_size>;
    struct Minute {
        std::int64_t since_epoch = -1;
        Text text{};
    };

    Text iso(Time time);

    std::array<Minute, 64> minutes_;
};

}  // namespace hornbill
