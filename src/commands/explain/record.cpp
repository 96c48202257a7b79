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
    if (rival != closest.end()) {
        if (rank <= rival->first) return;
        closest.erase(rival);
    }
    closest.emplace(
        std::ranges::find_if(closest, [&](const auto& each) { return each.first < rank; }), rank,
        attempt);
}

void Record::add_match(Attempt attempt, Fate fate, const Rule* passing) {
    Matches& alike = matches[fate];
    if (alike.count++ == 0) alike.passing = passing;
    if (alike.earliest.size() < most_shown) alike.earliest.push_back(std::move(attempt));
}

}  // namespace hornbill::explain
