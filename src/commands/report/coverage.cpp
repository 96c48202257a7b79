#include "commands/report/coverage.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/protocols.h"
#include "base/text.h"
#include "base/words.h"
#include "commands/counter_rows.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

bool is_of_row(std::string_view name, const CounterRow& row) {
    const Halves around = cut(row.name, '*');
    if (!around.found) return name == row.name;
    return name.starts_with(around.before) && name.ends_with(around.after);
}

std::string describe_gap(const CounterRow& row, const std::string& count) {
    if (row.kind == CounterRow::Kind::configured)
        return fmt::format("{} {} were inspected only in part, as {} says.", count, row.help,
                           row.cure);
    return fmt::format("{} {}; {}.", count, row.help, row.cure);
}

}  // namespace

void Coverage::add(const Event& event) {
    if (event.type == "stats") add_stats(event.json.object("stats"), event.json.raw("stats"));
    if (event.type == "flow" && event.json.word("proto") == "TCP") add_tcp_flow(event);
}

void Coverage::add_stats(const JsonView& stats, Bytes text) {
    if (stats.raw("decoder").empty() && stats.raw("detect").empty()) return;  // it has no totals
    ++stats_records_;
    counts_the_unseen_ = counts_the_unseen_ || !stats.raw("unseen").empty();
    add_counters(text, "", 0);
    const JsonView engine = stats.object("detect").first_of("engines");
    for (const char* name : {"rules_loaded", "rules_failed"}) {
        std::uint64_t& highest = counters_[std::string{"detect."} + name];
        highest = std::max(highest, engine.number(name).value_or(0));
    }
    if (engine.number("rules_loaded").value_or(0) == 0) ++stats_without_rules_;
}

void Coverage::add_counters(Bytes object, const std::string& prefix, unsigned depth) {
    for_each_member(object, [&](Bytes key, Bytes value) {
        if (value == "0" || key == "threads" || key.ends_with("_delta")) return;
        const std::string name = prefix + std::string{first(key, limits::name_bytes)};
        if (const auto count = parse_integer<std::uint64_t>(value)) {
            if (counters_.size() < limits::counters || counters_.contains(name))
                counters_[name] = std::max(counter(name), *count);
        } else if (depth < limits::nesting) {
            add_counters(value, name + '.', depth + 1);
        }
    });
}

// Suricata counts no flows that it leaves unreassembled, but their records show it.
void Coverage::add_tcp_flow(const Event& event) {
    constexpr std::uint64_t most_header_bytes = 100;
    const JsonView flow = event.json.object("flow");
    const auto has_data = [&](std::string_view bytes, std::string_view packets) {
        return flow.number(bytes).value_or(0) >
               flow.number(packets).value_or(0) * most_header_bytes;
    };
    const bool is_parsed = !event.json.word("app_proto").empty();
    if (!is_parsed && !has_data("bytes_toserver", "pkts_toserver") &&
        !has_data("bytes_toclient", "pkts_toclient"))
        return;
    ++tcp_flows_with_data_;
    const Bytes state = event.json.object("tcp").word("state");
    if (!is_parsed && (state.empty() || state == "none" || state.starts_with("syn_")))
        ++unreassembled_flows_;
}

std::uint64_t Coverage::counter(std::string_view name) const {
    const auto found = counters_.find(name);
    return found == counters_.end() ? 0 : found->second;
}

void Coverage::judge_rules(Verdict& verdict, std::uint64_t alerts) const {
    if (stats_without_rules_ == stats_records_) {
        verdict.blindness.emplace_back("No rule was loaded, so no rule could alert.");
    } else if (stats_without_rules_ > 0) {
        verdict.blindness.emplace_back("For a part of this log, no rule was loaded.");
    }
    if (counter("decoder.pkts") == 0) verdict.blindness.emplace_back("No packet was read.");
    if (alerts == 0 && counter("detect.alert") > 0)
        verdict.blindness.push_back(fmt::format("The engine counted {}, but this log has none.",
                                                counted(counter("detect.alert"), "alert")));
    const std::uint64_t outside = counter("unseen.outside_home_net");
    const std::uint64_t flows = counter("flow.total") - counter("unseen.outer_flows");
    if (counter("detect.rules_loaded") > 0 && outside > flows / 2)
        verdict.gaps.push_back(fmt::format(
            "{} of {} had neither end in HOME_NET, so any rule that requires it passed them by.",
            with_commas(outside), counted(flows, "flow")));
}

void Coverage::judge_reassembly(Verdict& verdict) const {
    const bool has_no_session = counter("decoder.tcp") > 0 && counter("tcp.sessions") == 0;
    if (has_no_session ||
        (unreassembled_flows_ > 0 && unreassembled_flows_ == tcp_flows_with_data_)) {
        verdict.blindness.emplace_back(
            "No TCP stream was reassembled, so rules on HTTP, TLS and the like could not alert.");
    } else if (unreassembled_flows_ > 0) {
        (unreassembled_flows_ > tcp_flows_with_data_ / 2 ? verdict.blindness : verdict.gaps)
            .push_back(fmt::format("{} of {} with data were not reassembled.",
                                   with_commas(unreassembled_flows_),
                                   counted(tcp_flows_with_data_, "TCP flow")));
    }
}

void Coverage::judge_counters(Verdict& verdict) const {
    const auto spell = [&](std::uint64_t count) {
        return (stats_records_ > 1 ? "At least " : "") + with_commas(count);
    };
    auto unexplained = counters_;
    for (const CounterRow& row : all_counter_rows(all_protocols())) {
        std::uint64_t total = 0;
        std::erase_if(unexplained, [&](const auto& entry) {
            if (!is_of_row(entry.first, row)) return false;
            total += entry.second;
            return true;
        });
        if (total > 0 && !row.cure.empty()) verdict.gaps.push_back(describe_gap(row, spell(total)));
    }
    // Those of another release.
    for (const auto& [name, count] : unexplained)
        if (name.starts_with("unseen."))
            verdict.gaps.push_back(fmt::format("{} were counted as {}.", spell(count), name));
    if (!counts_the_unseen_)
        verdict.gaps.emplace_back(
            "These stats lack Hornbill's counters of what was not inspected, so more may have been "
            "missed.");
}

Coverage::Verdict Coverage::judge(std::uint64_t alerts) const {
    Verdict verdict;
    if (stats_records_ == 0) {
        (alerts == 0 ? verdict.blindness : verdict.gaps)
            .push_back(fmt::format(
                "This log has no stats record, so it cannot tell {} what went uninspected.",
                alerts == 0 ? "whether any rule was loaded, or"
                            : "how many rules were loaded, or"));
        judge_reassembly(verdict);
        return verdict;
    }
    verdict.is_foreign = !counts_the_unseen_;
    verdict.rules = counted(counter("detect.rules_loaded"), "rule");
    judge_rules(verdict, alerts);
    judge_reassembly(verdict);
    judge_counters(verdict);
    return verdict;
}

}  // namespace hornbill::report
