#include "cli/batch_mode.h"

#include <future>

#include "app/protocols.h"
#include "cli/ending.h"
#include "cli/logging.h"
#include "cli/setup.h"
#include "engine/pipeline.h"
#include "service/capture_queue.h"
#include "service/control_commands.h"
#include "service/control_socket.h"
#include "service/process.h"

namespace hornbill {
namespace {

// Each capture gets an engine of its own, so that nothing but the rules carries over.
class JobRunner {
public:
    JobRunner(const Setting& config, const Machine& machine, const Layout& layout,
              CaptureQueue& queue, Messages& messages)
        : config_{config}, machine_{machine}, layout_{layout}, queue_{queue}, messages_{messages} {}

    void run(const CaptureQueue::Job& job, const std::shared_ptr<const Ruleset>& rules) try {
        // The thread that runs a group takes a place in its layout, which must not add up.
        std::async(std::launch::async, [&] { inspect(job, rules); }).get();
    } catch (const std::exception& failure) {
        messages_.error("{}: {}", job.capture.path, reason_of(failure));
    }

    StatsReport latest_report() {
        const std::scoped_lock lock{mutex_};
        return latest_;
    }

private:
    void inspect(const CaptureQueue::Job& job, const std::shared_ptr<const Ruleset>& rules) {
        Settings settings{config_, all_protocols(), job.log_directory};
        settings.take_rules(rules);
        ThreadGroup thread_group{machine_, layout_, messages_};
        const std::unique_ptr<Source> source = open_file_source(job.capture, messages_);
        LogWriter logs{settings.outputs};
        Pipeline pipeline{settings, thread_group, *source, logs};
        const auto work = [&] {
            queue_.on_interruption([&] { pipeline.stop(); });
            const auto forget = [](CaptureQueue* queue) { queue->on_interruption(nullptr); };
            const std::unique_ptr<CaptureQueue, decltype(forget)> forgetter{&queue_};
            pipeline.run();
        };
        const auto sum_up = [&](const Stats& stats) {
            const std::scoped_lock lock{mutex_};
            latest_ = pipeline.survey();
            messages_.notice("{}: {} packets, {} flows, {} alerts", job.capture.path,
                             stats["decoder.pkts"], stats["flow.total"], stats["detect.alert"]);
        };
        BlindSpots limits{messages_};
        see_through({settings, pipeline, logs, limits}, work, sum_up, messages_);
    }

    const Setting& config_;
    const Machine& machine_;
    const Layout& layout_;
    CaptureQueue& queue_;
    Messages& messages_;
    std::mutex mutex_;
    StatsReport latest_{};
};

}  // namespace

void run_batch_mode(const Options& options, const Setting& config, Messages& messages) {
    const std::string directory = service_log_directory(options, config);
    Settings settings{config, all_protocols(), directory};
    const Account account{config["run-as"]};
    const Threading threading{config, options.threads};
    const Machine machine;
    const Layout layout = plan_layout(machine.topology(), threading);
    const std::string filter = read_filter(options);
    const bool is_recursive =
        options.capture.recursive || config["pcap-file.recursive"].boolean(false);

    Service service{options, config};
    Signals::hold();
    const ControlSocket socket{control_socket_path(config), account};
    if (options.log_directory || options.daemon) account.make_directory(directory, "log");
    account.assume({.priorities = threading.pin});
    const auto open_messages = [&] { configure_logging(messages, config, options, &directory); };
    open_messages();
    report_unsupported(messages, config, settings.outputs);
    report_layout(messages, layout, threading);
    load_rules(settings, options, machine.topology(), messages);

    // A capture that is being read keeps the rules that it began with.
    RuleKeeper rules{settings, options, machine.topology(), messages, [](const RuleIdMap&) {}};
    CaptureQueue queue;
    JobRunner runner{config, machine, layout, queue, messages};
    const Controls controls{config,
                            rules,
                            name_of(layout.mode),
                            "UNIX_SOCKET",
                            [&] { queue.close(); },
                            open_messages,
                            [&] { return runner.latest_report(); }};
    ControlCommands commands = common_commands(controls);
    queue.add_commands(commands);
    const Signals signals{[] {}, signal_handlers(controls)};
    const ControlServer server{socket, std::move(commands), [] {}};

    messages.notice("engine started, and waits for captures at {}", socket.path());
    service.announce_readiness();
    while (std::optional<CaptureQueue::Job> job = queue.next()) {
        job->capture.filter = filter.empty() ? config["bpf-filter"].text() : filter;
        job->capture.recursive = is_recursive;
        runner.run(*job, rules.current().ruleset);
    }
}

}  // namespace hornbill
