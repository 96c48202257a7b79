// A subcommand is a folder here that defines a `Command`, and a row in table.cpp.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/messages.h"
#include "commands/options.h"
#include "config/config.h"

namespace hornbill {

struct Invocation {
    const Options& options;
    Messages& messages;
    // Throws an Error for a faulty one.
    std::function<Config()> load_config;
    // For a command that has command lines of its own to read.
    Options (*parse_options)(std::span<char*>) = nullptr;
    Config (*config_for)(const Options&, Messages&) = nullptr;
};

struct Flag {
    char letter;  // or NUL
    const char* name;
    std::string_view value;  // its placeholder, in brackets if it is optional
    std::string_view help;
    // Without it, the value is kept for `Options::own`.
    void (*apply)(Options&, std::string_view) = nullptr;
};

struct Command {
    std::string_view name, synopsis, help;
    // Throws an Error if it fails.
    void (*run)(const Invocation&);
    std::size_t most_operands = SIZE_MAX;  // further words are captures or a filter
    std::span<const Flag> own_flags{};
    bool takes_common_flags = true;
    std::string_view details{};    // for the help of one that does not
    bool passes_words_on = false;  // those after `--`
};

std::span<const Command* const> all_commands();

}  // namespace hornbill
