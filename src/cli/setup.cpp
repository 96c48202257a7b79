#include "cli/setup.h"

#include <filesystem>

#include "base/text.h"
#include "cli/key_check.h"
#include "engine/built_in_config.h"

namespace hornbill {
namespace {

// Whoever has no configuration need not have run suricata-update either.
void forget_absent_rule_file(Config& config) {
    const std::vector<std::string> names = config["rule-files"].texts();
    const std::filesystem::path directory{config["default-rule-path"].text()};
    if (std::error_code unknown; names == std::vector<std::string>{"suricata.rules"} &&
                                 !exists(directory / names.front(), unknown) && !unknown)
        config.set("rule-files=");
}

// Warns of each --set that looks like a mistake.
void check_assignments(const Options& options, const Setting& config, Messages& messages) {
    if (options.assignments.empty()) return;
    const Config built_in = built_in_config();
    for (const std::string& assignment : options.assignments)
        check_key(trim(cut(assignment, '=').before), config, built_in.root(), messages);
}

}  // namespace

Config load_config(const Options& options, Messages& messages) {
    Config config = options.config_file ? Config{} : built_in_config();
    if (options.config_file) config.load_file(*options.config_file);
    for (const std::string& path : options.includes) config.load_file(path);
    for (const std::string& assignment : options.assignments) config.set(assignment);
    if (!options.config_file && !options.capture.path.empty()) forget_absent_rule_file(config);
    check_assignments(options, config.root(), messages);
    return config;
}

}  // namespace hornbill
