#include "commands/report/evidence.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "commands/report/json_tree.h"
#include "commands/report/row.h"

namespace hornbill::report {
namespace {

// The rest of a flow waits this many turns, for the own records of other alerts.
constexpr std::uint32_t delay_of_context = 100;

struct Example {
    std::uint32_t turn;
    const AlertList::Alert* alert;
};

// Within a signature, the first alert of each pair of hosts has its turn before any repeat.
std::vector<Example> examples_of(const AlertList& alerts) {
    std::vector<Example> examples;
    std::vector<const AlertList::Alert*> repeats;
    std::vector<std::uint32_t> turns(alerts.signature_count());
    std::vector<std::size_t> repeated(alerts.signature_count());
    std::set<std::tuple<std::uint32_t, Texts::Id, Texts::Id>> pairs;
    for (const AlertList::Alert& alert : alerts.rows()) {
        if (pairs.emplace(alert.signature, alert.source, alert.destination).second) {
            examples.push_back({turns[alert.signature]++, &alert});
        } else if (repeated[alert.signature]++ < limits::repeats_per_signature) {
            repeats.push_back(&alert);
        }
    }
    for (const AlertList::Alert* alert : repeats)
        examples.push_back({turns[alert->signature]++, alert});
    std::ranges::sort(examples, {}, [&](const Example& example) {
        return std::tuple{example.turn, alerts.severity_of(*example.alert), example.alert->line};
    });
    examples.resize(std::min(examples.size(), limits::examples));
    return examples;
}

std::uint64_t distance_to_nearest(const std::vector<std::uint64_t>& lines, std::uint64_t line) {
    const auto next = std::ranges::lower_bound(lines, line);
    return std::min(next == lines.end() ? UINT64_MAX : *next - line,
                    next == lines.begin() ? UINT64_MAX : line - *std::prev(next));
}

}  // namespace

Evidence::Evidence(const AlertList& alerts) {
    for (const auto& [turn, alert] : examples_of(alerts)) {
        const Standing standing{turn, alerts.severity_of(*alert)};
        examples_.emplace(alert->line, standing);
        if (!alert->flow) continue;
        const auto [place, is_new] = flows_.try_emplace(*alert->flow);
        Flow& flow = place->second;
        if (is_new) flow.standing = standing;
        flow.alert_lines.push_back(alert->line);
        if (alert->transaction)
            flow.transactions.emplace(*alert->transaction, Transaction{standing});
    }
    for (auto& [id, flow] : flows_) std::ranges::sort(flow.alert_lines);
}

void Evidence::survey(const Event& event) {
    if (event.type.empty()) return;
    const std::optional<std::uint64_t> id = event.flow();
    const auto flow = id ? flows_.find(*id) : flows_.end();
    if (flow != flows_.end()) ++flow->second.left_out;
    if (const auto example = examples_.find(event.line); example != examples_.end()) {
        const auto [turn, severity] = example->second;
        candidates_.push_back({turn, Role::alert, severity, 0, event.line, event.size});
    } else if (flow != flows_.end() && event.type != "alert") {
        survey_in(flow->second, event);
    }
}

void Evidence::survey_in(Flow& flow, const Event& event) {
    const auto candidate = [&](Standing standing, Role role) {
        return Candidate{standing.turn,     role,
                         standing.severity, distance_to_nearest(flow.alert_lines, event.line),
                         event.line,        event.size};
    };
    const Standing context{flow.standing.turn + delay_of_context, flow.standing.severity};
    const std::optional<std::uint64_t> id = event.transaction();
    const auto own = id ? flow.transactions.find(*id) : flow.transactions.end();
    if (own != flow.transactions.end() && own->second.records++ < limits::records_per_transaction) {
        candidates_.push_back(candidate(own->second.standing, Role::transaction));
    } else if (event.type == "flow" && !std::exchange(flow.has_flow_record, true)) {
        candidates_.push_back(candidate(context, Role::flow));
    } else {
        // An alert on raw payload names no transaction, but is logged close to its own.
        flow.others.push_back(candidate(context, Role::other));
        std::ranges::push_heap(flow.others);
        if (flow.others.size() <= limits::other_records_per_flow) return;
        std::ranges::pop_heap(flow.others);
        flow.others.pop_back();
    }
}

bool Evidence::choose() {
    for (auto& [id, flow] : flows_) {
        // Each step away from the alert costs a turn, so that long flows crowd out no short one.
        std::ranges::sort_heap(flow.others);
        std::uint32_t steps = 0;
        for (Candidate other : std::exchange(flow.others, {})) {
            other.turn += steps++;
            candidates_.push_back(other);
        }
    }
    std::ranges::sort(candidates_);
    std::size_t bytes = 0;
    const auto too_many = std::ranges::find_if(candidates_, [&](const Candidate& candidate) {
        bytes += std::min(candidate.size, limits::record_bytes);
        return bytes > limits::bytes_of_all_records;
    });
    candidates_.erase(too_many, candidates_.end());
    std::ranges::sort(candidates_, {}, &Candidate::line);
    return !candidates_.empty();
}

void Evidence::collect(Bytes text, std::uint64_t line) {
    if (collected_ == candidates_.size() || candidates_[collected_].line != line) return;
    const Role role = candidates_[collected_++].role;
    std::optional<std::string> json = abridged(text);
    if (!json || json->size() > limits::record_bytes) return;
    const Event event{text, line};
    if (const std::optional<std::uint64_t> id = event.flow(); id && flows_.contains(*id))
        --flows_.at(*id).left_out;
    if (role == Role::alert) ++alerts_with_record_;
    records_.push_back({line, event.transaction(), std::move(*json)});
}

std::uint64_t Evidence::left_out() const {
    std::uint64_t records = 0;
    for (const auto& [id, flow] : flows_) records += flow.left_out;
    return records;
}

void Evidence::write(JsonWriter& out) const {
    out.open("evidence");
    out.open_array("records");
    for (const Record& record : records_) {
        out.open_array();
        write_cell(out, record.line);
        write_cell(out, record.transaction);
        out.raw(record.json);
        out.close_array();
    }
    out.close_array();
    out.open_array("leftOut");
    for (const auto& [id, flow] : flows_)
        if (flow.left_out > 0) write_row(out, id, flow.left_out);
    out.close_array();
    out.close();
}

}  // namespace hornbill::report
