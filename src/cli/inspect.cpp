#include "cli/inspect.h"

#include <unistd.h>

#include "app/protocols.h"
#include "base/heap.h"
#include "cli/ending.h"
#include "cli/logging.h"
#include "cli/profile_view.h"
#include "cli/progress.h"
#include "cli/setup.h"
#include "cli/summary.h"
#include "engine/pipeline.h"
#include "service/account.h"
#include "service/process.h"
#include "service/signals.h"

namespace hornbill {
namespace {

void report_usage(Messages& messages, const Layout& layout, const Pipeline& pipeline) {
    using Fractional = std::chrono::duration<double>;
    for (std::size_t thread = layout.count(Role::management); thread < layout.threads.size();
         ++thread) {
        const ThreadUsage usage = pipeline.usage(thread);
        messages.info("{:<7} {:>10} packets, busy {:7.3f} s ({:3.0f}%), waiting {:7.3f} s",
                      layout.threads[thread].name, usage.packets, Fractional{usage.busy}.count(),
                      100 * usage.busy_share(), Fractional{usage.waiting}.count());
    }
}

void print_totals(const Stats& stats, const Pipeline& pipeline, const Settings& settings,
                  std::chrono::duration<double> duration, Messages& messages) {
    const Terminal terminal{stdout};
    const bool has_summary = settings.outputs.tallies_alerts;
    const std::string totals = fmt::format("{} packets, {} flows, {} alerts", stats["decoder.pkts"],
                                           stats["flow.total"], stats["detect.alert"]);
    has_summary&& terminal.is_there() ? messages.info("{}", totals) : messages.notice("{}", totals);
    if (has_summary)
        fmt::print("{}\n",
                   summarise({stats, pipeline.alerts(), settings.outputs, duration}, terminal));
    if (const RuleProfile profile = pipeline.rule_profile(); !profile.empty())
        fmt::print("{}", describe_profile(profile, *settings.ruleset(),
                                          settings.config["profile-rules"].integer(0)));
    std::fflush(stdout);
}

// What the command's surroundings do at a run's moments.
struct Occasions {
    std::function<void()> on_start, on_reopening, on_end;
};

void run_engine(const Settings& settings, ThreadGroup& thread_group, Source& source,
                const Occasions& occasions, Messages& messages) {
    const auto start = std::chrono::steady_clock::now();
    LogWriter logs{settings.outputs};
    Pipeline pipeline{settings, thread_group, {&source}, logs, {.on_start = occasions.on_start}};
    const Signals signals{
        [&] { thread_group.take_place(thread_group.layout().signal_thread()); },
        {.stop =
             [&] {
                 messages.warning(
                     "stopping on a signal; input that is not yet read will not be inspected");
                 pipeline.stop();
             },
         .reopen =
             [&] {
                 logs.reopen();
                 occasions.on_reopening();
             },
         .reload = [&] { messages.warning("a capture keeps the rules that it began with"); }}};
    BlindSpots limits{messages};
    see_through(
        {settings, pipeline, logs, limits}, [&] { pipeline.run(); },
        [&](const Stats& stats) {
            occasions.on_end();
            report_usage(messages, thread_group.layout(), pipeline);
            print_totals(stats, pipeline, settings, std::chrono::steady_clock::now() - start,
                         messages);
        },
        messages);
}

}  // namespace

void inspect_capture(const Options& options, Messages& messages) {
    Config tree = load_config(options);
    const Setting config = tree.root();
    const bool is_watched = !options.quiet && !options.daemon;
    const bool summarises = config["summary"].boolean(Terminal{stdout}.is_there()) && is_watched;
    tree.set(fmt::format("summary={}", summarises));
    // As with Suricata, the logs of a capture go to the working directory unless -l says otherwise.
    const std::string directory = options.log_directory.value_or(".");
    Settings settings{config, all_protocols(), directory};
    const Threading threading{config, options.threads};
    const Machine machine;
    ThreadGroup thread_group{machine, plan_layout(machine.topology(), threading), messages};
    // A sensor's configuration is often borrowed by someone who could not take its account.
    const Account account{geteuid() == 0 ? config["run-as"] : Setting{}};
    Service service{options, config};
    FileSourceOptions capture = capture_options(options, config);
    ProgressLine progress;
    if (is_watched && Terminal{stderr}.redraws())
        capture.on_progress = [&](const ReadProgress& read) { progress.show(read); };
    const std::unique_ptr<Source> source = open_file_source(capture, messages);
    account.make_directory(directory, "log");
    account.assume({.priorities = threading.pin});
    const auto open_messages = [&] { configure_logging(messages, config, options, &directory); };
    open_messages();
    report_unsupported(messages, config, settings.outputs);
    report_layout(messages, thread_group.layout(), threading);
    load_rules(settings, options, machine.topology(), messages);
    leave_to_the_exit(settings.shared_ruleset());

    run_engine(settings, thread_group, *source,
               {[&] { service.announce_readiness(); }, open_messages, [&] { progress.erase(); }},
               messages);
}

void check_config(Options options, Messages& messages) {
    Config tree = load_config(options);
    const Setting config = tree.root();
    Threading threading{config, options.threads};
    if (options.live) threading.go_live(configure_live_capture(options, tree));
    Settings settings{config, all_protocols(), options.log_directory.value_or(".")};
    const Machine machine;
    configure_logging(messages, config, options, nullptr);
    report_unsupported(messages, config, settings.outputs);
    report_layout(messages, plan_layout(machine.topology(), threading), threading);
    load_rules(settings, options, machine.topology(), messages);
    leave_to_the_exit(settings.shared_ruleset());
    messages.notice("the configuration and the rules are in order");
}

}  // namespace hornbill
