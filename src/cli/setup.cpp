#include "cli/setup.h"

#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace hornbill {
namespace {

// The project's suricata.yaml, so that the file and the defaults cannot differ.
constexpr std::string_view built_in_config =
#include "default_config.inc"
    ;

}  // namespace

Config load_config(const Options& options) {
    Config config =
        options.config_file ? Config{} : Config{built_in_config, "built-in configuration"};
    if (options.config_file) config.load_file(*options.config_file);
    for (const std::string& path : options.includes) config.load_file(path);
    for (const std::string& assignment : options.assignments) config.set(assignment);
    return config;
}

FileSourceOptions capture_options(const Options& options, const Setting& config) {
    if (options.capture.path.empty()) throw Error{"name a capture with -r; see hornbill --help"};
    FileSourceOptions capture = options.capture;
    capture.recursive = capture.recursive || config["pcap-file.recursive"].boolean(false);
    if (!options.filter_file.empty()) {
        const std::string text = read_text_file(options.filter_file, std::size_t{1} << 20U);
        for (const Line& line : content_lines(text))
            capture.filter += fmt::format(" {}", cut(line.text, '#').before);
    }
    if (capture.filter.empty()) capture.filter = config["bpf-filter"].text();
    return capture;
}

void make_log_directory(const std::string& directory) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) throw Error{"cannot make the log directory {}: {}", directory, error.message()};
}

void load_rules(Blueprint& blueprint, const Options& options, const Topology& topology, Log& log) {
    std::optional<RuleSources> sources;
    if (options.detection && blueprint.config["detect.enabled"].boolean(true)) {
        sources = options.rules;
        sources->data_directory =
            blueprint.config["default-data-dir"].text("/var/lib/suricata/data");
    }
    blueprint.load_rules(sources, {.threads = topology.capacity()}, log);
    if (blueprint.ruleset() == nullptr) return;
    const LoadedRules& rules = blueprint.ruleset()->loaded();
    log.notice("{} rules loaded, {} refused, {} skipped", rules.loaded, rules.failed,
               rules.skipped);
    const bool strict = options.errors_are_fatal ||
                        options.command == Options::Command::test_config ||
                        blueprint.config["engine.init-failure-fatal"].boolean(false);
    if (strict && rules.failed + rules.other_faults > 0)
        throw Error{"not every rule and rule file could be loaded"};
    if (rules.loaded == 0)
        log.warning("no rules are loaded, so there will be no alerts; name a file of them with -S");
}

}  // namespace hornbill
