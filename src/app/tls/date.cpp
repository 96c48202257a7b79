#include "app/tls/date.h"

#include <array>
#include <chrono>

#include "base/error.h"
#include "base/text.h"

namespace hornbill::tls {
namespace {

namespace chrono = std::chrono;

// Year, month, day, hour, minute and second.
using DateParts = std::array<unsigned, 6>;

std::optional<std::int64_t> to_seconds(const DateParts& parts) {
    const auto [year, month, day, hour, minute, second] = parts;
    if (year > 9999 || month > 12 || day > 31 || hour > 23 || minute > 59 || second > 59)
        return std::nullopt;
    const chrono::year_month_day date{chrono::year{static_cast<int>(year)}, chrono::month{month},
                                      chrono::day{day}};
    if (!date.ok()) return std::nullopt;
    const chrono::sys_seconds time = chrono::sys_days{date} + chrono::hours{hour} +
                                     chrono::minutes{minute} + chrono::seconds{second};
    return time.time_since_epoch().count();
}

void append_padded(ByteBuffer& out, std::int64_t value, std::int64_t highest_place) {
    for (std::int64_t place = highest_place; place > 0; place /= 10)
        out.append(static_cast<char>('0' + (value / place % 10)));
}

}  // namespace

// DER demands seconds and the zone Z. Like Suricata we do without them, and ignore another zone.
std::optional<std::int64_t> read_date(const ber::Element& element) {
    const bool short_year = element.tag == ber::utc_time;
    if (!short_year && element.tag != ber::generalized_time) return std::nullopt;
    Cursor in{element.content};
    DateParts parts{};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (i == parts.size() - 1 && (in.empty() || !is_digit(in.rest().front()))) break;
        const auto part = parse_integer<unsigned>(in.take(i == 0 && !short_year ? 4 : 2));
        if (!part) return std::nullopt;
        parts[i] = *part;
    }
    if (in.empty() || Bytes{"Z+-."}.find(in.rest().front()) == Bytes::npos) return std::nullopt;
    if (short_year) parts[0] += parts[0] < 50 ? 2000U : 1900U;
    return to_seconds(parts);
}

std::int64_t parse_date(std::string_view text) {
    constexpr std::size_t year_size = 4;
    constexpr std::array<std::string_view, 6> separators{"-", "-", "T ", ":", ":", ""};
    std::string_view rest = trim(text);
    if (const auto seconds = parse_integer<std::int64_t>(rest); seconds && rest.size() != year_size)
        return *seconds;

    DateParts parts{0, 1, 1, 0, 0, 0};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::size_t end = rest.find_first_of(separators[i]);
        const auto part = parse_integer<unsigned>(first(rest, end));
        if (!part) break;
        parts[i] = *part;
        if (end == std::string_view::npos) {
            if (const auto seconds = to_seconds(parts)) return *seconds;
            break;
        }
        rest = after(rest, end + 1);
    }
    throw Error{"'{}' is not a date such as 2015, 2015-03-01 or 2015-03-01T12:30:00", trim(text)};
}

void append_date(ByteBuffer& out, std::int64_t date) {
    const chrono::sys_seconds time{chrono::seconds{date}};
    const chrono::sys_days midnight = chrono::floor<chrono::days>(time);
    const chrono::year_month_day day{midnight};
    const chrono::hh_mm_ss clock{time - midnight};
    append_padded(out, int{day.year()}, 1000);
    const std::array<std::pair<char, std::int64_t>, 5> parts{{
        {'-', unsigned{day.month()}},
        {'-', unsigned{day.day()}},
        {'T', clock.hours().count()},
        {':', clock.minutes().count()},
        {':', clock.seconds().count()},
    }};
    for (const auto& [separator, value] : parts) {
        out.append(separator);
        append_padded(out, value, 10);
    }
}

}  // namespace hornbill::tls
