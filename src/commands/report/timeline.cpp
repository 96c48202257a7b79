#include "commands/report/timeline.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

// Each width is a multiple of the one before, so that bars merge without being split.
std::int64_t next_width(std::int64_t width) {
    constexpr auto widths = std::to_array<std::int64_t>(
        {5, 10, 30, 60, 300, 600, 1800, 3600, 10800, 21600, 43200, 86400});
    return width < widths.back() ? *std::ranges::upper_bound(widths, width) : width * 2;
}

std::optional<std::int64_t> seconds_east(Bytes zone) {
    if (zone.empty() || zone == "Z") return 0;
    const bool is_west = consume(zone, "-");
    if ((!is_west && !consume(zone, "+")) || zone.size() < 4) return std::nullopt;
    const auto hours = parse_integer<unsigned>(first(zone, 2));
    const auto minutes = parse_integer<unsigned>(last(zone, 2));
    if (!hours || !minutes) return std::nullopt;
    const std::int64_t seconds = (std::int64_t{*hours} * 3600) + (std::int64_t{*minutes} * 60);
    return is_west ? -seconds : seconds;
}

}  // namespace

std::optional<std::int64_t> parse_timestamp(Bytes text) {
    constexpr std::string_view shape = "0000-00-00T00:00:00";
    const auto fits = [](char c, char wanted) { return wanted == '0' ? is_digit(c) : c == wanted; };
    if (!std::ranges::equal(first(text, shape.size()), shape, fits)) return std::nullopt;
    const auto field = [&](std::size_t at, std::size_t size) {
        return *parse_integer<std::uint16_t>(text.substr(at, size));
    };

    using namespace std::chrono;
    const year_month_day date{year{field(0, 4)}, month{field(5, 2)}, day{field(8, 2)}};
    Bytes zone = after(text, shape.size());
    std::int64_t thousandths = 0;
    if (consume(zone, ".")) {
        for (std::int64_t unit = 100; !zone.empty() && is_digit(zone.front()); unit /= 10) {
            thousandths += (zone.front() - '0') * unit;
            zone.remove_prefix(1);
        }
    }
    const std::optional<std::int64_t> east = seconds_east(zone);
    if (!date.ok() || !east) return std::nullopt;
    const sys_seconds time = sys_days{date} + hours{field(11, 2)} + minutes{field(14, 2)} +
                             seconds{field(17, 2) - *east};
    if (time < sys_seconds{}) return std::nullopt;
    return (time.time_since_epoch().count() * 1000) + thousandths;
}

void Timeline::add(std::int64_t second) {
    earliest_ = bars_.empty() ? second : std::min(earliest_, second);
    latest_ = std::max(latest_, second);
    while ((latest_ / width_) - (earliest_ / width_) >= limits::timeline_bars)
        widen_to(next_width(width_));

    const std::int64_t start = second - (second % width_);
    auto bar = std::ranges::lower_bound(bars_, start, {}, &Bar::start);
    if (bar == bars_.end() || bar->start != start) bar = bars_.insert(bar, {start, 0});
    ++bar->count;
}

void Timeline::widen_to(std::int64_t width) {
    width_ = width;
    std::vector<Bar> merged;
    for (const Bar& bar : bars_) {
        const std::int64_t start = bar.start - (bar.start % width);
        if (merged.empty() || merged.back().start != start) merged.push_back({start, 0});
        merged.back().count += bar.count;
    }
    bars_ = std::move(merged);
}

}  // namespace hornbill::report
