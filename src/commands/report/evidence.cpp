#include "commands/report/evidence.h"

#include <utility>

#include "commands/report/json_tree.h"
#include "commands/report/limits.h"

namespace hornbill::report {

Evidence::Evidence(const Summary& summary) {
    std::vector<std::pair<SignatureId, std::vector<Signature::Example>>> offers;
    for (const Signature* signature : summary.ranked_signatures())
        if (offers.size() < limits::flows)
            offers.emplace_back(signature->id, signature->examples());

    std::size_t chosen = 0;
    for (std::size_t round = 0; round < limits::flows_per_signature; ++round) {
        for (const auto& [id, examples] : offers) {
            if (round >= examples.size()) continue;
            choose(id, examples[round]);
            if (++chosen == limits::flows) return;
        }
    }
}

void Evidence::choose(SignatureId id, const Signature::Example& example) {
    const auto [place, is_new] = places_.try_emplace(example.flow, flows_.size());
    if (is_new) flows_.emplace_back();
    flows_[place->second].awaited_alerts.push_back(id);
    choices_[id].push_back({place->second, example.alerts});
}

std::span<const Evidence::Choice> Evidence::choices_of(SignatureId id) const {
    const auto found = choices_.find(id);
    if (found == choices_.end()) return {};
    return found->second;
}

void Evidence::add(Bytes line) {
    const auto place = places_.find(FlowKey::of(peek_number(line, "flow_id"), ++lines_));
    if (place == places_.end()) return;
    const JsonView record{line};
    if (record.word("event_type").empty()) return;  // the summary has counted it as unreadable

    Flow& flow = flows_[place->second];
    std::optional<std::string> json = admits(flow, record) ? abridged(line) : std::nullopt;
    if (!json || json->size() > limits::record_bytes) {
        ++flow.left_out;
        return;
    }
    flow.bytes += json->size();
    flow.records.push_back(std::move(*json));
}

bool Evidence::admits(Flow& flow, const JsonView& record) const {
    const bool has_room = flow.bytes < limits::bytes_of_all_flows / flows_.size();
    const Bytes type = record.word("event_type");
    if (type == "alert") {
        if (std::erase(flow.awaited_alerts, SignatureId::of(record.object("alert"))) > 0)
            return true;
        return has_room && ++flow.alerts <= limits::alerts_per_flow;
    }
    if (type == "flow" && std::exchange(flow.awaits_flow_record, false)) return true;
    return has_room && ++flow.other_records <= limits::other_records_per_flow;
}

}  // namespace hornbill::report
