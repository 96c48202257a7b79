#include "cli/sensor.h"

#include "app/protocols.h"
#include "base/error.h"
#include "capture/live/live_source.h"
#include "cli/ending.h"
#include "cli/logging.h"
#include "cli/setup.h"
#include "engine/pipeline.h"
#include "service/control_commands.h"
#include "service/control_socket.h"
#include "service/process.h"

namespace hornbill {
namespace {

// With `auto`, a sensor does without the socket rather than not start.
std::unique_ptr<ControlSocket> open_control_socket(const Setting& config, const Account& account,
                                                   Messages& messages) {
    const Setting enabled = config["unix-command.enabled"];
    if (!enabled.boolean_or_auto(true)) return nullptr;
    try {
        return std::make_unique<ControlSocket>(control_socket_path(config), account);
    } catch (const Error& error) {
        if (enabled.boolean_or_auto(false)) throw;
        messages.warning("{}; going on without a control socket", error.what());
        return nullptr;
    }
}

void add_interface_commands(ControlCommands& commands, const LiveCapture& capture,
                            Pipeline& pipeline) {
    commands["iface-list"] = [&](const CommandArguments&, JsonWriter& json) {
        json.open();
        json.number("count", capture.interfaces().size());
        json.open_array("ifaces");
        for (const Interface& interface : capture.interfaces()) json.text(interface.name);
        json.close_array();
        json.close();
    };
    commands["iface-stat"] = [&](const CommandArguments& arguments, JsonWriter& json) {
        const auto interface =
            std::ranges::find(capture.interfaces(), arguments.text("iface"), &Interface::name);
        if (interface == capture.interfaces().end()) throw Error{"Iface does not exist"};
        const Stats totals = pipeline.survey().totals;
        json.open();
        json.number("pkts", interface->packets);
        json.number("drop", interface->drops);
        // These two are not counted for each interface.
        if (capture.interfaces().size() == 1) {
            json.number("invalid-checksums", totals["tcp.invalid_checksum"]);
            json.number("bypassed", totals["flow_bypassed.local_pkts"]);
        }
        json.close();
    };
}

// Runs the pipeline, with signals and the control socket acting on it.
void serve(Pipeline& pipeline, ThreadGroup& thread_group, const Controls& controls,
           const LiveCapture& capture, const ControlSocket* socket) {
    const Signals signals{[&] { thread_group.take_place(thread_group.layout().signal_thread()); },
                          signal_handlers(controls)};
    std::optional<ControlServer> server;
    if (socket != nullptr) {
        ControlCommands commands = common_commands(controls);
        add_interface_commands(commands, capture, pipeline);
        server.emplace(*socket, std::move(commands), [&] {
            ThreadPlan plan = thread_group.layout().signal_thread();
            plan.name = "control";
            thread_group.take_place(plan);
        });
    }
    pipeline.run();
}

}  // namespace

void run_sensor(Options options, Messages& messages) {
    Config tree = load_config(options);
    const Setting config = tree.root();
    const LiveSettings live = configure_live_capture(options, tree);
    const std::string directory = service_log_directory(options, config);
    Settings settings{config, all_protocols(), directory};
    const Account account{config["run-as"]};
    Threading threading{config, options.threads, live.interfaces.front().name};
    threading.go_live(live);
    const Machine machine{threading.autopin ? live.interfaces.front().name : ""};
    ThreadGroup thread_group{machine, plan_layout(machine.topology(), threading), messages};
    const Layout& layout = thread_group.layout();

    // All that takes privileges comes first, and the slow step last.
    Service service{options, config};
    Signals::hold();
    LiveCapture capture{live, layout.workers_read() ? layout.count(Role::worker) : 1,
                        layout.workers_read(), messages};
    Rejecter rejecter{live, options.reject_device};
    const std::unique_ptr<ControlSocket> socket = open_control_socket(config, account, messages);
    account.make_directory(directory, "log");
    account.assume(
        {.verdicts = live.method == CaptureMethod::nfqueue, .priorities = threading.pin});

    configure_logging(messages, config, options, &directory);
    report_unsupported(messages, config, settings.outputs);
    report_layout(messages, layout, threading);
    LogWriter logs{settings.outputs, messages};
    load_rules(settings, options, machine.topology(), messages);

    BlindSpots limits{messages, live.cure_for_drops()};
    Pipeline pipeline{settings,
                      thread_group,
                      capture.sources(),
                      logs,
                      {&rejecter, [&] { service.announce_readiness(); },
                       [&](const Stats& stats) { limits.warn_of_new(stats); }}};
    RuleKeeper rules{settings, options, machine.topology(), messages,
                     [&](const RuleIdMap& id_map) { pipeline.adopt(id_map); }};
    const Controls controls{config,
                            rules,
                            name_of(layout.mode),
                            live.method_name(),
                            [&] { pipeline.stop(); },
                            [&] {
                                logs.reopen();
                                configure_logging(messages, config, options, &directory);
                            },
                            [&] { return pipeline.survey(); }};
    see_through(
        {settings, pipeline, logs, limits},
        [&] { serve(pipeline, thread_group, controls, capture, socket.get()); },
        [&](const Stats& stats) {
            messages.notice("{} packets, {} dropped by the kernel, {} flows, {} alerts",
                            stats["decoder.pkts"], stats["capture.kernel_drops"],
                            stats["flow.total"], stats["detect.alert"]);
        },
        messages);
}

}  // namespace hornbill
