#include "engine/rule_keeper.h"

#include "base/error.h"
#include "base/heap.h"
#include "base/wall_clock.h"
#include "cli/ending.h"
#include "cli/setup.h"

namespace hornbill {
namespace {

// A ruleset refers to the configuration that it was read with.
struct Reloaded {
    explicit Reloaded(const Options& options) : config{load_config(options)} {}

    Config config;
    std::optional<Ruleset> ruleset;
};

}  // namespace

RuleKeeper::RuleKeeper(Settings& settings, const Options& options, const Topology& topology,
                       Messages& messages, Handover handover)
    : settings_{settings},
      options_{options},
      threads_{std::max<std::size_t>(topology.capacity() / 2, 1)},  // the rest keep inspecting
      messages_{messages},
      handover_{std::move(handover)},
      edition_{settings.shared_ruleset(), wall_clock()} {
    keep_giving_back_free_memory();
}

RuleKeeper::Edition RuleKeeper::current() const {
    const std::scoped_lock lock{edition_mutex_};
    return edition_;
}

void RuleKeeper::reload() {
    const std::scoped_lock lock{reload_mutex_};
    try {
        replace_rules();
    } catch (const std::exception& failure) {
        keep_giving_back_free_memory();
        messages_.error("the reload has failed, and the old rules stay: {}", reason_of(failure));
        throw Error{"the old rules stay: {}", reason_of(failure)};
    }
    keep_giving_back_free_memory();
    const LoadedRules& rules = settings_.ruleset()->loaded();
    messages_.notice("rule reload complete: {} rules loaded, {} refused, {} skipped", rules.loaded,
                     rules.failed, rules.skipped);
}

void RuleKeeper::replace_rules() {
    const std::shared_ptr<const Ruleset> old = current().ruleset;
    if (!old) throw Error{"detection is disabled"};
    const std::shared_ptr<const Ruleset> fresh = compile(*old);
    settings_.prepare_for(fresh.get());
    handover_(RuleIdMap{*old, *fresh});
    settings_.take_rules(fresh);
    const std::scoped_lock lock{edition_mutex_};
    edition_ = {fresh, wall_clock()};
}

std::shared_ptr<const Ruleset> RuleKeeper::compile(const Ruleset& old) const {
    const auto reloaded = std::make_shared<Reloaded>(options_);
    const Setting config = reloaded->config.root();
    RuleSources sources = rule_sources(options_, config);
    sources.predecessor = &old.context();
    LoadedRules rules = settings_.read_rules(config, sources, messages_);
    if (rules.other_faults > old.loaded().other_faults ||
        (faults_are_fatal(options_, config) && rules.failed > 0))
        throw Error{"not every rule and rule file could be loaded"};
    if (rules.loaded == 0 && old.loaded().loaded > 0) throw Error{"no rule could be loaded"};
    return {reloaded,
            &reloaded->ruleset.emplace(std::move(rules), Ruleset::Options{.threads = threads_})};
}

}  // namespace hornbill
