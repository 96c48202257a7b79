// The steps from the command line to a ready engine, which the subcommands share.
#pragma once

#include "cli/options.h"
#include "config/config.h"
#include "engine/blueprint.h"
#include "engine/topology.h"

namespace hornbill {

Config load_config(const Options& options);

FileSourceOptions capture_options(const Options& options, const Setting& config);

void make_log_directory(const std::string& directory);

void load_rules(Blueprint& blueprint, const Options& options, const Topology& topology, Log& log);

}  // namespace hornbill
