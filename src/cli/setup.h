// The steps from the command line to a ready engine, which the subcommands share.
#pragma once

#include "cli/options.h"
#include "config/config.h"
#include "threads/topology.h"
#include "worker/settings.h"

namespace hornbill {

Config load_config(const Options& options);
// Warns of each --set that looks like a mistake.
void check_assignments(const Options& options, const Setting& config, Messages& messages);

// The BPF filter of the command line.
std::string read_filter(const Options& options);
FileSourceOptions capture_options(const Options& options, const Setting& config);

// Also makes the settings that follow from the way of capturing: in `config`, and in `options` for
// when a reload reads the configuration again.
LiveSettings configure_live_capture(Options& options, Config& config);

void make_log_directory(const std::string& directory);
// Where the logs go when no capture is named.
std::string service_log_directory(const Options& options, const Setting& config);

RuleSources rule_sources(const Options& options, const Setting& config);
bool faults_are_fatal(const Options& options, const Setting& config);
void load_rules(Settings& settings, const Options& options, const Topology& topology,
                Messages& messages);
void save_datasets(const Settings& settings);

}  // namespace hornbill
