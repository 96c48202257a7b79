#include "cli/logging.h"

#include <fmt/format.h>
#include <syslog.h>

#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/wall_clock.h"
#include "cli/message_forms.h"
#include "output/sinks/log_mending.h"
#include "output/sinks/syslog_sink.h"

namespace hornbill {
namespace {

struct LoggingSettings {
    Severity level;
};

// One item of `logging.outputs`.
struct MessageOutput {
    bool enabled;
    std::optional<Severity> level;
    std::string file_name, type;
    int facility;
};

constexpr auto severity_words = std::to_array<Spelling<Severity>>({
    {"none", Severity::error},
    {"emergency", Severity::error},
    {"alert", Severity::error},
    {"critical", Severity::error},
    {"error", Severity::error},
    {"warning", Severity::warning},
    {"notice", Severity::notice},
    {"info", Severity::info},
    {"perf", Severity::info},
    {"config", Severity::info},
    {"debug", Severity::debug},
});

constexpr auto message_output_table = table_of<MessageOutput>({
    {"enabled", as::flag<&MessageOutput::enabled>, "yes", "Errors reach the console in any case"},
    {"level", as::choice<&MessageOutput::level, severity_words>, "", "In place of the default"},
    {"filename", as::text<&MessageOutput::file_name>, "suricata.log", "For a file: its name"},
    {"type", as::text<&MessageOutput::type>, "regular",
     "For the console or a file: json, or plain lines"},
    {"facility", as::choice<&MessageOutput::facility, syslog_facilities>, "local0",
     "For syslog: its facility"},
    {"format", as::no_effect, "", "Messages have one format"},
});

constexpr auto logging_table = table_of<LoggingSettings>({
    {"logging.default-log-level", as::choice<&LoggingSettings::level, severity_words>, "notice",
     "The least severe messages that are shown"},
    {"logging.outputs.*.console", as::section<message_output_table>, "", "Messages on the console"},
    {"logging.outputs.*.file", as::section<message_output_table>, "", "Messages in a file"},
    {"logging.outputs.*.syslog", as::section<message_output_table>, "", "Messages in syslog"},
    {"logging.default-log-format", as::no_effect, "", "Messages have one format"},
    {"logging.default-output-filter", as::no_effect, "", "Messages are chosen by their level"},
    {"logging.stacktrace-on-signal", as::no_effect, "", "A core dump has the stack"},
    {"logging.ipv6-addr-shorten", as::unsupported("no"), "", "Addresses are written in full"},
});

Messages::Listener file_listener(const std::string& path, bool as_json) {
    const auto file = std::make_shared<OpenFile>(path, OpenFile::Mode::append);
    mend_torn_line(*file);
    return [file, spell = as_json ? as_json_lines : as_log_lines](const Remark& remark) {
        try {
            file->write(spell(remark, wall_clock()));
        } catch (const Error&) {
            return;  // a full disk, of which this may be the very warning
        }
    };
}

Messages::Listener syslog_listener(int facility) {
    const auto client = std::make_shared<SyslogClient>("hornbill");
    return Messages::line_by_line([=](Severity severity, std::string_view message) {
        constexpr std::array levels{LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO, LOG_DEBUG};
        client->post(facility | levels[static_cast<std::size_t>(severity)], message);
    });
}

std::FILE* console_for(Severity severity) {
    return severity <= Severity::warning ? stderr : stdout;
}

// A terminal that has gone away must not end a sensor, so this never throws.
void print_to_console(Severity severity, std::string_view text) {
    std::FILE* stream = console_for(severity);
    // It takes the place of the progress line.
    std::fputs(fmt::format("{}{}", Terminal{stream}.eraser(), text).c_str(), stream);
    std::fflush(stream);
}

// Dalton, which runs what it takes for Suricata, knows a fault only by `Error: `.
std::string console_label(Severity severity, bool stands_for_suricata) {
    if (console_for(severity) != stderr) return "";
    const Terminal terminal{stderr};
    const bool is_error = severity == Severity::error;
    if (is_error && stands_for_suricata && !terminal.is_there()) return "hornbill: Error: ";
    return fmt::format("hornbill: {}: ",
                       terminal.styled(is_error ? Terminal::Style::red : Terminal::Style::yellow,
                                       lowercase(name_of(severity))));
}

Messages::Listener console_listener(bool stands_for_suricata) {
    return Messages::line_by_line([=](Severity severity, std::string_view line) {
        print_to_console(severity,
                         fmt::format("{}{}\n", console_label(severity, stands_for_suricata), line));
    });
}

void print_json_to_console(const Remark& remark) {
    print_to_console(remark.severity, as_json_lines(remark, wall_clock()));
}

}  // namespace

constinit const SettingRows logging_rows = logging_table;

void log_to_console(Messages& messages, const Options& options) {
    messages.replace_listeners({{options.quiet ? Severity::warning : Severity::notice,
                                 console_listener(options.command == nullptr)}});
}

void configure_logging(Messages& messages, const Setting& config, const Options& options,
                       const std::string* directory) {
    const Severity usual = logging_table.read(config).level;
    const auto level_of = [&](const MessageOutput& output) {
        if (!output.enabled) return Severity::error;  // errors are never hidden
        return std::max(output.level.value_or(usual),
                        options.verbosity > 0 ? Severity::info : Severity::error);
    };
    const MessageOutput unlisted = message_output_table.read({});
    Messages::Listeners listeners{{level_of(unlisted), console_listener(true)}};
    const auto add_file = [&](const MessageOutput& output) {
        const std::string path = std::filesystem::path{*directory} / output.file_name;
        try {
            listeners.emplace_back(level_of(output), file_listener(path, output.type == "json"));
        } catch (const Error& error) {
            messages.warning("{}; messages go only to the console", error.what());
        }
    };
    const Setting outputs = config["logging.outputs"];
    for (const auto& [name, section] : outputs.named_items()) {
        const MessageOutput output = message_output_table.read(section);
        if (name == "console") listeners.front().first = level_of(output);
        if (name == "console" && output.type == "json")
            listeners.front().second = print_json_to_console;
        if (!output.enabled || directory == nullptr) continue;
        if (name == "file") add_file(output);
        if (name == "syslog")
            listeners.emplace_back(level_of(output), syslog_listener(output.facility));
    }
    if (options.quiet)
        listeners.front().first = std::min(listeners.front().first, Severity::warning);
    // A daemon has no console.
    if (options.daemon && directory != nullptr && !outputs.present()) add_file(unlisted);
    messages.replace_listeners(std::move(listeners));
}

std::vector<std::string> message_file_names(const Setting& config) {
    std::vector<std::string> names;
    for (const auto& [name, section] : config["logging.outputs"].named_items())
        if (const auto output = message_output_table.read(section);
            name == "file" && output.enabled)
            names.push_back(output.file_name);
    return names;
}

void report_layout(Messages& messages, const Layout& layout, const Threading& threading) {
    for (const std::string& warning : layout.warnings) messages.warning("{}", warning);
    for (const std::string& note : layout.notes) {
        if (threading.pin) {
            messages.notice("{}", note);
        } else {
            messages.info("{}", note);
        }
    }
    for (const std::string& advice : layout.advice) messages.info("{}", advice);
}

}  // namespace hornbill
