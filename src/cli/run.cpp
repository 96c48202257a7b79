#include "cli/run.h"

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <future>

#include "app/protocols.h"
#include "base/failure.h"
#include "base/heap.h"
#include "capture/filter.h"
#include "cli/confine.h"
#include "cli/launch.h"
#include "cli/profile_view.h"
#include "cli/progress.h"
#include "commands/setup.h"
#include "commands/summary.h"
#include "engine/analysis/reports.h"
#include "rules/requirements.h"
#include "service/capture_queue.h"
#include "service/confinement.h"
#include "service/control_commands.h"

namespace hornbill {
namespace {

void report_usage(Messages& messages, const Layout& layout, const Engine& engine) {
    for (std::size_t thread = layout.count(Role::management); thread < layout.threads.size();
         ++thread) {
        const ThreadUsage usage = engine.usage(thread);
        messages.info("{:<7} {:>10} packets, busy {:7.3f} s ({:3.0f}%), waiting {:7.3f} s",
                      layout.threads[thread].name, usage.packets, Duration{usage.busy}.count(),
                      100 * usage.busy_share(), Duration{usage.waiting}.count());
    }
}

void print_totals(const Launch& launch, const Engine& engine, const Stats& stats, Duration took) {
    const Terminal terminal{stdout};
    const bool has_summary = launch.facts.tallies_alerts;
    report_usage(launch.messages, launch.layout, engine);
    if (has_summary && terminal.is_there()) {
        launch.messages.info("{}", spell_totals(stats));
    } else {
        launch.messages.notice("{}", spell_totals(stats));
    }
    if (has_summary)
        fmt::print("{}\n",
                   summarise({stats, engine.alerts(), launch.settings.outputs, took}, terminal));
    if (const RuleProfile profile = engine.rule_profile(); !profile.empty())
        fmt::print("{}", describe_profile(profile, *engine.rules(), launch.options.profiled_rules));
    std::fflush(stdout);
}

void print_projection(const Projection& projection) {
    fmt::print("critical path: {}, {:.0f}% of {:.3f} s\n", name_of(projection.critical),
               100 * projection.critical_share, projection.time.count());
    fmt::print("projected on {} cores: {:.1f} times one core\n", projection.cores,
               projection.speed());
}

// Whether the input is a directory that is watched, and so has no end.
bool is_endless(const FileSourceOptions& capture) {
    std::error_code left_to_open;
    return capture.continuous && std::filesystem::is_directory(capture.path, left_to_open);
}

// Once every thread is there. A projection starts one more.
void finish_starting(const Launch& launch, Process& process) {
    if (launch.service.forbids_processes && !launch.options.projects) forbid_new_processes();
    process.announce_readiness();
}

void run_on_files(const Launch& launch, Process& process) {
    Messages& messages = launch.messages;
    FileSourceOptions capture = launch.capture;
    ProgressLine progress;
    if (!launch.options.quiet && !launch.options.daemon && Terminal{stderr}.redraws())
        capture.on_progress = [&](const ReadProgress& read) { progress.show(read); };
    const std::unique_ptr<Source> source = open_file_source(capture, messages);
    const bool watches = is_endless(capture);
    if (watches) Signals::hold();
    const std::unique_ptr<ControlSocket> socket = watches ? launch.open_socket() : nullptr;
    launch.drop_privileges();
    launch.announce();

    ThreadGroup threads{launch.machine, launch.layout, messages};
    const auto serve = [&](std::shared_ptr<const Ruleset> rules, Service::Parts parts) {
        confine(launch, {process, socket.get(), rules.get(), watches});
        const auto start = std::chrono::steady_clock::now();
        const auto sum_up = [&](const Engine& ended, const Stats& stats) {
            progress.erase();
            print_totals(launch, ended, stats, std::chrono::steady_clock::now() - start);
        };
        Engine engine{launch.settings,
                      {.rules = std::move(rules),
                       .sources = {source.get()},
                       .threads = &threads,
                       .is_traced = launch.options.projects,
                       .is_endless = watches,
                       .on_start = [&] { finish_starting(launch, process); },
                       .on_end = sum_up},
                      messages};
        Service{std::move(parts), messages}.run(engine, watches);
        if (launch.options.projects)
            print_projection(engine.project(launch.layout.count(Role::worker)));
    };
    Service::Parts parts = launch.service_parts();
    parts.threads = &threads;
    if (watches) {
        RuleKeeper rules = launch.keep_rules();
        parts.rules = &rules;
        parts.socket = socket.get();
        parts.capture_mode = "PCAP_FILE";
        serve(rules.current().ruleset, std::move(parts));
    } else {
        const std::shared_ptr<const Ruleset> rules = launch.load_rules();
        leave_to_the_exit(rules);
        parts.on_stop = [&] {
            messages.warning(
                "stopping on a signal; input that is not yet read will not be inspected");
        };
        serve(rules, std::move(parts));
    }
}

void run_sensor(const Launch& launch, const LiveSettings& live, Process& process) {
    Messages& messages = launch.messages;
    const Layout& layout = launch.layout;
    Signals::hold();
    LiveCapture capture{live, layout.workers_read() ? layout.count(Role::worker) : 1,
                        std::bind_front(&Layout::readers_of, &layout), layout.workers_read(),
                        messages};
    Rejecter rejecter{live, launch.options.reject_device};
    const std::unique_ptr<ControlSocket> socket = launch.open_socket();
    launch.drop_privileges();
    launch.announce();
    RuleKeeper rules = launch.keep_rules();
    confine(launch, {process, socket.get(), rules.current().ruleset.get(), true});

    ThreadGroup threads{launch.machine, layout, messages};
    const auto sum_up = [&](const Engine&, const Stats& stats) {
        messages.notice("{} packets, {} dropped by the kernel, {} flows, {} alerts",
                        stats["decoder.pkts"], stats["capture.kernel_drops"], stats["flow.total"],
                        stats["detect.alert"]);
    };
    Engine engine{launch.settings,
                  {.rules = rules.current().ruleset,
                   .sources = capture.sources(),
                   .threads = &threads,
                   .rejecter = &rejecter,
                   .cure_for_drops = live.method->cure_for_drops,
                   .on_start = [&] { finish_starting(launch, process); },
                   .on_end = sum_up},
                  messages};
    Service::Parts parts = launch.service_parts();
    parts.rules = &rules;
    parts.socket = socket.get();
    parts.threads = &threads;
    parts.capture_mode = live.method->name;
    parts.own_commands = interface_commands(capture, engine);
    Service{std::move(parts), messages}.run(engine, true);
}

// Each capture gets an engine of its own, so that nothing but the rules carries over.
void run_job(const Launch& launch, const CaptureQueue::Job& job, CaptureQueue& queue,
             Service& service) {
    Messages& messages = launch.messages;
    const Settings settings{launch.config, all_protocols(), {.log_directory = job.log_directory}};
    const std::unique_ptr<Source> source = open_file_source(job.capture, messages);
    ThreadGroup threads{launch.machine, launch.layout, messages};
    const auto sum_up = [&](const Engine&, const Stats& stats) {
        messages.notice("{}: {}", job.capture.path, spell_totals(stats));
    };
    Engine engine{settings,
                  {.rules = service.parts().rules->current().ruleset,
                   .sources = {source.get()},
                   .threads = &threads,
                   .is_endless = is_endless(job.capture),
                   .on_end = sum_up},
                  messages};
    queue.on_interruption([&] { engine.stop(); });
    const auto forget = [](CaptureQueue* from) { from->on_interruption(nullptr); };
    const std::unique_ptr<CaptureQueue, decltype(forget)> forgetter{&queue};
    service.run(engine, is_endless(job.capture));
}

// The rules stay loaded, and captures come through the control socket.
void run_queue(const Launch& launch, Process& process) {
    Messages& messages = launch.messages;
    Signals::hold();
    const ControlSocket socket{launch.service.socket_path(), launch.account};
    launch.drop_privileges();
    launch.announce();
    RuleKeeper rules = launch.keep_rules();
    launch.rehearse(rules.current().ruleset);
    confine(launch, {process, &socket, rules.current().ruleset.get(), true});

    CaptureQueue queue;
    Service::Parts parts = launch.service_parts();
    parts.rules = &rules;
    parts.socket = &socket;
    parts.capture_mode = "UNIX_SOCKET";
    parts.on_stop = [&] { queue.close(); };
    queue.add_commands(parts.own_commands);
    Service service{std::move(parts), messages};
    service.listen();
    messages.notice("engine started, and waits for captures at {}", socket.path());
    process.announce_readiness();
    while (std::optional<CaptureQueue::Job> job = queue.next()) {
        job->capture.filter = launch.capture.filter;
        job->capture.recursive = launch.capture.recursive;
        try {
            // The thread that runs a group takes a place in its layout, which must not add up.
            std::async(std::launch::async, [&] { run_job(launch, *job, queue, service); }).get();
        } catch (const std::exception& failure) {
            messages.error("{}: {}", job->capture.path, reason_of(failure));
        }
    }
}

}  // namespace

void run_engine(const Invocation& call) {
    const Options& options = call.options;
    const Launch launch{call};
    if (!options.live && !options.names_socket) require_capture(options);
    Process process{launch.service, options.daemon, options.pid_file};
    if (launch.live) {
        run_sensor(launch, *launch.live, process);
    } else if (options.capture.path.empty()) {
        run_queue(launch, process);
    } else {
        run_on_files(launch, process);
    }
}

void test_config(const Invocation& call) {
    const Launch launch{call};
    const PacketFilter filter{launch.capture.filter};
    launch.announce_trial();
    const std::shared_ptr<const Ruleset> rules = launch.load_rules();
    leave_to_the_exit(rules);
    launch.rehearse(rules);
    // Rules are often tested by someone who could not write the sensor's logs.
    const bool reads_files = !launch.capture.path.empty();
    if (reads_files || launch.live || call.options.log_directory)
        LogWriter::check(launch.settings.outputs, !reads_files);
    call.messages.notice("the configuration and the rules are in order");
}

// Refused rules are a finding like any other, and no failure.
void analyse_engine(const Invocation& call) {
    const Launch launch{call};
    const std::string& directory = launch.facts.log_directory;
    launch.account.make_directory(directory, "log");
    launch.announce_trial();
    RuleSources sources = call.options.rules;
    sources.run = launch.settings.rule_facts();
    const RuleAnalysis analysis{
        load_rules(launch.config, sources, launch.settings.protocols, call.messages)};
    write_analysis(analysis, launch.config, directory);
    call.messages.notice("{} rules analysed, {} refused; the reports are in {}",
                         analysis.rules().size(), analysis.refused().size(), directory);
}

void dump_features(const Invocation& call) {
    const Launch launch{call};
    for (const std::string_view feature :
         provided_features(Vocabulary{launch.settings.protocols}, launch.settings.rule_facts()))
        fmt::print("provided feature name: {}\n", feature);
}

}  // namespace hornbill
