#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/file/file_source.h"
#include "capture/live/live_settings.h"
#include "rules/loader.h"

namespace hornbill {

struct Options {
    enum class Command : std::uint8_t {
        run,
        test_config,
        layout,
        tune,
        ctl,
        report,
        explain,
        help,
        version,
        build_info,
        dump_config,
        list_keywords,
        list_protocols,
        list_hooks,
        list_frames,
        list_runmodes
    };

    Command command = Command::run;
    std::string list_format;
    std::optional<std::string> config_file;
    std::vector<std::string> includes;
    std::vector<std::string> assignments;  // of --set, and of the flags that stand for one
    FileSourceOptions capture;
    std::optional<LiveRequest> live;
    std::vector<std::string> words;  // after the options: a BPF filter, or a subcommand's own
    std::string filter_file;
    std::optional<std::string> pid_file;
    std::string reject_device;
    std::optional<std::string> log_directory;
    RuleSources rules;
    std::optional<std::size_t> threads;
    std::string interface;
    std::chrono::seconds budget{60};
    bool as_json = false;
    int verbosity = 0;
    bool quiet = false;
    bool errors_are_fatal = false;
    bool detection = true;
    bool daemon = false;
    bool profiles_rules = false;
    bool names_socket = false;       // --unix-socket
    bool chooses_checksums = false;  // -k all
};

// Throws an Error for an unknown option or a faulty value.
Options parse_options(std::span<char*> arguments);

std::string usage();

}  // namespace hornbill
