#include "engine/blueprint.h"

namespace hornbill {

Blueprint::Blueprint(const Setting& root, Protocols all_protocols, const std::string& log_directory)
    : config{root},
      protocols{all_protocols, config["app-layer.protocols"]},
      variables_{config["vars"]},
      decoder{config["decoder"], variables_},
      flows{config},
      streams{config},
      detection{config},
      outputs{config, protocols, log_directory} {}

void Blueprint::load_rules(const std::optional<RuleSources>& sources,
                           const Ruleset::Options& options, Log& log) {
    Demand demand;
    if (sources) {
        ruleset_ = std::make_unique<const Ruleset>(
            hornbill::load_rules(config, *sources, protocols, log), config, options);
        demand = ruleset_->context().demand;
    }
    demand.alerts_show_bodies = outputs.alerts_show_bodies;
    demand.inline_inspection = streams.inline_inspection;
    recogniser_ = std::make_unique<const Recogniser>(protocols, demand, variables_);
}

}  // namespace hornbill
