#include "cli/logging.h"

#include <fmt/format.h>
#include <syslog.h>

#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/wall_clock.h"
#include "cli/terminal.h"
#include "codec/json.h"
#include "detect/counters.h"
#include "output/sinks/log_mending.h"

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

int read_message_facility(const Setting& setting) { return syslog_facility(setting, LOG_LOCAL0); }

constexpr auto message_output_table = table_of<MessageOutput>({
    {"enabled", as::flag<&MessageOutput::enabled>, "yes", "Errors reach the console in any case"},
    {"level", as::choice<&MessageOutput::level, severity_words>, "", "In place of the default"},
    {"filename", as::text<&MessageOutput::file_name>, "suricata.log", "For a file: its name"},
    {"type", as::text<&MessageOutput::type>, "regular", "For a file: json, or plain lines"},
    {"facility", as::parsed<&MessageOutput::facility, read_message_facility>("a facility"),
     "local0", "For syslog: its facility"},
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
    return [file, as_json](Severity severity, std::string_view message) {
        ByteBuffer time;
        TimeFormatter{}.append_iso(time, wall_clock());
        ByteBuffer line;
        if (as_json) {
            JsonWriter json{line};
            json.open();
            json.text("timestamp", time.view());
            json.text("log_level", name_of(severity));
            json.text("event_type", "engine");
            json.open("engine");
            json.text("message", message);
            json.close();
            json.close_line();
        } else {
            line.append(fmt::format("{} {}: {}\n", time.view(), name_of(severity), message));
        }
        try {
            file->write(line.view());
        } catch (const Error&) {
            return;  // a full disk, of which this may be the very warning
        }
    };
}

Messages::Listener syslog_listener(int facility) {
    return [facility](Severity severity, std::string_view message) {
        constexpr std::array levels{LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO, LOG_DEBUG};
        syslog(facility | levels[static_cast<std::size_t>(severity)], "%.*s",
               static_cast<int>(message.size()), message.data());
    };
}

// A terminal that has gone away must not end a sensor, so this never throws.
void print_to_console(Severity severity, std::string_view message) {
    std::FILE* stream = severity <= Severity::warning ? stderr : stdout;
    const Terminal terminal{stream};
    std::string line{terminal.eraser()};  // of the progress line
    if (stream == stderr) {
        const auto style =
            severity == Severity::error ? Terminal::Style::red : Terminal::Style::yellow;
        line += fmt::format("hornbill: {}: ", terminal.styled(style, lowercase(name_of(severity))));
    }
    std::fputs(fmt::format("{}{}\n", line, message).c_str(), stream);
    std::fflush(stream);
}

// Settings that would change results, with the values that ask for nothing.
struct UnsupportedSetting {
    std::string_view key;
    std::string_view harmless;
};

constexpr auto unsupported_settings = std::to_array<UnsupportedSetting>({
    {"flow.rate-tracking.bytes", ""},
    {"multi-detect.enabled", "no false off 0"},
    {"firewall.enabled", "no false off 0"},
    {"firewall.rule-path", ""},
    {"logging.ipv6-addr-shorten", "no false off 0"},
    {"app-layer.protocols.http.byterange.memcap", ""},
    {"app-layer.protocols.http.libhtp.default-config.swf-decompression.enabled", "no false off 0"},
    {"plugins.0", ""},
});

struct Blindness {
    std::string_view counter, what, cure;
};

constexpr auto blindnesses = std::to_array<Blindness>({
    {"capture.kernel_drops", "packets were dropped by the kernel, whose buffer was full", ""},
    {"capture.errors", "packets could not be received",
     "turn off offloads that make frames of over 64 KiB"},
    {"capture.afpacket.send_errors", "packets could not be sent on to the copy-iface",
     "see that it is up, and that its MTU is no smaller"},
    {"unseen.unsent_rejections", "rejections could not be sent",
     "they need CAP_NET_RAW at the start, and a route or --reject-dev"},
    {"unseen.lost_records", "records were not logged",
     "see to the disk or the reader that an earlier warning names"},
    {"unseen.torn_lines", "logs ended in half a line, which has been removed",
     "a kill or a crash leaves that"},
    {"flow.memcap", "flows were ended early", "raise flow.memcap"},
    {"tcp.ssn_memcap_drop", "TCP flows were ended early", "raise stream.memcap"},
    {"unseen.reassembly_memcap", "TCP flows with much data in waiting were ended early",
     "raise stream.reassembly.memcap"},
    {"unseen.app_layer_memcap", "flows with large parsers were ended early",
     "raise app-layer.memcap"},
    {"tcp.segment_memcap_drop", "TCP segments were not reassembled",
     "raise stream.reassembly.memcap"},
    {"tcp.invalid_checksum", "TCP segments had a wrong checksum and were not reassembled",
     "-k none takes them"},
    {"defrag.max_trackers_reached", "fragmented datagrams were given up",
     "raise defrag.memcap or defrag.trackers"},
    {"defrag.max_frags_reached", "fragments were given up", "raise defrag.max-frags"},
    {"unseen.no_handshake", "TCP flows had data but no handshake, and were not reassembled",
     "--set stream.midstream=true picks them up"},
    {"unseen.one_direction", "TCP flows were captured in one direction only, and not reassembled",
     "--set stream.async-oneside=true inspects that half"},
    {"unseen.split_by_vlan",
     "TCP connections had other VLAN tags in each direction, and fell apart",
     "--set vlan.use-for-tracking=false joins them"},
    {"unseen.refused_segments",
     "TCP segments had payload that did not fit their connection, and were matched only by "
     "themselves",
     "rules with stream-event say why"},
    {"tcp.reassembly_gap",
     "gaps in TCP streams were not inspected, since their packets are missing",
     "see to drops, or a filter, where the traffic is captured"},
    {"unseen.cut_by_snap_length", "packets were cut short in the capture",
     "capture with a larger snap length"},
    {"unseen.undecoded", "packets held traffic that could not be decoded",
     "capture it where it is neither wrapped nor encrypted"},
    {"unseen.transaction_limit",
     "flows had too many open transactions, and got only raw inspection after that",
     "there is no setting"},
    {"unseen.parser_limit",
     "flows took over 256 MiB to parse, and got only raw inspection after that",
     "there is no setting"},
    {"unseen.pcre_limit", "regular expressions were given up at the limit on backtracking",
     "the flag O and pcre.match-limit raise it"},
    {"unseen.recursion_limit", "matches were given up after too many tries",
     "raise detect.inspection-recursion-limit"},
    {"unseen.state_memcap", "thresholds, tags or bits were not remembered",
     "raise detect.thresholds.memcap"},
    {"unseen.dataset_memcap", "values were not added to a dataset", "raise its memcap"},
    {"detect.alert_queue_overflow", "alerts were not logged because their packets had too many",
     "raise packet-alert-max"},
    {"detect.rules_failed", "rules were refused, and could not alert", "-T says why"},
});

// The commonest of the counters with this prefix.
std::string name_the_commonest(const Stats& stats, const std::string& prefix,
                               std::string_view label) {
    constexpr std::size_t most_named = 5;
    std::vector<std::string_view> names;
    for (const auto& entry : stats.values())
        if (entry.first.starts_with(prefix)) names.emplace_back(entry.first);
    if (names.empty()) return {};
    std::ranges::stable_sort(names, std::greater{},
                             [&](std::string_view name) { return stats[name]; });
    const bool has_more = names.size() > most_named;
    names.resize(std::min(names.size(), most_named));
    for (std::string_view& name : names) name.remove_prefix(prefix.size());
    return fmt::format(" ({}{}{})", label, fmt::join(names, ", "), has_more ? " and more" : "");
}

// For what is also counted by rule or by kind.
std::string name_the_causes(const Stats& stats, std::string_view counter) {
    return name_the_commonest(stats, DetectCounters::prefix_by_rule(counter), "sid ") +
           name_the_commonest(stats, fmt::format("{}_by_kind.", counter), "");
}

}  // namespace

constinit const SettingRows logging_rows = logging_table;

void log_to_console(Messages& messages, Severity level) {
    messages.replace_listeners({{level, print_to_console}});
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
    Messages::Listeners listeners{{level_of(unlisted), print_to_console}};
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

void report_unsupported(Messages& messages, const Setting& config, const OutputSettings& outputs) {
    std::vector<std::string> missing = outputs.unsupported_outputs;
    for (const auto& [key, harmless] : unsupported_settings) {
        const std::vector<std::string_view> values = split(harmless, ' ');
        if (config[key].has_value() &&
            std::ranges::find(values, lowercase(config[key].text())) == values.end())
            missing.emplace_back(key);
    }
    const std::vector<std::string>& types = outputs.unsupported_types;
    constexpr std::size_t most_named = 3;
    if (types.size() > most_named) {
        missing.push_back(fmt::format("{} EVE types (-v names them)", types.size()));
        messages.info("EVE types that are not supported yet: {}", fmt::join(types, ", "));
    } else {
        for (const std::string& type : types) missing.push_back("the EVE type " + type);
    }
    if (!missing.empty())
        messages.warning("configured but not supported yet: {}", fmt::join(missing, ", "));
}

void LimitWatch::warn_of_new(const Stats& stats) {
    const std::scoped_lock lock{mutex_};
    for (const auto& [counter, what, cure] : blindnesses)
        if (stats[counter] > 0 && known_.insert(counter).second)
            messages_.warning("{} {}{}; {}", stats[counter], what, name_the_causes(stats, counter),
                              cure.empty() ? cure_for_drops_ : cure);
}

void LimitWatch::warn_of_all(const Stats& stats) {
    known_.clear();
    warn_of_new(stats);
}

}  // namespace hornbill
