#include "commands/explain/inquiry.h"

#include "app/protocols.h"
#include "commands/explain/examiner.h"
#include "commands/explain/narrative.h"
#include "engine/engine.h"
#include "engine/rule_keeper.h"

namespace hornbill::explain {

Explanation inquire(std::string_view sid, const Setting& config, RuleSources sources,
                    Source& capture, Messages& messages) {
    Catalogue catalogue{sid};
    const Settings settings{config, all_protocols(), {}};
    sources.on_rule = [&](const std::string& file, const Line& line) { catalogue.add(file, line); };
    LoadedRules rules = read_rules(settings, config, sources, messages);
    catalogue.settle(rules);
    const Listing& listing = catalogue.wanted();
    if (listing.state != Listing::State::loaded)
        return tell_why_not_loaded(listing, *rules.context);

    Examiner examiner{listing, rules};
    const auto ruleset =
        std::make_shared<const Ruleset>(std::move(rules), Ruleset::Options{.observer = &examiner});
    examiner.prepare(*ruleset);
    // On one thread, because the examiner is for one. The result is the same with any number.
    const Stats stats =
        Engine{settings, {.rules = ruleset, .sources = {&capture}, .is_rehearsal = true}, messages}
            .run();
    return tell({catalogue, examiner.rule(), examiner.outline(), examiner.finish(), settings,
                 *ruleset, stats});
}

}  // namespace hornbill::explain
