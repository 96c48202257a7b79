#include "cli/run.h"

#include <filesystem>

#include "app/protocols.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/keyword_list.h"
#include "cli/messages.h"
#include "cli/stop_signals.h"
#include "config/config.h"
#include "engine/pipeline.h"
#include "engine/threading.h"
#include "rules/requirements.h"

namespace hornbill {
namespace {

// The project's suricata.yaml, so that the file and the defaults cannot differ.
constexpr std::string_view built_in_config =
#include "default_config.inc"
    ;

Config load_config(const Options& options) {
    Config config =
        options.config_file ? Config{} : Config{built_in_config, "built-in configuration"};
    if (options.config_file) config.load_file(*options.config_file);
    for (const std::string& path : options.includes) config.load_file(path);
    for (const std::string& assignment : options.assignments) config.set(assignment);
    return config;
}

void load_rules(Blueprint& blueprint, const Options& options, Log& log) {
    std::optional<RuleSources> sources;
    if (options.detection && blueprint.config["detect.enabled"].boolean(true)) {
        sources = options.rules;
        sources->data_directory =
            blueprint.config["default-data-dir"].text("/var/lib/suricata/data");
    }
    blueprint.load_rules(sources, {.threads = usable_cpus()}, log);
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

std::unique_ptr<Source> open_capture(const Options& options, const Setting& config, Log& log) {
    if (options.capture.path.empty()) throw Error{"name a capture with -r; see hornbill --help"};
    FileSourceOptions capture = options.capture;
    capture.recursive = capture.recursive || config["pcap-file.recursive"].boolean(false);
    if (!options.filter_file.empty()) {
        const std::string text = read_text_file(options.filter_file, std::size_t{1} << 20U);
        for (const Line& line : content_lines(text))
            capture.filter += fmt::format(" {}", cut(line.text, '#').before);
    }
    if (capture.filter.empty()) capture.filter = config["bpf-filter"].text();
    return open_file_source(capture, log);
}

void inspect_capture(const Options& options, const Setting& config, Log& log) {
    // As with Suricata, the logs of a capture go to the working directory unless -l says otherwise.
    const std::string directory = options.log_directory.value_or(".");
    Blueprint blueprint{config, all_protocols(), directory};
    const Threading threading = read_threading(config, options.threads);
    const bool only_test = options.command == Options::Command::test_config;
    const std::unique_ptr<Source> source = only_test ? nullptr : open_capture(options, config, log);
    if (std::error_code error;
        !only_test && (std::filesystem::create_directories(directory, error), error))
        throw Error{"cannot make the log directory {}: {}", directory, error.message()};
    configure_logging(log, config["logging"], options.verbosity, only_test ? nullptr : &directory);
    report_unsupported(log, config, blueprint.outputs);
    load_rules(blueprint, options, log);
    if (only_test) {
        log.notice("the configuration and the rules are in order");
        return;
    }

    LogWriter logs{blueprint.outputs};
    Pipeline pipeline{blueprint, threading, *source, logs};
    const StopSignals signals{[&] { pipeline.stop(); }};
    log.info("engine started, with {} workers", threading.workers);
    const Stats stats = pipeline.run();
    logs.close();
    if (blueprint.ruleset() != nullptr) blueprint.ruleset()->context().datasets.save();
    report_unseen(log, stats);
    log.notice("{} packets, {} flows, {} alerts", stats["decoder.pkts"], stats["flow.total"],
               stats["detect.alert"]);
}

}  // namespace

void run(const Options& options, Log& log) {
    switch (options.command) {
        case Options::Command::help: fmt::print("{}", usage()); break;
        case Options::Command::version:
            fmt::print("This is Suricata version {} compatible: hornbill {}\n", suricata_version,
                       PACKAGE_VERSION);
            break;
        case Options::Command::list_keywords:
            fmt::print("{}", list_keywords(Vocabulary{ProtocolList{all_protocols(), {}}},
                                           options.list_format));
            break;
        default: inspect_capture(options, load_config(options).root(), log);
    }
}

}  // namespace hornbill
