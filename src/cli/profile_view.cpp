#include "cli/profile_view.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/words.h"

namespace hornbill {

std::string describe_profile(const RuleProfile& profile, const Ruleset& rules, std::size_t rows) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    RuleCost total;
    std::vector<RuleId> tried;
    for (RuleId id = 0; id < profile.size(); ++id) {
        total += profile[id];
        if (profile[id].tries > 0) tried.push_back(id);
    }
    std::string text = fmt::format("{} of {} rules were tried, {} times in {:.1f} ms\n",
                                   with_commas(tried.size()), with_commas(rules.loaded().loaded),
                                   with_commas(total.tries), Milliseconds{total.time}.count());
    if (tried.empty()) return text;

    std::ranges::stable_sort(tried, std::greater{}, [&](RuleId id) { return profile[id].time; });
    tried.resize(std::min(rows, tried.size()));
    text += fmt::format("{:>10} {:>12} {:>9} {:>9} {:>6}  {}\n", "sid", "tries", "matches", "ms",
                        "share", "message");
    for (const RuleId id : tried) {
        const RuleCost& cost = profile[id];
        const RuleLabel& label = rules[id].rule->label;
        text += fmt::format(
            "{:>10} {:>12} {:>9} {:>9.2f} {:>5.1f}%  {}\n",
            label.gid == 1 ? std::to_string(label.sid) : fmt::format("{}:{}", label.gid, label.sid),
            with_commas(cost.tries), with_commas(cost.matches), Milliseconds{cost.time}.count(),
            100 * Milliseconds{cost.time} / std::max(total.time, std::chrono::nanoseconds{1}),
            printable(label.message));
    }
    return text;
}

}  // namespace hornbill
