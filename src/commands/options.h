#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capture/file/file_source.h"
#include "capture/live/live_settings.h"
#include "rules/loader.h"

namespace hornbill {

struct Command;
struct Invocation;

// What the command line says.
struct Options {
    // Empty if it was not given.
    std::optional<std::string> own(std::string_view flag) const {
        const auto found = own_flags.find(flag);
        return found == own_flags.end() ? std::nullopt : std::optional{found->second};
    }

    void (*action)(const Invocation&) = nullptr;
    const Command* command = nullptr;
    std::map<std::string_view, std::string> own_flags;  // of that subcommand, by name
    std::vector<std::string> operands;                  // likewise
    std::vector<std::string> words;                     // after those: a BPF filter
    std::vector<std::string> passed_on;  // after `--`, by a subcommand to another program
    std::vector<std::string> arguments;  // as they were given, without those

    std::vector<std::string> flags;  // all that were given, as `-k` or `--set`

    std::string list_format;
    std::optional<std::string> config_file;
    std::vector<std::string> includes;
    std::vector<std::string> assignments;  // of --set, and of the flags that stand for one
    FileSourceOptions capture;
    std::optional<LiveRequest> live;
    std::string filter_file;
    std::optional<std::string> pid_file;
    std::string reject_device;
    std::optional<std::string> log_directory;
    RuleSources rules;
    std::optional<std::size_t> threads;
    std::size_t profiled_rules = 0;
    std::size_t key_logs = 0;  // among the assignments
    bool projects = false;
    int verbosity = 0;
    bool quiet = false;
    bool errors_are_fatal = false;
    bool daemon = false;
    bool names_socket = false;       // --unix-socket
    bool chooses_checksums = false;  // -k all
};

}  // namespace hornbill
