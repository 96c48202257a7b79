#include "commands/explain/record.h"

namespace hornbill::explain {

void Record::add_attempt(const Attempt& attempt, Attempt::Rank rank) {
    const std::uint64_t flow = attempt.scene.flow;
    protocols = protocols | ProtocolSet{attempt.scene.protocol};
    protocol_occurred = protocol_occurred || attempt.obstacle() > 0;
    if (flows.size() < most_flows || flows.contains(flow)) {
        const auto [known, is_new] = flows.try_emplace(flow);
        if (is_new || rank > known->second.rank) known->second = {rank, attempt.obstacle()};
    }

    auto rival = std::ranges::find_if(
        closest, [&](const auto& each) { return each.second.scene.flow == flow; });
    if (rival == closest.end() && closest.size() == most_shown) --rival;
    if (rival != closest.end() && rank <= rival->first) return rival->second.note_later(attempt);
    Attempt kept = attempt;
    if (rival != closest.end()) {
        kept.note_earlier(rival->second);
        closest.erase(rival);
    }
    closest.emplace(
        std::ranges::find_if(closest, [&](const auto& each) { return each.first < rank; }), rank,
        std::move(kept));
}

void Record::add_limits(const Scene& scene, const Limits& hit) {
    if (hit.empty() ||
        (limits_by_flow.size() == most_flows && !limits_by_flow.contains(scene.flow)))
        return;
    Limits& known = limits_by_flow[scene.flow];
    for (const CounterRow* limit : hit) {
        if (std::ranges::count(known, limit) > 0) continue;
        known.push_back(limit);
        auto place =
            std::ranges::find_if(limits, [&](const auto& each) { return each.first == limit; });
        if (place == limits.end()) place = limits.emplace(place, limit, Cutoff{scene});
        ++place->second.count;
    }
}

void Record::add_match(Attempt attempt, Fate fate, const Rule* passing) {
    Matches& alike = matches[fate];
    if (alike.count++ == 0) alike.passing = passing;
    if (alike.earliest.size() < most_shown) alike.earliest.push_back(std::move(attempt));
}

}  // namespace hornbill::explain
