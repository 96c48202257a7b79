#include "base/time.h"

#include <algorithm>
#include <ctime>

namespace hornbill {
namespace {

void write_digits(std::span<char> place, std::uint32_t value) {
    for (std::size_t i = place.size(); i-- > 0; value /= 10)
        place[i] = static_cast<char>('0' + (value % 10));
}

}  // namespace

TimeFormatter::Text TimeFormatter::iso(Time time) {
    // Tools cut timestamps by position, so the year must keep to four digits in every zone.
    using std::chrono::sys_days, std::chrono::year;
    constexpr Time latest = sys_days{year{9999} / 12 / 30};
    constexpr std::int64_t minute_us = 60'000'000;
    const std::int64_t since_epoch = std::clamp(time, Time{}, latest).time_since_epoch().count();

    Minute& minute = minutes_[static_cast<std::size_t>(since_epoch / minute_us) % minutes_.size()];
    if (minute.since_epoch != since_epoch / minute_us) {
        minute.since_epoch = since_epoch / minute_us;
        const std::time_t start = minute.since_epoch * 60;
        std::tm local{};
        localtime_r(&start, &local);
        std::array<char, iso_size + 1> text{};
        std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:00.000000%z", &local);
        std::copy_n(text.begin(), iso_size, minute.text.begin());
    }
    Text text = minute.text;
    const auto within = static_cast<std::uint32_t>(since_epoch % minute_us);
    write_digits(std::span{text}.subspan(17, 2), within / 1'000'000);
    write_digits(std::span{text}.subspan(20, 6), within % 1'000'000);
    return text;
}

void TimeFormatter::append_iso(ByteBuffer& out, Time time) {
    const Text text = iso(time);
    out.append({text.data(), text.size()});
}

void TimeFormatter::append_month_first(ByteBuffer& out, Time time) {
    const Text text = iso(time);
    const Bytes iso{text.data(), text.size()};
    for (const Bytes part : {iso.substr(5, 2), Bytes{"/"}, iso.substr(8, 2), Bytes{"/"},
                             iso.substr(0, 4), Bytes{"-"}, iso.substr(11, 15)})
        out.append(part);
}

}  // namespace hornbill
