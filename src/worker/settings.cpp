#include "worker/settings.h"

namespace hornbill {

Settings::Settings(const Setting& root, Protocols all_protocols, const std::string& log_directory)
    : config{root},
      protocols{all_protocols, config["app-layer.protocols"]},
      variables_{config["vars"]},
      decoder{config["decoder"], variables_},
      flows{config},
      streams{config},
      outputs{config, protocols, log_directory},
      detection{config, !outputs.logs_some_packets()} {}

void Settings::load_rules(const std::optional<RuleSources>& sources,
                          const Ruleset::Options& options, Messages& messages) {
    take_rules(sources ? std::make_shared<const Ruleset>(read_rules(config, *sources, messages),
                                                         config, options)
                       : nullptr);
}

LoadedRules Settings::read_rules(const Setting& root, RuleSources sources,
                                 Messages& messages) const {
    sources.keeps_text = outputs.alerts_quote_rules;
    return hornbill::load_rules(root, sources, protocols, messages);
}

void Settings::take_rules(std::shared_ptr<const Ruleset> rules) {
    prepare_for(rules.get());
    ruleset_ = std::move(rules);
}

void Settings::prepare_for(const Ruleset* rules) {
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
