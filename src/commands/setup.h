// The steps from the command line to an engine's parts, which runs and subcommands share.
#pragma once

#include "commands/options.h"
#include "engine/rule_keeper.h"
#include "threads/threading.h"

namespace hornbill {

// The BPF filter of the command line.
std::string read_filter(const Options& options);
// The settings and options that apply to every capture file.
FileSourceOptions capture_options(const Options& options, const Setting& config);
// The same for the captures of -r, to be read once and kept. Throws an Error if there are none.
FileSourceOptions capture_to_study(const Options& options, const Setting& config);
void require_capture(const Options& options);

// None unless the command line asks for live capture.
std::optional<LiveSettings> live_settings_of(const Options& options, const Setting& config);
// What `plan_layout` needs to know of a run. `workers` is the number from the command line.
Threading threading_of(const Setting& config, std::optional<std::size_t> workers,
                       const std::optional<LiveSettings>& live);

RuleRequest rule_request(const Options& options, const Topology& topology);
// As `prepare_rules`; and if there are none, it says where to get some.
std::shared_ptr<const Ruleset> first_rules(const Settings& settings, const Setting& config,
                                           const RuleRequest& request, Messages& messages);

}  // namespace hornbill
