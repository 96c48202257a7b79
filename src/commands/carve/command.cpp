#include "commands/carve/command.h"

#include <fmt/format.h>

#include "app/protocols.h"
#include "base/error.h"
#include "base/terminal.h"
#include "base/text.h"
#include "commands/carve/captures.h"
#include "commands/carve/hunted.h"
#include "commands/setup.h"
#include "engine/engine.h"
#include "rules/indicators/built_in_rules.h"
#include "threads/machine.h"

namespace hornbill {
namespace carve {
namespace {

constexpr std::string_view synopsis = "-r CAPTURE (--sid N | --flow ID | --alerts) -o FILE";

std::set<std::uint64_t> numbers_of(std::string_view flag, const Options& options) {
    std::set<std::uint64_t> numbers;
    const std::string list = options.own(flag).value_or("");
    for (const std::string_view word : split(list, ',')) {
        const auto number = parse_integer<std::uint64_t>(word);
        if (!number) throw Error{"--{}: expected a number, not '{}'", flag, word};
        numbers.insert(*number);
    }
    return numbers;
}

void add_to_list(std::string& list, std::string_view value) {
    list += fmt::format("{}{}", list.empty() ? "" : ",", value);
}

void set_output(Options& options, std::string_view path) {
    options.own_flags["output"] = path == "-" ? "/dev/stdout" : path;
    options.quiet = options.quiet || options.own("output") == "/dev/stdout";
}

// A flow is found without rules. They give it comments, if the command line leads to any.
Picks pick(const Wanted& wanted, Captures& captures, const Invocation& call,
           const Setting& config) {
    const Options& options = call.options;
    Picker picker{wanted};
    const Settings settings{config, all_protocols(), picker.facts()};
    const std::unique_ptr<Source> source = captures.open(call.messages);
    const Machine machine;
    std::shared_ptr<const Ruleset> rules;
    if (wanted.needs_rules() || options.rules.only || !options.rules.extra.empty() ||
        !options.rules.indicator_files.empty() || options.config_file)
        rules = prepare_rules(settings, config, rule_request(options, machine.topology()),
                              call.messages);
    if (wanted.needs_rules() && (!rules || rules->loaded().loaded == 0))
        throw Error{"no rules are loaded, so there are no alerts to carve; name them with -S"};
    const Layout layout =
        plan_layout(machine.topology(), threading_of(config, options.threads, std::nullopt));
    ThreadGroup threads{machine, layout, call.messages};
    Engine engine{
        settings,
        {.rules = rules, .sources = {source.get()}, .threads = &threads, .is_rehearsal = true},
        call.messages};
    engine.run();
    Picks picks = std::move(picker).finish();
    if (options.own("secrets"))
        for (const std::string& random : picks.randoms)
            picks.secrets += engine.keys().log_of(random);
    return picks;
}

void tell_of_missing(const Picks& picks, Messages& messages) {
    std::vector<std::string> lacks;
    for (const std::uint64_t flow : picks.missing.flows)
        lacks.push_back(fmt::format(
            "there is no flow {}; give the captures, filter and configuration of the run that "
            "logged it",
            flow));
    for (const std::uint64_t sid : picks.missing.sids) {
        const auto site = ioc::site_of(sid);
        lacks.push_back(
            site ? fmt::format("sid {} has no alert: no indicator of --ioc occurs {}", sid, *site)
                 : fmt::format("sid {0} has no alert; hornbill explain {0} says why", sid));
    }
    if (picks.packets.empty())
        throw Error{"nothing is written: {}", lacks.empty() ? "there is no alert" : lacks.front()};
    for (const std::string& lack : lacks) messages.warning("{}", lack);
}

void tell_of_secrets(const Picks& picks, bool are_wanted, Messages& messages) {
    if (picks.randoms.empty()) {
        if (are_wanted) messages.warning("no flow of it was decrypted, so it has no secrets");
    } else if (are_wanted) {
        messages.notice("it has the secrets of {} TLS connections: whoever has it can read those",
                        picks.randoms.size());
    } else {
        messages.notice("{} TLS connections in it stay encrypted; --secrets adds their secrets",
                        picks.randoms.size());
    }
}

void write_picks(const Picks& picks, auto& captures, const std::string& output,
                 const Invocation& call) {
    tell_of_missing(picks, call.messages);
    replace_file(output, [&](OpenFile& file) {
        PcapngWriter writer{file};
        if (!picks.secrets.empty()) {
            file.set_permissions(0600);
            writer.add_secrets(picks.secrets);
        }
        captures.copy(picks, writer);
        writer.flush();
    });
    call.messages.notice("{} packets, {} flows, {} alerts in {}", picks.packets.size(), picks.flows,
                         picks.alerts, output);
    tell_of_secrets(picks, call.options.own("secrets").has_value(), call.messages);
}

void carve_flows(const Invocation& call) {
    const Options& options = call.options;
    const Wanted wanted{numbers_of("flow", options), numbers_of("sid", options),
                        options.own("alerts").has_value()};
    const std::string output = options.own("output").value_or("");
    if (options.capture.path.empty() || output.empty() ||
        (wanted.flows.empty() && !wanted.needs_rules()))
        throw Error{"say what to carve, from where and to where: hornbill carve {}", synopsis};
    if (output == "/dev/stdout" && Terminal{stdout}.is_there())
        throw Error{"a capture is not for a terminal; name a file with -o"};
    const Config config = call.load_config();
    const FileSourceOptions input = capture_to_study(options, config.root());
    const auto refuse_output = [&] {
        throw Error{"{} is one of the captures, and is not overwritten; name another file", output};
    };
    if (input.further_paths.empty() && HuntedArchive::is_in(input.path)) {
        const HuntedArchive archive{input.path, options.own("secrets").has_value()};
        if (archive.has(output)) refuse_output();
        write_picks(archive.pick(wanted, config.root(), call.messages), archive, output, call);
    } else {
        if (is_among(output, input)) refuse_output();
        Captures captures{input, call.messages};
        write_picks(pick(wanted, captures, call, config.root()), captures, output, call);
    }
}

constexpr auto carve_flags = std::to_array<Flag>({
    {'\0', "sid", "N[,N...]", "the flows in which these rules alert",
     [](Options& o, std::string_view v) { add_to_list(o.own_flags["sid"], v); }},
    {'\0', "flow", "ID[,ID...]", "the flows with these values of flow_id",
     [](Options& o, std::string_view v) { add_to_list(o.own_flags["flow"], v); }},
    {'\0', "alerts", "", "every flow that has an alert"},
    {'\0', "secrets", "", "embed the TLS secrets of those flows, and of no others"},
    {'o', "output", "FILE", "the pcapng file to write, or - for standard output", set_output},
});

}  // namespace
}  // namespace carve

constinit const Command carve_command{
    .name = "carve",
    .synopsis = "-r CAPTURE FLOWS -o FILE",
    .help = "copy flows, with their alerts as comments",
    .run = carve::carve_flows,
    .most_operands = 0,
    .own_flags = carve::carve_flags,
};

}  // namespace hornbill
