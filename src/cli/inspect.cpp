#include "cli/inspect.h"

#include <unistd.h>

#include "app/protocols.h"
#include "base/heap.h"
#include "cli/account.h"
#include "cli/ending.h"
#include "cli/messages.h"
#include "cli/profile_view.h"
#include "cli/progress.h"
#include "cli/service.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "engine/pipeline.h"

namespace hornbill {
namespace {

void report_usage(Log& log, const Layout& layout, const Pipeline& pipeline) {
    using Fractional = std::chrono::duration<double>;
    for (std::size_t thread = layout.count(Role::management); thread < layout.threads.size();
         ++thread) {
        const ThreadUsage usage = pipeline.usage(thread);
        log.info("{:<7} {:>10} packets, busy {:7.3f} s ({:3.0f}%), waiting {:7.3f} s",
                 layout.threads[thread].name, usage.packets, Fractional{usage.busy}.count(),
                 100 * usage.busy_share(), Fractional{usage.waiting}.count());
    }
}

void print_totals(const Stats& stats, const Pipeline& pipeline, const Blueprint& blueprint,
                  std::chrono::duration<double> duration, Log& log) {
    const Terminal terminal{stdout};
    const bool has_summary = blueprint.outputs.tallies_alerts;
    const std::string totals = fmt::format("{} packets, {} flows, {} alerts", stats["decoder.pkts"],
                                           stats["flow.total"], stats["detect.alert"]);
    has_summary&& terminal.is_there() ? log.info("{}", totals) : log.notice("{}", totals);
    if (has_summary)
        fmt::print("{}\n",
                   summarise({stats, pipeline.alerts(), blueprint.outputs, duration}, terminal));
    if (const RuleProfile profile = pipeline.rule_profile(); !profile.empty())
        fmt::print("{}", describe_profile(profile, *blueprint.ruleset(),
                                          blueprint.config["profile-rules"].integer(0)));
    std::fflush(stdout);
}

// What the command's surroundings do at a run's moments.
struct Occasions {
    std::function<void()> on_start, on_reopening, on_end;
};

void run_engine(const Blueprint& blueprint, Crew& crew, Source& source, const Occasions& occasions,
                Log& log) {
    const auto start = std::chrono::steady_clock::now();
    LogWriter logs{blueprint.outputs};
    Pipeline pipeline{blueprint, crew, {&source}, logs, {.on_start = occasions.on_start}};
    const Signals signals{
        [&] { crew.take_place(crew.layout().signal_thread()); },
        {.stop =
             [&] {
                 log.warning(
                     "stopping on a signal; input that is not yet read will not be inspected");
                 pipeline.stop();
             },
         .reopen =
             [&] {
                 logs.reopen();
                 occasions.on_reopening();
             },
         .reload = [&] { log.warning("a capture keeps the rules that it began with"); }}};
    LimitWatch limits{log};
    see_through(
        {blueprint, pipeline, logs, limits}, [&] { pipeline.run(); },
        [&](const Stats& stats) {
            occasions.on_end();
            report_usage(log, crew.layout(), pipeline);
            print_totals(stats, pipeline, blueprint, std::chrono::steady_clock::now() - start, log);
        },
        log);
}

}  // namespace

void inspect_capture(const Options& options, Log& log) {
    Config tree = load_config(options);
    const Setting config = tree.root();
    const bool is_watched = !options.quiet && !options.daemon;
    const bool summarises = config["summary"].boolean(Terminal{stdout}.is_there()) && is_watched;
    tree.set(fmt::format("summary={}", summarises));
    // As with Suricata, the logs of a capture go to the working directory unless -l says otherwise.
    const std::string directory = options.log_directory.value_or(".");
    Blueprint blueprint{config, all_protocols(), directory};
    const Threading threading{config, options.threads};
    const Machine machine;
    Crew crew{machine, plan_layout(machine.topology(), threading), log};
    // A sensor's configuration is often borrowed by someone who could not take its account.
    const Account account{geteuid() == 0 ? config["run-as"] : Setting{}};
    Service service{options, config};
    FileSourceOptions capture = capture_options(options, config);
    ProgressLine progress;
    if (is_watched && Terminal{stderr}.redraws())
        capture.on_progress = [&](const ReadProgress& read) { progress.show(read); };
    const std::unique_ptr<Source> source = open_file_source(capture, log);
    account.make_directory(directory, "log");
    account.assume({.priorities = threading.pin});
    const auto open_messages = [&] {
        configure_logging(log, config["logging"], options, &directory);
    };
    open_messages();
    report_unsupported(log, config, blueprint.outputs);
    report_layout(log, crew.layout(), threading);
    load_rules(blueprint, options, machine.topology(), log);
    leave_to_the_exit(blueprint.shared_ruleset());

    run_engine(blueprint, crew, *source,
               {[&] { service.announce_readiness(); }, open_messages, [&] { progress.erase(); }},
               log);
}

void check_config(Options options, Log& log) {
    Config tree = load_config(options);
    const Setting config = tree.root();
    Threading threading{config, options.threads};
    if (options.live) threading.go_live(configure_live_capture(options, tree));
    Blueprint blueprint{config, all_protocols(), options.log_directory.value_or(".")};
    const Machine machine;
    configure_logging(log, config["logging"], options, nullptr);
    report_unsupported(log, config, blueprint.outputs);
    report_layout(log, plan_layout(machine.topology(), threading), threading);
    load_rules(blueprint, options, machine.topology(), log);
    leave_to_the_exit(blueprint.shared_ruleset());
    log.notice("the configuration and the rules are in order");
}

}  // namespace hornbill
