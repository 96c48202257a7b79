#include "output/log_destination.h"

#include <syslog.h>

#include <array>
#include <climits>
#include <ctime>
#include <filesystem>

#include "base/text.h"

namespace hornbill {
namespace {

using Kind = LogDestination::Kind;

std::tm local_time(Time time) {
    const std::time_t seconds = epoch_seconds(time);
    std::tm parts{};
    localtime_r(&seconds, &parts);
    return parts;
}

std::optional<Rotation> read_rotation(const Setting& interval) {
    using namespace std::chrono;
    if (!interval.has_value()) return std::nullopt;
    const std::string text = interval.text();
    if (text == "minute") return Rotation{minutes{1}, true};
    if (text == "hour") return Rotation{hours{1}, true};
    if (text == "day") return Rotation{days{1}, true};
    constexpr auto units = std::to_array<std::pair<char, Seconds>>(
        {{'s', Seconds{1}}, {'m', minutes{1}}, {'h', hours{1}}, {'d', days{1}}, {'w', weeks{1}}});
    const auto* unit = std::ranges::find(units, text.back(), &std::pair<char, Seconds>::first);
    const auto count = parse_integer<std::uint32_t>(first(text, text.size() - 1));
    if (unit == units.end() || count.value_or(0) == 0 || *count * unit->second > years{100})
        interval.refuse("expected minute, hour, day, or a number with s, m, h, d or w after it");
    return Rotation{*count * unit->second, false};
}

std::optional<unsigned> read_permissions(const Setting& mode) {
    if (!mode.has_value()) return std::nullopt;
    const auto bits = parse_integer<unsigned>(mode.text(), 8);
    if (!bits || *bits > 0777) mode.refuse("expected permissions in octal, such as 640");
    return bits;
}

int syslog_level(const Setting& level) {
    return level.choice(LOG_INFO, {{"emergency", LOG_EMERG},
                                   {"alert", LOG_ALERT},
                                   {"critical", LOG_CRIT},
                                   {"error", LOG_ERR},
                                   {"warning", LOG_WARNING},
                                   {"notice", LOG_NOTICE},
                                   {"info", LOG_INFO},
                                   {"debug", LOG_DEBUG}});
}

}  // namespace

int syslog_facility(const Setting& facility, int fallback) {
    return facility.choice(
        fallback, {{"auth", LOG_AUTH},     {"authpriv", LOG_AUTHPRIV}, {"cron", LOG_CRON},
                   {"daemon", LOG_DAEMON}, {"ftp", LOG_FTP},           {"kern", LOG_KERN},
                   {"lpr", LOG_LPR},       {"mail", LOG_MAIL},         {"news", LOG_NEWS},
                   {"security", LOG_AUTH}, {"syslog", LOG_SYSLOG},     {"user", LOG_USER},
                   {"uucp", LOG_UUCP},     {"local0", LOG_LOCAL0},     {"local1", LOG_LOCAL1},
                   {"local2", LOG_LOCAL2}, {"local3", LOG_LOCAL3},     {"local4", LOG_LOCAL4},
                   {"local5", LOG_LOCAL5}, {"local6", LOG_LOCAL6},     {"local7", LOG_LOCAL7}});
}

Time Rotation::due_after(Time now) const {
    if (!on_the_clock) return now + period;
    std::tm parts = local_time(now);
    if (period < std::chrono::days{1}) {
        const Seconds into_the_hour{(parts.tm_min * 60) + parts.tm_sec};
        return std::chrono::floor<Seconds>(now) - into_the_hour % period + period;
    }
    // Not every day has 24 hours.
    parts.tm_sec = parts.tm_min = parts.tm_hour = 0;
    parts.tm_isdst = -1;
    ++parts.tm_mday;
    return Time{Seconds{std::mktime(&parts)}};
}

bool LogDestination::is_supported(const Setting& output) {
    return output["filetype"].text() != "redis";
}

LogDestination::LogDestination(const Setting& output, std::string log_directory,
                               std::string_view usual_name)
    : kind{output["filetype"].choice(Kind::file, {{"regular", Kind::file},
                                                  {"file", Kind::file},
                                                  {"unix_stream", Kind::unix_stream},
                                                  {"unix_dgram", Kind::unix_datagram},
                                                  {"syslog", Kind::syslog}})},
      directory{std::move(log_directory)},
      name{output["filename"].text(usual_name)},
      path{kind == Kind::syslog ? "syslog" : (std::filesystem::path{directory} / name).string()},
      prefix{output["prefix"].text()},
      append{output["append"].boolean(true)},
      permissions{read_permissions(output["filemode"])},
      rotation{read_rotation(output["rotate-interval"])},
      identity{output["identity"].text("suricata")} {
    if (kind == Kind::syslog)
        syslog_priority =
            syslog_facility(output["facility"], LOG_LOCAL0) | syslog_level(output["level"]);
}

bool LogDestination::is_same_as(const LogDestination& other) const {
    return kind == other.kind && path == other.path && syslog_priority == other.syslog_priority;
}

std::string LogDestination::path_at(Time time) const {
    const std::tm parts = local_time(time);
    std::array<char, PATH_MAX> expanded{};
    const std::size_t size = std::strftime(expanded.data(), expanded.size(), name.c_str(), &parts);
    if (size == 0) return path;
    return std::filesystem::path{directory} / std::string_view{expanded.data(), size};
}

}  // namespace hornbill
