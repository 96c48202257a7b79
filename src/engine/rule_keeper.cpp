#include "engine/rule_keeper.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/failure.h"
#include "base/heap.h"
#include "base/wall_clock.h"
#include "engine/rule_advice.h"

namespace hornbill {
namespace {

// A ruleset refers to the configuration that it was read with.
struct Reloaded {
    explicit Reloaded(const std::function<Config()>& load) : config{load()} {}

    Config config;
    std::optional<Ruleset> ruleset;
};

bool faults_are_fatal(const RuleRequest& request, const LoadedRules& rules) {
    return request.faults_are_fatal || rules.context->settings.faults_are_fatal;
}

std::string count_rules(const LoadedRules& rules) {
    return fmt::format("{} rules loaded, {} refused, {} skipped", rules.loaded, rules.failed,
                       rules.skipped);
}

}  // namespace

LoadedRules read_rules(const Settings& settings, const Setting& config, RuleSources sources,
                       Messages& messages) {
    sources.keeps_text = settings.outputs.alerts_quote_rules;
    sources.run = settings.rule_facts();
    return load_rules(config, sources, settings.protocols, messages);
}

std::shared_ptr<const Ruleset> prepare_rules(const Settings& settings, const Setting& config,
                                             const RuleRequest& request, Messages& messages) {
    std::shared_ptr<const Ruleset> ruleset;
    if (settings.detection.enabled) {
        LoadedRules rules = read_rules(settings, config, request.sources, messages);
        messages.notice("{}", count_rules(rules));
        if (faults_are_fatal(request, rules)) {
            if (rules.failed + rules.other_faults > 0)
                throw Error{"not every rule and rule file could be loaded"};
            if (rules.context->datasets.have_bad_lines())
                throw Error{"not every line of the datasets could be loaded"};
        }
        ruleset = std::make_shared<const Ruleset>(std::move(rules),
                                                  Ruleset::Options{.threads = request.threads});
    }
    advise_on_rules(settings, config, ruleset.get(), messages);
    return ruleset;
}

RuleKeeper::RuleKeeper(const Settings& settings, std::shared_ptr<const Ruleset> first,
                       RuleRequest request, std::function<Config()> load_config, Messages& messages)
    : settings_{settings},
      request_{std::move(request)},
      load_config_{std::move(load_config)},
      messages_{messages},
      edition_{std::move(first), wall_clock()} {
    request_.threads = std::max<std::size_t>(request_.threads / 2, 1);  // the rest keep inspecting
    keep_giving_back_free_memory();
}

RuleKeeper::Edition RuleKeeper::current() const {
    const std::scoped_lock lock{edition_mutex_};
    return edition_;
}

void RuleKeeper::between_reloads(const std::function<void(const Ruleset&)>& use) {
    const std::scoped_lock lock{reload_mutex_};
    const std::shared_ptr<const Ruleset> rules = current().ruleset;
    if (!rules) throw Error{"detection is disabled"};
    use(*rules);
}

void RuleKeeper::reload(const Handover& handover) {
    const std::scoped_lock lock{reload_mutex_};
    try {
        replace_rules(handover);
    } catch (const std::exception& failure) {
        keep_giving_back_free_memory();
        messages_.error("the reload has failed, and the old rules stay: {}", reason_of(failure));
        throw Error{"the old rules stay: {}", reason_of(failure)};
    }
    keep_giving_back_free_memory();
    messages_.notice("rule reload complete: {}", count_rules(current().ruleset->loaded()));
}

void RuleKeeper::replace_rules(const Handover& handover) {
    const std::shared_ptr<const Ruleset> old = current().ruleset;
    if (!old) throw Error{"detection is disabled"};
    const std::shared_ptr<const Ruleset> fresh = compile(*old);
    handover(fresh);
    const std::scoped_lock lock{edition_mutex_};
    edition_ = {fresh, wall_clock()};
}

std::shared_ptr<const Ruleset> RuleKeeper::compile(const Ruleset& old) const {
    const auto reloaded = std::make_shared<Reloaded>(load_config_);
    RuleSources sources = request_.sources;
    sources.predecessor = &old.context();
    LoadedRules rules = read_rules(settings_, reloaded->config.root(), sources, messages_);
    if (rules.other_faults > old.loaded().other_faults ||
        (faults_are_fatal(request_, rules) && rules.failed > 0))
        throw Error{"not every rule and rule file could be loaded"};
    if (rules.loaded == rules.built_in && old.loaded().loaded > old.loaded().built_in)
        throw Error{"no rule could be loaded"};
    return {reloaded, &reloaded->ruleset.emplace(std::move(rules),
                                                 Ruleset::Options{.threads = request_.threads})};
}

}  // namespace hornbill
