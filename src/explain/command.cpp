#include "explain/command.h"

#include <unistd.h>

#include <cstdlib>

#include "app/protocols.h"
#include "engine/pipeline.h"
#include "explain/examiner.h"
#include "explain/narrative.h"

namespace hornbill {
namespace explain {
namespace {

Style style_of_output() {
    const char* no_colour = std::getenv("NO_COLOR");
    return {isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0')};
}

// On one thread, because the examiner is for one. The result is the same with any number.
Stats rehearse(const Blueprint& blueprint, Source& capture) {
    Threading threading{Setting{}};
    threading.mode = RunMode::single;
    const Machine machine;
    Log unheard;  // advice on the layout
    Crew crew{machine, plan_layout(machine.topology(), threading), unheard};
    LogWriter logs{blueprint.outputs, LogWriter::Destination::nowhere};
    return Pipeline{blueprint, crew, capture, logs}.run();
}

std::string explanation(std::string_view sid, const Setting& config, RuleSources sources,
                        Source& capture, Log& log) {
    Catalogue catalogue{sid};
    Blueprint blueprint{config, all_protocols(), "."};
    sources.on_rule = [&](const std::string& file, const Line& line) { catalogue.add(file, line); };
    LoadedRules rules = blueprint.read_rules(config, sources, log);
    catalogue.settle(rules);
    const Listing& listing = catalogue.wanted();
    const Style style = style_of_output();
    if (listing.state != Listing::State::loaded)
        return tell_why_not_loaded(listing, *rules.context, style);

    Examiner examiner{listing, rules};
    blueprint.take_rules(std::make_shared<const Ruleset>(std::move(rules), config,
                                                         Ruleset::Options{.witness = &examiner}));
    examiner.prepare(*blueprint.ruleset());
    const Stats stats = rehearse(blueprint, capture);
    return tell(
        {catalogue, examiner.rule(), examiner.outline(), examiner.finish(), blueprint, stats},
        style);
}

}  // namespace
}  // namespace explain

void run_explain(std::string_view sid, const Setting& config, RuleSources rules, Source& capture,
                 Log& log) {
    fmt::print("{}", explain::explanation(sid, config, std::move(rules), capture, log));
}

}  // namespace hornbill
