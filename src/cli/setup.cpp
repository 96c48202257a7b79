#include "cli/setup.h"

#include <filesystem>

#include "app/protocols.h"
#include "cli/logging.h"
#include "engine/analysis/reports.h"
#include "engine/built_in_config.h"
#include "engine/schema.h"
#include "service/process.h"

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

}  // namespace

Schema program_schema() {
    Schema schema = engine_schema(all_protocols());
    schema.add(service_rows);
    schema.add(logging_rows);
    schema.add(analysis_rows);
    return schema;
}

Config read_config(const Options& options) {
    Config config = options.config_file ? Config{} : built_in_config();
    if (options.config_file) config.load_file(*options.config_file);
    for (const std::string& path : options.includes) config.load_file(path);
    for (const std::string& assignment : options.assignments) config.set(assignment);
    if (!options.config_file && !options.capture.path.empty()) forget_absent_rule_file(config);
    config.respell();
    return config;
}

Config load_config(const Options& options, Messages& messages) {
    Config config = read_config(options);
    for (const std::string& warning : program_schema().check(config.root()))
        messages.warning("{}", warning);
    return config;
}

}  // namespace hornbill
