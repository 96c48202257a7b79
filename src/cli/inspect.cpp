#include "cli/inspect.h"

#include <unistd.h>

#include "app/protocols.h"
#include "base/heap.h"
#include "cli/account.h"
#include "cli/messages.h"
#include "cli/profile_view.h"
#include "cli/progress.h"
#include "cli/rule_advice.h"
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

struct Inspection {
    Stats stats;
    AlertTally alerts;
    RuleProfile profile;
    std::chrono::duration<double> duration;
};

Inspection run_engine(const Blueprint& blueprint, Crew& crew, Source& source, Service& service,
                      Log& log) {
    const auto start = std::chrono::steady_clock::now();
    LogWriter logs{blueprint.outputs};
    Pipeline pipeline{
        blueprint, crew, {&source}, logs, {.on_start = [&] { service.announce_readiness(); }}};
    const Signals signals{
        [&] { crew.take_place(crew.layout().signal_thread()); }, {[&] {
            log.warning("stopping on a signal; input that is not yet read will not be inspected");
            pipeline.stop();
        }}};
    Stats stats = pipeline.run();
    logs.close();
    save_datasets(blueprint);
    report_usage(log, crew.layout(), pipeline);
    return {std::move(stats), pipeline.alerts(), pipeline.rule_profile(),
            std::chrono::steady_clock::now() - start};
}

// The warnings come last, where they are seen.
void report_inspection(const Inspection& inspection, const Blueprint& blueprint, Log& log) {
    const Stats& stats = inspection.stats;
    const Terminal terminal{stdout};
    const bool has_summary = blueprint.outputs.tallies_alerts;
    const std::string totals = fmt::format("{} packets, {} flows, {} alerts", stats["decoder.pkts"],
                                           stats["flow.total"], stats["detect.alert"]);
    has_summary&& terminal.is_there() ? log.info("{}", totals) : log.notice("{}", totals);
    if (has_summary) {
        fmt::print("{}\n",
                   summarise({stats, inspection.alerts, blueprint.outputs, inspection.duration},
                             terminal));
    }
    if (!inspection.profile.empty())
        fmt::print("{}", describe_profile(inspection.profile, *blueprint.ruleset(),
                                          blueprint.config["profile-rules"].integer(0)));
    std::fflush(stdout);
    advise_on_networks(blueprint, stats, log);
    LimitWatch{log}.warn_of_all(stats);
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
    configure_logging(log, config["logging"], options, &directory);
    report_unsupported(log, config, blueprint.outputs);
    report_layout(log, crew.layout(), threading);
    load_rules(blueprint, options, machine.topology(), log);
    leave_to_the_exit(blueprint.shared_ruleset());

    const Inspection inspection = run_engine(blueprint, crew, *source, service, log);
    progress.erase();
    report_inspection(inspection, blueprint, log);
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
