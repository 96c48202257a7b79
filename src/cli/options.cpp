#include "cli/options.h"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "app/protocols.h"
#include "base/text.h"
#include "capture/filter.h"
#include "cli/counter_list.h"
#include "cli/keyword_list.h"
#include "cli/listings.h"
#include "cli/run.h"
#include "cli/setup.h"
#include "commands/installation.h"
#include "rules/arguments.h"
#include "threads/threading.h"

namespace hornbill {
namespace {

using Value = std::string_view;

void set_checksums(Options& options, Value value) {
    const bool all = one_of<bool>(value, {{"all", true}, {"none", false}});
    options.assignments.push_back(fmt::format("stream.checksum-validation={}", all));
    // `-k none` is about TCP alone: the `*-csum` keywords still verify.
    options.chooses_checksums = all;
    if (all) options.assignments.emplace_back("pcap-file.checksum-checks=yes");
}

void set_once(std::optional<std::string>& option, Value value) {
    if (option) throw Error{"it may be given only once"};
    option = value;
}

void assign(Options& options, std::string_view key, Value value) {
    options.assignments.push_back(fmt::format("{}={}", key, value));
}

// Those of the command line take the place of the configuration's.
void add_key_log(Options& options, Value path) {
    constexpr std::string_view key = "app-layer.protocols.tls.key-log";
    if (path.empty()) throw Error{"name a file"};
    if (options.key_logs == 0) assign(options, key, "");
    assign(options, fmt::format("{}.{}", key, options.key_logs++), path);
}

// -i goes with any way of capturing from an interface.
void capture_live(Options& options, const CaptureMethod* method, Value name) {
    LiveRequest& live = options.live ? *options.live : options.live.emplace(LiveRequest{method});
    const CaptureMethod* named = method != nullptr ? method : live.method;
    if (method != live.method && ((method != nullptr && live.method != nullptr) || named->is_queue))
        throw Error{"only one way of capturing can be used"};
    live.method = named;
    if (!name.empty() || method == nullptr) live.names.emplace_back(name);
}

void add_queues(Options& options, Value value) {
    const auto [from, to, is_range] = cut(value, ':');
    const std::int64_t lowest = parse_signed(from, 0, UINT16_MAX, LeadingZero::decimal);
    const std::int64_t highest =
        is_range ? parse_signed(to, lowest, UINT16_MAX, LeadingZero::decimal) : lowest;
    for (std::int64_t queue = lowest; queue <= highest; ++queue)
        capture_live(options, &nfqueue_capture, std::to_string(queue));
}

void name_socket(Options& options, Value file) {
    options.names_socket = true;
    assign(options, "unix-command.enabled", "yes");
    if (!file.empty()) assign(options, "unix-command.filename", file);
}

void add_capture(Options& options, Value path) {
    FileSourceOptions& capture = options.capture;
    (capture.path.empty() ? capture.path : capture.further_paths.emplace_back()) = path;
}

template <std::string (*text)(const Invocation&)>
void show(Options& options, Value value) {
    options.action = [](const Invocation& call) { fmt::print("{}", text(call)); };
    options.list_format = value;
}

template <std::string (*text)()>
std::string plain(const Invocation& /*call*/) {
    return text();
}

template <std::string (*list)(const ProtocolList&)>
std::string of_protocols(const Invocation& call) {
    const Config config = call.load_config();
    return list({all_protocols(), config["app-layer.protocols"]});
}

std::string config_lines(const Invocation& call) { return dump_config(call.load_config().root()); }

std::string counters(const Invocation& /*call*/) { return list_counters(all_protocols()); }

std::string keywords(const Invocation& call) {
    return list_keywords(Vocabulary{ProtocolList{all_protocols(), {}}}, call.options.list_format);
}

std::string setting_lines(const Invocation& call) {
    const bool as_markdown =
        one_of<bool>(call.options.list_format, {{"", false}, {"markdown", true}});
    return (as_markdown ? describe_settings : list_settings)(program_schema());
}

std::string list_run_modes() {
    std::string text;
    for (const RunModeInfo& mode : run_modes)
        text += fmt::format("{:<8} {}\n", mode.name, mode.help);
    return text + fmt::format("{:<8} {}\n", workers_mode.name, workers_mode.help);
}

std::string usage(const Invocation& call);

constexpr auto flags = std::to_array<Flag>({
    {'r', nullptr, "CAPTURE...", "read capture files, directories of them, or - for standard input",
     add_capture},
    {'i', nullptr, "INTERFACE", "capture live, in the best way that the system has",
     [](Options& o, Value v) { capture_live(o, nullptr, v); }},
    {'\0', "af-packet", "[=INTERFACE]",
     "capture with AF_PACKET (default: the configured interfaces)",
     [](Options& o, Value v) { capture_live(o, &af_packet_capture, v); }},
    {'\0', "pcap", "[=INTERFACE]", "capture with libpcap (default: the configured interfaces)",
     [](Options& o, Value v) { capture_live(o, &pcap_capture, v); }},
    {'q', nullptr, "QUEUE[:LAST]", "run inline on this NFQUEUE, or these", add_queues},
    {'\0', "unix-socket", "[=FILE]", "the control socket; without an input, take captures from it",
     name_socket},
    {'c', nullptr, "FILE", "the configuration (default: built in)",
     [](Options& o, Value v) { set_once(o.config_file, v); }},
    {'S', nullptr, "RULES", "load only these rules: a file, directory, archive or quoted pattern",
     [](Options& o, Value v) {
         (o.rules.only ? o.rules.extra.emplace_back() : o.rules.only.emplace()) = v;
     }},
    {'s', nullptr, "RULES", "load these rules besides the configured ones",
     [](Options& o, Value v) { o.rules.extra.emplace_back(v); }},
    {'\0', "ioc", "FILE", "alert on these indicators: addresses, domains, URLs, digests, JA3, JA4",
     [](Options& o, Value v) { o.rules.indicator_files.emplace_back(v); }},
    {'l', nullptr, "DIR", "write the logs here (default: with -r the working directory)",
     [](Options& o, Value v) { o.log_directory = v; }},
    {'k', nullptr, "all|none", "verify all TCP checksums, or none (default: tolerate offloading)",
     set_checksums},
    {'F', nullptr, "FILE", "read the BPF filter from a file",
     [](Options& o, Value v) { o.filter_file = v; }},
    {'T', nullptr, "", "test the configuration and the rules, and exit",
     [](Options& o, Value) {
         o.action = test_config;
         o.errors_are_fatal = true;
     }},
    {'\0', "engine-analysis", "", "write how each rule is found, and what makes it slow, and exit",
     [](Options& o, Value) { o.action = analyse_engine; }},
    {'D', nullptr, "", "run in the background", [](Options& o, Value) { o.daemon = true; }},
    {'\0', "pidfile", "FILE", "write the process ID here",
     [](Options& o, Value v) { o.pid_file = v; }},
    {'\0', "user", "USER", "run as this user once the sockets are open",
     [](Options& o, Value v) { assign(o, "run-as.user", v); }},
    {'\0', "group", "GROUP", "and as this group",
     [](Options& o, Value v) { assign(o, "run-as.group", v); }},
    {'v', nullptr, "", "say more", [](Options& o, Value) { ++o.verbosity; }},
    {'\0', "quiet", "", "print only warnings and errors",
     [](Options& o, Value) { o.quiet = true; }},
    {'V', "version", "", "print the version", show<plain<version_line>>},
    {'h', "help", "", "print this", show<usage>},
    {'\0', "build-info", "", "print the features and the directories of this build",
     show<plain<build_info>>},
    {'\0', "dump-config", "", "print the configuration as lines of KEY = VALUE",
     show<config_lines>},
    {'\0', "dump-features", "", "print the features that rules can require",
     [](Options& o, Value) { o.action = dump_features; }},
    {'\0', "set", "KEY=VALUE", "override a setting",
     [](Options& o, Value v) { o.assignments.emplace_back(v); }},
    {'\0', "include", "FILE", "read more configuration",
     [](Options& o, Value v) { o.includes.emplace_back(v); }},
    {'\0', "runmode", "MODE", "autofp, auto, single, or for live capture workers",
     [](Options& o, Value v) { assign(o, "runmode", v); }},
    {'\0', "threads", "N", "the number of workers (default: by threading.detect-thread-ratio)",
     [](Options& o, Value v) {
         o.threads =
             static_cast<std::size_t>(parse_signed(v, 1, most_workers, LeadingZero::decimal));
     }},
    {'\0', "extract-files", "", "store every file whole, and list them in files.csv",
     [](Options& o, Value) { assign(o, "files.extract", "yes"); }},
    {'\0', "pcap-file-recursive", "", "with -r DIR, read its subdirectories too",
     [](Options& o, Value) { o.capture.recursive = true; }},
    {'\0', "pcap-file-continuous", "", "with -r DIR, keep reading the files that appear in it",
     [](Options& o, Value) { o.capture.continuous = true; }},
    {'\0', "pcap-file-delete", "", "with -r, delete each file that has been read whole",
     [](Options& o, Value) { o.capture.delete_when_done = true; }},
    {'\0', "pcap-buffer-size", "BYTES", "with --pcap, the size of the kernel's buffer",
     [](Options& o, Value v) { assign(o, "pcap.buffer-size", v); }},
    {'\0', "reject-dev", "INTERFACE", "send the packets of reject rules through this interface",
     [](Options& o, Value v) { o.reject_device = v; }},
    {'\0', "data-dir", "DIR", "where rules may save datasets",
     [](Options& o, Value v) { assign(o, "default-data-dir", v); }},
    {'\0', "init-errors-fatal", "", "exit if any rule fails to load",
     [](Options& o, Value) { o.errors_are_fatal = true; }},
    {'\0', "strict-rule-keywords", "[=LIST]",
     "refuse unknown names in classtype, reference and app-layer-event",
     [](Options& o, Value v) { assign(o, "strict-rule-keywords", v.empty() ? "all" : v); }},
    {'\0', "disable-detection", "", "load no rules, and only log",
     [](Options& o, Value) { assign(o, "detect.enabled", "no"); }},
    {'\0', "tls-keys", "FILE", "decrypt TLS with the secrets of this key log (SSLKEYLOGFILE)",
     add_key_log},
    {'\0', "simulate-ips", "", "give the capture's packets verdicts, as an inline sensor would",
     [](Options& o, Value) { o.assignments.emplace_back("simulate-ips=yes"); }},
    {'\0', "profile-rules", "[=N]", "with -r, list the N rules that cost most (default: 20)",
     [](Options& o, Value v) {
         o.profiled_rules = static_cast<std::size_t>(
             v.empty() ? 20 : parse_signed(v, 1, INT32_MAX, LeadingZero::decimal));
     }},
    {'\0', "project", "", "with -r, project the speed on a core for each worker",
     [](Options& o, Value) { o.projects = true; }},
    {'\0', "no-random", "", "accepted; nothing random ever shows in the output",
     [](Options&, Value) {}},
    {'\0', "list-counters", "", "list the counters", show<counters>},
    {'\0', "list-keywords", "[=all|csv|markdown|NAME]", "list the rule keywords", show<keywords>},
    {'\0', "list-settings", "[=markdown]", "list the settings", show<setting_lines>},
    {'\0', "list-app-layer-protos", "", "list the protocols that are enabled",
     show<of_protocols<list_protocols>>},
    {'\0', "list-app-layer-hooks", "", "list their hooks", show<of_protocols<list_hooks>>},
    {'\0', "list-app-layer-frames", "", "list their frames", show<of_protocols<list_frames>>},
    {'\0', "list-runmodes", "", "list the run modes", show<plain<list_run_modes>>},
});

// A flag, and the only subcommand that takes it, if it is not for all.
struct KnownFlag : Flag {
    std::string spelling() const {
        return letter != '\0' ? fmt::format("-{}", letter) : fmt::format("--{}", name);
    }
    bool is_for(const Command* command) const {
        if (owner != nullptr) return owner == command;
        return command == nullptr || command->takes_common_flags || letter == 'h';
    }

    const Command* owner;
    int code;  // what `getopt_long` returns for it
};

std::vector<KnownFlag> known_flags() {
    std::vector<KnownFlag> known;
    const auto add = [&](std::span<const Flag> some, const Command* owner) {
        for (const Flag& flag : some)
            known.push_back(
                {flag, owner,
                 flag.letter != '\0' ? flag.letter : 256 + static_cast<int>(known.size())});
    };
    add(flags, nullptr);
    for (const Command* command : all_commands()) add(command->own_flags, command);
    return known;
}

std::string usage(const Invocation& call) {
    const Command* only = call.options.command;
    if (only != nullptr && only->takes_common_flags) only = nullptr;
    std::string text;
    const auto add_form = [&](std::string_view start, std::string_view rest,
                              std::string_view help) {
        text += fmt::format("{:<6} hornbill {:<35} {}\n", text.empty() ? "Usage:" : "",
                            fmt::format("{} {}", start, rest), help);
    };
    if (only == nullptr) {
        add_form("-r", "CAPTURE... [OPTIONS] [FILTER]", "inspect captures");
        add_form("-i", "INTERFACE [OPTIONS] [BPF FILTER]", "run as a sensor");
        for (const Command* each : all_commands()) add_form(each->name, each->synopsis, each->help);
    } else {
        text =
            fmt::format("Usage: hornbill {} {}\n\n{}", only->name, only->synopsis, only->details);
    }
    text += '\n';
    for (const KnownFlag& flag : known_flags()) {
        if (only != nullptr && !flag.is_for(only)) continue;
        const std::string form = fmt::format("{}{}{}", flag.spelling(),
                                             flag.value.starts_with('[') ? "" : " ", flag.value);
        const std::string owner =
            flag.owner != nullptr && only == nullptr ? fmt::format("{}: ", flag.owner->name) : "";
        text += fmt::format("  {:<26} {}{}\n", form, owner, flag.help);
    }
    return text;
}

// A subcommand's name takes the place of the program's, which `getopt_long` skips.
const Command* take_subcommand(std::span<char*>& arguments) {
    const Value word = arguments.size() > 1 ? arguments[1] : "";
    const auto found = std::ranges::find(all_commands(), word, &Command::name);
    if (found == all_commands().end()) return nullptr;
    arguments = arguments.subspan(1);
    return *found;
}

void take_passed_words(std::span<char*>& arguments, Options& options) {
    const auto dashes = std::ranges::find(arguments, Value{"--"}, [](Value word) { return word; });
    if (dashes == arguments.end()) return;
    options.passed_on.assign(std::next(dashes), arguments.end());
    options.arguments.resize(options.arguments.size() - options.passed_on.size() - 1);
    arguments = {arguments.begin(), dashes};
}

[[noreturn]] void refuse_unknown(const Command* command, std::string_view spelling) {
    if (command != nullptr && !command->takes_common_flags)
        throw Error{"{0} has no option {1}; see hornbill {0} --help", command->name, spelling};
    throw Error{"the option {} is unknown or not supported yet; see hornbill --help", spelling};
}

void apply_flag(const KnownFlag& flag, Options& options, Value value) try {
    if (!flag.is_for(options.command))
        throw Error{"it is an option of hornbill {}", flag.owner->name};
    options.flags.push_back(flag.spelling());
    if (flag.apply != nullptr) return flag.apply(options, value);
    options.own_flags[flag.name] = value;
} catch (const Error& error) {
    throw Error{"{}: {}", flag.spelling(), error.what()};
}

// Returns the other words.
std::span<char*> take_flags(std::span<char*> arguments, Options& options) {
    std::vector<KnownFlag> known = known_flags();
    // Subcommands may have flags of the same name.
    std::ranges::stable_partition(
        known, [&](const KnownFlag& flag) { return flag.is_for(options.command); });
    std::string letters = ":";
    std::vector<option> names;
    for (const KnownFlag& flag : known) {
        const int takes = flag.value.starts_with('[') ? optional_argument : required_argument;
        if (flag.letter != '\0')
            letters += fmt::format("{}{}", flag.letter, flag.value.empty() ? "" : ":");
        if (flag.name != nullptr)
            names.push_back(
                {flag.name, flag.value.empty() ? no_argument : takes, nullptr, flag.code});
    }
    names.push_back({});

    const auto count = static_cast<int>(arguments.size());
    optind = 0;  // it starts anew
    for (int code = 0; (code = getopt_long(count, arguments.data(), letters.c_str(), names.data(),
                                           nullptr)) != -1;) {
        const auto flag = std::ranges::find(known, code, &KnownFlag::code);
        if (flag == known.end()) {
            const std::string spelling = optopt > 0 && optopt < 256
                                             ? fmt::format("-{}", static_cast<char>(optopt))
                                             : arguments[static_cast<std::size_t>(optind) - 1];
            if (code == ':')
                throw Error{"the option {} needs a value; see hornbill --help", spelling};
            refuse_unknown(options.command, spelling);
        }
        if (flag->owner == nullptr && !flag->is_for(options.command))
            refuse_unknown(options.command, flag->spelling());
        apply_flag(*flag, options, optarg != nullptr ? optarg : "");
    }
    return arguments.subspan(static_cast<std::size_t>(optind));
}

// Whether the first of the words after the options is one more capture, rather than the start of a
// filter. A directory may well be named `tcp`.
bool starts_with_capture(std::span<const std::string> words) {
    const std::string& word = words.front();
    if (std::error_code ignored; !std::filesystem::exists(word, ignored))
        return word.find(".pcap") != std::string::npos || word.ends_with(".cap");
    try {
        const PacketFilter filter{fmt::format("{}", fmt::join(words, " "))};
        return false;
    } catch (const Error&) {
        return true;
    }
}

void take_further_captures(Options& options) {
    std::vector<std::string>& words = options.words;
    for (; !words.empty() && starts_with_capture(words); words.erase(words.begin()))
        add_capture(options, words.front());
}

}  // namespace

Options parse_options(std::span<char*> arguments) {
    Options options;
    options.arguments.assign(arguments.begin(), arguments.end());
    options.command = take_subcommand(arguments);
    if (options.command != nullptr && options.command->passes_words_on)
        take_passed_words(arguments, options);
    options.action = options.command != nullptr ? options.command->run : run_engine;
    const std::size_t most_operands =
        options.command != nullptr ? options.command->most_operands : 0;
    for (const char* word : take_flags(arguments, options))
        (options.operands.size() < most_operands ? options.operands : options.words)
            .emplace_back(word);
    const bool has_capture = !options.capture.path.empty();
    if (has_capture) take_further_captures(options);
    const bool plans_sensor = options.command != nullptr && options.command->name == "tune";
    if (options.live && has_capture && !plans_sensor)
        throw Error{"-r reads a file, and cannot be combined with live capture"};
    if (options.profiled_rules > 0 && (options.action != run_engine || !has_capture))
        throw Error{"--profile-rules measures the inspection of a capture, and so needs -r"};
    if (options.projects && (options.action != run_engine || !has_capture))
        throw Error{"--project replays the inspection of a capture, and so needs -r"};
    return options;
}

}  // namespace hornbill
