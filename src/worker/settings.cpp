#include "worker/settings.h"

namespace hornbill {
namespace {

constexpr auto engine_table = table_of<EngineSettings>({
    {"default-log-dir", as::text<&EngineSettings::log_directory>, "/var/log/suricata",
     "Where the logs go without -l and -r"},
    {"simulate-ips", as::flag<&EngineSettings::simulates_ips>, "no",
     "Give packets verdicts, as an inline sensor would"},
    {"app-layer.memcap", as::size<&EngineSettings::parser_memcap>, "",
     "The memory for all parsers; usually a quarter of the machine's"},
    {"summary", as::flag_or_auto<&EngineSettings::summary>, "auto",
     "Sum up a capture at its end; auto does so on a terminal"},
    {"suricata-version", as::no_effect, "", "Every file is read as one for Suricata 8"},
    {"default-packet-size", as::no_effect, "", "A packet takes the room that it needs"},
    {"host-mode", as::no_effect, "", "--reject-dev says which way rejections leave"},
});

}  // namespace

constinit const SettingRows engine_rows = engine_table;

EngineSettings::EngineSettings(const Setting& config) { engine_table.fill(*this, config); }

Settings::Settings(const Setting& config, Protocols all_protocols, const RunFacts& facts)
    : engine{config},
      is_inline{facts.is_inline || engine.simulates_ips},
      protocols{all_protocols, config["app-layer.protocols"]},
      variables_{config["vars"]},
      decoder{config["decoder"], variables_},
      flows{config, is_inline},
      defrag{read_defrag_settings(
          config, is_inline && flows.policies[index_of(Exception::defrag_memcap)] != Policy::ignore,
          facts.on_fragment)},
      streams{config, is_inline, facts.checksums},
      outputs{config,
              protocols,
              {facts.log_directory, is_inline, facts.tallies_alerts, streams.depth, facts.on_alert,
               facts.only_output}},
      detection{config,
                {.ips = is_inline,
                 .inline_inspection = streams.inline_inspection,
                 .defers_thresholds = !outputs.logs_some_packets() && !outputs.groups_alerts &&
                                      outputs.scripts.empty(),
                 .profiles_rules = facts.profiles_rules}} {}

RuleFacts Settings::rule_facts() const {
    return {.ips = is_inline,
            .checksums_matter = streams.checksums_matter,
            .has_file_store = outputs.file_store.has_value(),
            .tracks_rates = flows.rates.bytes != 0,
            .magic_database = outputs.magic_database,
            .log_directory = outputs.directory};
}

}  // namespace hornbill
