#include "commands/explain/command.h"

#include "app/protocols.h"
#include "base/error.h"
#include "base/terminal.h"
#include "commands/explain/examiner.h"
#include "commands/explain/narrative.h"
#include "commands/setup.h"
#include "engine/engine.h"

namespace hornbill {
namespace explain {
namespace {

// Inspects the capture with all the rules, and tells what became of one, given as SID or GID:SID.
std::string explanation(std::string_view sid, const Setting& config, RuleSources sources,
                        Source& capture, Messages& messages) {
    Catalogue catalogue{sid};
    const Settings settings{config, all_protocols(), {}};
    sources.on_rule = [&](const std::string& file, const Line& line) { catalogue.add(file, line); };
    LoadedRules rules = read_rules(settings, config, sources, messages);
    catalogue.settle(rules);
    const Listing& listing = catalogue.wanted();
    const Style style{Terminal{stdout}.has_colour()};
    if (listing.state != Listing::State::loaded)
        return tell_why_not_loaded(listing, *rules.context, style);

    Examiner examiner{listing, rules};
    const auto ruleset =
        std::make_shared<const Ruleset>(std::move(rules), Ruleset::Options{.observer = &examiner});
    examiner.prepare(*ruleset);
    // On one thread, because the examiner is for one. The result is the same with any number.
    const Stats stats =
        Engine{settings, {.rules = ruleset, .sources = {&capture}, .is_rehearsal = true}, messages}
            .run();
    return tell({catalogue, examiner.rule(), examiner.outline(), examiner.finish(), settings,
                 *ruleset, stats},
                style);
}

void explain_rule(const Invocation& call) {
    const Options& options = call.options;
    if (options.operands.empty()) throw Error{"name a rule: hornbill explain SID -r CAPTURE"};
    const Config config = call.load_config();
    const auto capture = open_file_source(capture_to_study(options, config.root()), call.messages);
    fmt::print("{}", explanation(options.operands.front(), config.root(), options.rules, *capture,
                                 call.messages));
}

}  // namespace
}  // namespace explain

constinit const Command explain_command{
    .name = "explain",
    .synopsis = "SID -r CAPTURE [OPTIONS]",
    .help = "show how far a rule got, and why",
    .run = explain::explain_rule,
    .most_operands = 1,
};

}  // namespace hornbill
