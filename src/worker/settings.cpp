#include "worker/settings.h"

namespace hornbill {
namespace {

constexpr auto engine_table = table_of<EngineSettings>({
    {"default-log-dir", as::text<&EngineSettings::log_directory>, "/var/log/suricata",
     "Where the logs go without -l and -r"},
    {"simulate-ips", as::flag<&EngineSettings::simulates_ips>, "no",
     "Give packets verdicts, as an inline sensor would"},
    {"max-pending-packets", as::count<&EngineSettings::most_pending_packets, 0, 1U << 28U>, "1024",
     "A quarter of the length of an NFQUEUE"},
    {"summary", as::flag_or_auto<&EngineSettings::summary>, "auto",
     "Sum up a capture at its end; auto does so on a terminal"},
    {"suricata-version", as::no_effect, "", "Every file is read as one for Suricata 8"},
    {"default-packet-size", as::no_effect, "", "A packet takes the room that it needs"},
    {"host-mode", as::no_effect, "", "--reject-dev says which way rejections leave"},
});

}  // namespace

constinit const SettingRows engine_rows = engine_table;

Settings::Settings(const Setting& root, Protocols all_protocols, const std::string& log_directory)
    : config{root},
      protocols{all_protocols, config["app-layer.protocols"]},
      variables_{config["vars"]},
      decoder{config["decoder"], variables_},
      flows{config},
      streams{config},
      outputs{config, protocols, log_directory},
      detection{config,
                {.ips = flows.ips,
                 .inline_inspection = streams.inline_inspection,
                 .defers_thresholds = !outputs.logs_some_packets(),
                 .profiles_rules = config["profile-rules"].integer(0) > 0}} {}

void Settings::load_rules(const std::optional<RuleSources>& sources,
                          const Ruleset::Options& options, Messages& messages) {
    take_rules(
        sources ? std::make_shared<const Ruleset>(read_rules(config, *sources, messages), options)
                : nullptr);
}

LoadedRules Settings::read_rules(const Setting& root, RuleSources sources,
                                 Messages& messages) const {
    sources.keeps_text = outputs.alerts_quote_rules;
    sources.run = {.ips = flows.ips,
                   .checksums_matter = root["pcap-file.checksum-checks"].boolean_or_auto(true),
                   .has_file_store = outputs.file_store.has_value(),
                   .magic_database = outputs.magic_database};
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
