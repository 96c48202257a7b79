#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/test/criterion.h"

namespace hornbill::rule_test {

// A `filter` or a `stats`. It sees each record once, and keeps only what a failure would show.
class LogCheck {
public:
    // These throw an Error for a faulty one.
    static LogCheck filter(const YamlNode& node);
    static LogCheck stats(const YamlNode& node);

    const std::string& log_name() const { return log_name_; }
    // The rule that it names, as SID or GID:SID.
    std::optional<std::string> rule() const;
    std::optional<std::string> sid() const { return wanted_at("alert.signature_id"); }
    bool is_about_alerts() const;
    bool has_seen_an_alert() const { return has_seen_an_alert_; }

    // `number` counts the lines of the log from 1. The record is null if the line is not JSON.
    void see(const json_t* record, std::string_view line, std::uint64_t number);
    // Once the log has ended: nothing if it has passed.
    std::vector<std::string> failure() const;
    std::string complaint(std::string_view problem) const { return place_.complaint(problem); }

private:
    struct Sample {
        std::uint64_t number;
        std::string line;
        std::vector<std::string> misses;
    };

    LogCheck(const YamlNode& node, std::vector<Criterion> criteria);
    std::optional<std::string> wanted_at(std::string_view path) const;
    std::vector<std::string> misses_in(const json_t* record) const;
    std::vector<std::string> wrong_count() const;

    YamlNode place_;
    std::string log_name_ = "eve.json";
    std::vector<Criterion> criteria_;
    std::optional<std::uint64_t> wanted_;  // none for `stats`

    std::uint64_t found_ = 0;
    bool has_seen_an_alert_ = false;
    // Of the right type, with one of the fields; for `stats` the last.
    std::optional<Sample> nearest_;
    std::optional<Sample> surplus_;  // the first match too many
    std::optional<std::uint64_t> unreadable_line_;
    std::map<std::string, std::uint64_t> types_;
};

}  // namespace hornbill::rule_test
