#include "detect/crowds.h"

#include <unordered_map>

#include "base/parallel.h"
#include "detect/literal_choice.h"

namespace hornbill {

Prefilter::NameCrowd Crowds::namer() {
    return [this](std::span<const RuleId> rules) {
        const std::scoped_lock lock{mutex_};
        const auto [found, is_new] = numbers_.try_emplace(
            std::vector(rules.begin(), rules.end()), static_cast<std::uint32_t>(crowds_.size()));
        if (is_new) crowds_.push_back(std::make_unique<Crowd>(Crowd{found->first}));
        return found->second;
    };
}

// A second literal may be shared too, and make another crowd. That is a smaller one, so this ends.
void Crowds::compile(std::span<const Member> members, std::size_t threads, Vectors vectors) {
    for (std::size_t done = 0; done < crowds_.size();) {
        std::vector<Crowd*> round;
        for (; done < crowds_.size(); ++done) round.push_back(crowds_[done].get());
        run_in_parallel(round.size(), threads, [&](std::size_t job) {
            Crowd& crowd = *round[job];
            sort_out(crowd, members);
            crowd.by_literal.compile(true, vectors, namer());
            crowd.by_fields.compile();
        });
    }
    numbers_.clear();
}

void Crowds::sort_out(Crowd& crowd, std::span<const Member> members) {
    const std::span<const RuleId> rules = std::exchange(crowd.rules, {});
    std::unordered_map<Bytes, std::size_t> uses;
    for (const RuleId id : rules)
        if (const Steps* steps = members[id].steps)
            for (const Step& step : *steps)
                if (const auto* content = std::get_if<Content>(&step)) ++uses[content->pattern];
    const auto tells_apart = [&](const Literal& each) {
        return uses[each.text] * 2 <= rules.size();
    };
    for (const RuleId id : rules) {
        const auto& [rule, steps] = members[id];
        if (const auto literal = steps != nullptr
                                     ? choose_literal(*steps, Literal::anywhere, tells_apart)
                                     : std::nullopt) {
            crowd.by_literal.add(*literal, id);
        } else {
            crowd.by_fields.add(*rule, id);
        }
    }
}

}  // namespace hornbill
