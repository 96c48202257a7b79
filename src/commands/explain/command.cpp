#include "commands/explain/command.h"

#include <unistd.h>

#include <cstdlib>

#include "app/protocols.h"
#include "commands/explain/examiner.h"
#include "commands/explain/narrative.h"
#include "engine/pipeline.h"

namespace hornbill {
namespace explain {
namespace {

Style style_of_output() {
    const char* no_colour = std::getenv("NO_COLOR");
    return {isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0')};
}

// On one thread, because the examiner is for one. The result is the same with any number.
Stats rehearse(const Settings& settings, Source& capture) {
    Threading threading{Setting{}};
    threading.mode = RunMode::single;
    const Machine machine;
    Messages unheard;  // advice on the layout
    ThreadGroup thread_group{machine, plan_layout(machine.topology(), threading), unheard};
    LogWriter logs{settings.outputs, LogWriter::Destination::nowhere};
    return Pipeline{settings, thread_group, capture, logs}.run();
}

std::string explanation(std::string_view sid, const Setting& config, RuleSources sources,
                        Source& capture, Messages& messages) {
    Catalogue catalogue{sid};
    Settings settings{config, all_protocols(), "."};
    sources.on_rule = [&](const std::string& file, const Line& line) { catalogue.add(file, line); };
    LoadedRules rules = settings.read_rules(config, sources, messages);
    catalogue.settle(rules);
    const Listing& listing = catalogue.wanted();
    const Style style = style_of_output();
    if (listing.state != Listing::State::loaded)
        return tell_why_not_loaded(listing, *rules.context, style);

    Examiner examiner{listing, rules};
    settings.take_rules(
        std::make_shared<const Ruleset>(std::move(rules), Ruleset::Options{.observer = &examiner}));
    examiner.prepare(*settings.ruleset());
    const Stats stats = rehearse(settings, capture);
    return tell(
        {catalogue, examiner.rule(), examiner.outline(), examiner.finish(), settings, stats},
        style);
}

}  // namespace
}  // namespace explain

void run_explain(std::string_view sid, const Setting& config, RuleSources rules, Source& capture,
                 Messages& messages) {
    fmt::print("{}", explain::explanation(sid, config, std::move(rules), capture, messages));
}

}  // namespace hornbill
