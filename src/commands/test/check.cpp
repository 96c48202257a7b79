#include "commands/test/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/words.h"

namespace hornbill::rule_test {
namespace {

std::string abridge(std::string_view line) {
    constexpr std::size_t most_bytes = 2000;
    return fmt::format("  {}{}", first(line, most_bytes), line.size() > most_bytes ? " ..." : "");
}

}  // namespace

LogCheck::LogCheck(const YamlNode& node, std::vector<Criterion> criteria)
    : place_{node.kind, node.key, node.line}, criteria_{std::move(criteria)} {}

LogCheck LogCheck::filter(const YamlNode& node) {
    constexpr auto keys = std::to_array<std::string_view>({"count", "match", "filename", "comment",
                                                           "requires", "min-version", "lt-version",
                                                           "gt-version", "version", "feature"});
    node.expect_keys(keys);
    const YamlNode* count = node.find("count");
    const YamlNode* match = node.find("match");
    if (count == nullptr || match == nullptr) node.refuse("it needs a `count` and a `match`");
    LogCheck check{node, Criterion::read(*match)};
    check.wanted_ = count->count();
    if (const YamlNode* name = node.find("filename")) check.log_name_ = name->text();
    return check;
}

LogCheck LogCheck::stats(const YamlNode& node) {
    if (node.members().empty()) node.refuse("it names no counter");
    return {node, Criterion::read(node)};
}

std::optional<std::string> LogCheck::wanted_at(std::string_view path) const {
    for (const Criterion& criterion : criteria_)
        if (auto wanted = criterion.wanted_at(path)) return wanted;
    return std::nullopt;
}

std::optional<std::string> LogCheck::rule() const {
    const auto id = sid();
    const auto gid = wanted_at("alert.gid");
    return id && gid ? fmt::format("{}:{}", *gid, *id) : id;
}

bool LogCheck::is_about_alerts() const {
    return wanted_at("event_type") == R"("alert")" || sid() || wanted_at("alert.signature");
}

std::vector<std::string> LogCheck::misses_in(const json_t* record) const {
    std::vector<std::string> misses;
    for (const Criterion& criterion : criteria_)
        if (!criterion.holds(record)) misses.push_back("  " + criterion.describe_miss(record));
    return misses;
}

void LogCheck::see(const json_t* record, std::string_view line, std::uint64_t number) {
    if (record == nullptr) {
        unreadable_line_ = unreadable_line_.value_or(number);
        return;
    }
    const char* const named_type = json_string_value(json_object_get(record, "event_type"));
    const std::string type = named_type != nullptr ? named_type : "";
    ++types_[type];
    has_seen_an_alert_ = has_seen_an_alert_ || json_object_get(record, "alert") != nullptr;
    if (!wanted_) {
        if (type == "stats") nearest_ = {number, "", misses_in(json_object_get(record, "stats"))};
        return;
    }
    std::size_t misses = 0;
    for (const Criterion& criterion : criteria_) {
        if (criterion.holds(record)) continue;
        if (criterion.wanted_at("event_type")) return;
        ++misses;
    }
    if (misses == 0) {
        if (found_++ == *wanted_) surplus_ = {number, abridge(line), {}};
    } else if ((!nearest_ || misses < nearest_->misses.size()) &&
               std::ranges::any_of(criteria_,
                                   [&](const auto& each) { return each.has_field(record); })) {
        nearest_ = {number, abridge(line), misses_in(record)};
    }
}

std::vector<std::string> LogCheck::wrong_count() const {
    std::vector<std::string> asked;
    for (const Criterion& criterion : criteria_) asked.push_back(criterion.describe());
    std::vector<std::string> lines{complaint(
        fmt::format("expected {}, found {}, of {{{}}}", *wanted_, found_, fmt::join(asked, ", ")))};
    if (const std::optional<Sample>& sample = surplus_ ? surplus_ : nearest_) {
        lines.push_back(fmt::format(
            "The {} is line {} of {}:", surplus_ ? "first record too many" : "nearest other record",
            sample->number, log_name_));
        lines.insert(lines.end(), sample->misses.begin(), sample->misses.end());
        lines.push_back(sample->line);
        return lines;
    }
    std::vector<std::string> types;
    for (const auto& [type, count] : types_) types.push_back(fmt::format("{} {}", count, type));
    lines.push_back(fmt::format("No other record is like that; {} has {}{}.", log_name_,
                                fmt::join(types, ", "), types.empty() ? "none at all" : ""));
    return lines;
}

std::vector<std::string> LogCheck::failure() const {
    if (unreadable_line_)
        return {complaint(fmt::format("line {} of {} is not JSON", *unreadable_line_, log_name_))};
    if (wanted_) return found_ == wanted_ ? std::vector<std::string>{} : wrong_count();
    if (!nearest_) return {complaint(log_name_ + " has no `stats` record")};
    std::vector<std::string> lines = nearest_->misses;
    if (!lines.empty())
        lines.insert(lines.begin(),
                     complaint(counted(lines.size(), "counter") + " with another value"));
    return lines;
}

}  // namespace hornbill::rule_test
