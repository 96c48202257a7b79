#include "cli/setup.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/key_check.h"
#include "cli/rule_advice.h"

namespace hornbill {
namespace {

// The project's suricata.yaml, so that the file and the defaults cannot differ.
constexpr std::string_view built_in_config =
#include "default_config.inc"
    ;

// Whoever has no configuration need not have run suricata-update either.
void forget_absent_rule_file(Config& config) {
    const std::vector<std::string> names = config["rule-files"].texts();
    const std::filesystem::path directory{config["default-rule-path"].text()};
    if (std::error_code unknown; names == std::vector<std::string>{"suricata.rules"} &&
                                 !exists(directory / names.front(), unknown) && !unknown)
        config.set("rule-files=");
}

}  // namespace

Config load_config(const Options& options) {
    Config config =
        options.config_file ? Config{} : Config{built_in_config, "built-in configuration"};
    if (options.config_file) config.load_file(*options.config_file);
    for (const std::string& path : options.includes) config.load_file(path);
    for (const std::string& assignment : options.assignments) config.set(assignment);
    if (!options.config_file && !options.capture.path.empty()) forget_absent_rule_file(config);
    return config;
}

void check_assignments(const Options& options, const Setting& config, Messages& messages) {
    if (options.assignments.empty()) return;
    const Config built_in{built_in_config};
    for (const std::string& assignment : options.assignments)
        check_key(trim(cut(assignment, '=').before), config, built_in.root(), messages);
}

std::string read_filter(const Options& options) {
    std::string filter = fmt::format("{}", fmt::join(options.words, " "));
    if (options.filter_file.empty()) return filter;
    const std::string text = read_text_file(options.filter_file, std::size_t{1} << 20U);
    for (const Line& line : content_lines(text))
        filter += fmt::format(" {}", cut(line.text, '#').before);
    return filter;
}

FileSourceOptions capture_options(const Options& options, const Setting& config) {
    if (options.capture.path.empty())
        throw Error{"name a capture with -r, or an interface with -i; see hornbill --help"};
    const Setting section = config["pcap-file"];
    FileSourceOptions capture = options.capture;
    capture.recursive = capture.recursive || section["recursive"].boolean(false);
    capture.filter = read_filter(options);
    if (capture.filter.empty()) capture.filter = config["bpf-filter"].text();
    // `tune` reads the capture many times.
    const bool is_run = options.command == Options::Command::run;
    capture.continuous = is_run && (capture.continuous || section["continuous"].boolean(false));
    capture.delete_when_done =
        is_run && (capture.delete_when_done || section["delete-when-done"].boolean(false));
    if (section["delay"].has_value()) capture.delay = Seconds{section["delay"].integer(0)};
    if (section["poll-interval"].has_value())
        capture.poll_interval = Seconds{section["poll-interval"].integer(0)};
    return capture;
}

LiveSettings configure_live_capture(Options& options, Config& config) {
    options.live->filter = read_filter(options);
    LiveSettings capture{config.root(), *options.live};
    const auto pass_on = [&](std::string assignment) {
        config.set(assignment);
        options.assignments.push_back(std::move(assignment));
    };
    // The engine's parts know these two by the settings that apply to a file.
    if (capture.is_inline()) pass_on("simulate-ips=yes");
    if (const auto verifies = capture.verifies_checksums; !options.chooses_checksums)
        pass_on("pcap-file.checksum-checks=" + (verifies ? fmt::to_string(*verifies) : "auto"));
    return capture;
}

std::string service_log_directory(const Options& options, const Setting& config) {
    return options.log_directory.value_or(config["default-log-dir"].text("/var/log/suricata"));
}

void make_log_directory(const std::string& directory) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) throw Error{"cannot make the log directory {}: {}", directory, error.message()};
}

RuleSources rule_sources(const Options& options, const Setting& config) {
    RuleSources sources = options.rules;
    sources.data_directory = config["default-data-dir"].text("/var/lib/suricata/data");
    return sources;
}

bool faults_are_fatal(const Options& options, const Setting& config) {
    return options.errors_are_fatal || options.command == Options::Command::test_config ||
           config["engine.init-failure-fatal"].boolean(false);
}

void save_datasets(const Settings& settings) {
    if (settings.ruleset() != nullptr) settings.ruleset()->context().datasets.save();
}

void load_rules(Settings& settings, const Options& options, const Topology& topology,
                Messages& messages) {
    check_assignments(options, settings.config, messages);
    std::optional<RuleSources> sources;
    if (options.detection && settings.config["detect.enabled"].boolean(true))
        sources = rule_sources(options, settings.config);
    settings.load_rules(sources, {.threads = topology.capacity()}, messages);
    if (settings.ruleset() != nullptr) {
        const LoadedRules& rules = settings.ruleset()->loaded();
        messages.notice("{} rules loaded, {} refused, {} skipped", rules.loaded, rules.failed,
                        rules.skipped);
        if (faults_are_fatal(options, settings.config)) {
            if (rules.failed + rules.other_faults > 0)
                throw Error{"not every rule and rule file could be loaded"};
            if (rules.context->datasets.have_bad_lines())
                throw Error{"not every line of the datasets could be loaded"};
        }
    }
    advise_on_rules(settings, messages);
}

}  // namespace hornbill
