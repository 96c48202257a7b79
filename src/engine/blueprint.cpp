#include "engine/blueprint.h"

namespace hornbill {

Blueprint::Blueprint(const Setting& root, Protocols all_protocols, const std::string& log_directory)
    : config{root},
      protocols{all_protocols, config["app-layer.protocols"]},
      variables_{config["vars"]},
      decoder{config["decoder"], variables_},
      flows{config},
      streams{config},
      outputs{config, protocols, log_directory},
      detection{config, !outputs.logs_some_packets()} {}

void Blueprint::load_rules(const std::optional<RuleSources>& sources,
                           const Ruleset::Options& options, Log& log) {
    take_rules(sources ? std::make_shared<const Ruleset>(read_rules(config, *sources, log), config,
                                                         options)
                       : nullptr);
}

LoadedRules Blueprint::read_rules(const Setting& root, RuleSources sources, Log& log) const {
    sources.keeps_text = outputs.alerts_quote_rules;
    return hornbill::load_rules(root, sources, protocols, log);
}

void Blueprint::take_rules(std::shared_ptr<const Ruleset> rules) {
    prepare_for(rules.get());
    ruleset_ = std::move(rules);
}

void Blueprint::prepare_for(const Ruleset* rules) {
    Demand demand = rules != nullptr ? rules->context().demand : Demand{};
    outputs.add_to(demand);
    demand.inline_inspection = streams.inline_inspection;
    if (recogniser_) {
        recogniser_->serve(demand);
    } else {
        recogniser_ = std::make_unique<Recogniser>(protocols, demand, variables_);
    }
}

}  // namespace hornbill
