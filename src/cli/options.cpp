#include "cli/options.h"

#include <getopt.h>

#include <array>
#include <filesystem>

#include "base/text.h"
#include "capture/filter.h"
#include "rules/arguments.h"
#include "threads/threading.h"

namespace hornbill {
namespace {

using Command = Options::Command;
using Value = std::string_view;

struct Flag {
    char letter;  // or NUL
    const char* name;
    std::string_view value;  // its placeholder, in brackets if it is optional
    std::string_view help;
    void (*apply)(Options&, Value);
    std::string_view subcommand{};  // the only one that takes it
};

struct Subcommand {
    std::string_view name;
    Command command;
};

constexpr auto subcommands = std::to_array<Subcommand>({{"layout", Command::layout},
                                                        {"tune", Command::tune},
                                                        {"ctl", Command::ctl},
                                                        {"report", Command::report},
                                                        {"explain", Command::explain}});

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

// -i goes with any way of capturing from an interface.
void capture_live(Options& options, CaptureMethod method, Value name) {
    using enum CaptureMethod;
    LiveRequest& live = options.live ? *options.live : options.live.emplace(LiveRequest{method});
    const bool yields =
        (method == best || live.method == best) && std::max(method, live.method) != nfqueue;
    if (method != live.method && !yields) throw Error{"only one way of capturing can be used"};
    if (method != best) live.method = method;
    if (!name.empty() || method == best) live.names.emplace_back(name);
}

void add_queues(Options& options, Value value) {
    const auto [from, to, is_range] = cut(value, ':');
    const std::int64_t lowest = parse_signed(from, 0, UINT16_MAX);
    const std::int64_t highest = is_range ? parse_signed(to, lowest, UINT16_MAX) : lowest;
    for (std::int64_t queue = lowest; queue <= highest; ++queue)
        capture_live(options, CaptureMethod::nfqueue, std::to_string(queue));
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

template <Command command>
void choose_command(Options& options, Value /*value*/) {
    options.command = command;
}

constexpr auto flags = std::to_array<Flag>({
    {'r', nullptr, "CAPTURE...", "read capture files, directories of them, or - for standard input",
     add_capture},
    {'i', nullptr, "INTERFACE", "capture live, in the best way that the system has",
     [](Options& o, Value v) { capture_live(o, CaptureMethod::best, v); }},
    {'\0', "af-packet", "[=INTERFACE]",
     "capture with AF_PACKET (default: the configured interfaces)",
     [](Options& o, Value v) { capture_live(o, CaptureMethod::af_packet, v); }},
    {'\0', "pcap", "[=INTERFACE]", "capture with libpcap (default: the configured interfaces)",
     [](Options& o, Value v) { capture_live(o, CaptureMethod::pcap, v); }},
    {'q', nullptr, "QUEUE[:LAST]", "run inline on this NFQUEUE, or these", add_queues},
    {'\0', "unix-socket", "[=FILE]", "the control socket; without an input, take captures from it",
     name_socket},
    {'c', nullptr, "FILE", "the configuration (default: built in)",
     [](Options& o, Value v) { set_once(o.config_file, v); }},
    {'S', nullptr, "RULES", "load only these rules: a file or a quoted pattern",
     [](Options& o, Value v) { set_once(o.rules.only, v); }},
    {'s', nullptr, "RULES", "load these rules besides the configured ones",
     [](Options& o, Value v) { o.rules.extra.emplace_back(v); }},
    {'l', nullptr, "DIR", "write the logs here (default: with -r the working directory)",
     [](Options& o, Value v) { o.log_directory = v; }},
    {'k', nullptr, "all|none", "verify all TCP checksums, or none (default: tolerate offloading)",
     set_checksums},
    {'F', nullptr, "FILE", "read the BPF filter from a file",
     [](Options& o, Value v) { o.filter_file = v; }},
    {'T', nullptr, "", "test the configuration and the rules, and exit",
     choose_command<Command::test_config>},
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
    {'V', "version", "", "print the version", choose_command<Command::version>},
    {'h', "help", "", "print this", choose_command<Command::help>},
    {'\0', "build-info", "", "print the features and the directories of this build",
     choose_command<Command::build_info>},
    {'\0', "dump-config", "", "print the configuration as lines of KEY = VALUE",
     choose_command<Command::dump_config>},
    {'\0', "set", "KEY=VALUE", "override a setting",
     [](Options& o, Value v) { o.assignments.emplace_back(v); }},
    {'\0', "include", "FILE", "read more configuration",
     [](Options& o, Value v) { o.includes.emplace_back(v); }},
    {'\0', "runmode", "MODE", "autofp, auto, single, or for live capture workers",
     [](Options& o, Value v) { assign(o, "runmode", v); }},
    {'\0', "threads", "N", "the number of workers (default: by threading.detect-thread-ratio)",
     [](Options& o, Value v) {
         o.threads = static_cast<std::size_t>(parse_signed(v, 1, most_workers));
     }},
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
    {'\0', "disable-detection", "", "load no rules, and only log",
     [](Options& o, Value) { o.detection = false; }},
    {'\0', "simulate-ips", "", "give the capture's packets verdicts, as an inline sensor would",
     [](Options& o, Value) { o.assignments.emplace_back("simulate-ips=yes"); }},
    {'\0', "profile-rules", "[=N]", "with -r, list the N rules that cost most (default: 20)",
     [](Options& o, Value v) {
         o.profiles_rules = true;
         assign(o, "profile-rules", std::to_string(v.empty() ? 20 : parse_signed(v, 1, INT32_MAX)));
     }},
    {'\0', "no-random", "", "accepted; nothing random ever shows in the output",
     [](Options&, Value) {}},
    {'\0', "list-keywords", "[=all|csv|markdown|NAME]", "list the rule keywords",
     [](Options& o, Value v) {
         o.command = Command::list_keywords;
         o.list_format = v;
     }},
    {'\0', "list-app-layer-protos", "", "list the protocols that are enabled",
     choose_command<Command::list_protocols>},
    {'\0', "list-app-layer-hooks", "", "list their hooks", choose_command<Command::list_hooks>},
    {'\0', "list-app-layer-frames", "", "list their frames", choose_command<Command::list_frames>},
    {'\0', "list-runmodes", "", "list the run modes", choose_command<Command::list_runmodes>},
    {'\0', "json", "", "print JSON", [](Options& o, Value) { o.as_json = true; }, "layout"},
    {'\0', "interface", "NAME", "plan with this interface's own CPU sets, and autopin",
     [](Options& o, Value v) { o.interface = v; }, "layout"},
    {'\0', "budget", "SECONDS", "how long to measure (default: 60)",
     [](Options& o, Value v) { o.budget = std::chrono::seconds{parse_signed(v, 1, 86400)}; },
     "tune"},
});

// What `getopt_long` returns for a flag.
int code_of(const Flag& flag) {
    return flag.letter != '\0' ? flag.letter : 256 + static_cast<int>(&flag - flags.data());
}

std::string spelling_of(const Flag& flag) {
    return flag.letter != '\0' ? fmt::format("-{}", flag.letter) : fmt::format("--{}", flag.name);
}

// A subcommand's name takes the place of the program's, which `getopt_long` skips.
std::string_view take_subcommand(std::span<char*>& arguments, Options& options) {
    const Value word = arguments.size() > 1 ? arguments[1] : "";
    const auto* found = std::ranges::find(subcommands, word, &Subcommand::name);
    if (found == subcommands.end()) return {};
    options.command = found->command;
    arguments = arguments.subspan(1);
    return word;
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
    if (options.capture.path.empty()) return;
    std::vector<std::string>& words = options.words;
    const bool starts_with_sid = options.command == Command::explain && !words.empty();
    auto word = words.begin() + (starts_with_sid ? 1 : 0);
    for (; word != words.end() && starts_with_capture({word, words.end()});
         word = words.erase(word))
        add_capture(options, *word);
}

}  // namespace

Options parse_options(std::span<char*> arguments) {
    std::string letters = ":";
    std::vector<option> names;
    for (const Flag& flag : flags) {
        const int takes = flag.value.starts_with('[') ? optional_argument : required_argument;
        if (flag.letter != '\0')
            letters += fmt::format("{}{}", flag.letter, flag.value.empty() ? "" : ":");
        if (flag.name != nullptr)
            names.push_back(
                {flag.name, flag.value.empty() ? no_argument : takes, nullptr, code_of(flag)});
    }
    names.push_back({});

    Options options;
    const std::string_view subcommand = take_subcommand(arguments, options);
    if (options.command == Command::report) {  // it has options of its own
        options.words.assign(arguments.begin() + 1, arguments.end());
        return options;
    }
    const auto count = static_cast<int>(arguments.size());
    for (int code = 0; (code = getopt_long(count, arguments.data(), letters.c_str(), names.data(),
                                           nullptr)) != -1;) {
        const auto* flag = std::ranges::find(flags, code, code_of);
        if (flag == flags.end()) {
            const bool is_letter = optopt > 0 && optopt < 256;
            throw Error{"the option {} {}; see hornbill --help",
                        is_letter ? fmt::format("-{}", static_cast<char>(optopt))
                                  : arguments[static_cast<std::size_t>(optind) - 1],
                        code == ':' ? "needs a value" : "is unknown or not supported yet"};
        }
        try {
            if (!flag->subcommand.empty() && flag->subcommand != subcommand)
                throw Error{"it is an option of hornbill {}", flag->subcommand};
            flag->apply(options, optarg != nullptr ? optarg : "");
        } catch (const Error& error) {
            throw Error{"{}: {}", spelling_of(*flag), error.what()};
        }
    }
    options.words.assign(arguments.begin() + optind, arguments.end());
    take_further_captures(options);
    if (options.live && !options.capture.path.empty())
        throw Error{"-r reads a file, and cannot be combined with live capture"};
    if (options.profiles_rules && (options.command != Command::run || options.capture.path.empty()))
        throw Error{"--profile-rules measures the inspection of a capture, and so needs -r"};
    return options;
}

std::string usage() {
    std::string text =
        "Usage: hornbill -r CAPTURE... [OPTIONS] [FILTER]    inspect captures\n"
        "       hornbill -i INTERFACE [OPTIONS] [BPF FILTER] run as a sensor\n"
        "       hornbill ctl [OPTIONS] COMMAND [ARGUMENTS]   control a running engine\n"
        "       hornbill explain SID -r CAPTURE [OPTIONS]    show how far a rule got, and why\n"
        "       hornbill report DIR_OR_EVE [-o FILE]         write a web page about the alerts\n"
        "       hornbill layout [OPTIONS]                    draw the machine with the threads on "
        "it\n"
        "       hornbill tune -r CAPTURE [OPTIONS]           find the fastest layout for this "
        "traffic\n\n";
    for (const Flag& flag : flags) {
        const std::string form = fmt::format("{}{}{}", spelling_of(flag),
                                             flag.value.starts_with('[') ? "" : " ", flag.value);
        text += fmt::format("  {:<26} {}{}{}\n", form, flag.subcommand,
                            flag.subcommand.empty() ? "" : ": ", flag.help);
    }
    return text;
}

}  // namespace hornbill
