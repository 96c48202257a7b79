#include "cli/sensor.h"

#include "app/protocols.h"
#include "base/error.h"
#include "capture/live_source.h"
#include "cli/control_commands.h"
#include "cli/control_socket.h"
#include "cli/ending.h"
#include "cli/messages.h"
#include "cli/service.h"
#include "cli/setup.h"
#include "engine/pipeline.h"

namespace hornbill {
namespace {

// With `auto`, a sensor does without the socket rather than not start.
std::unique_ptr<ControlSocket> open_control_socket(const Setting& config, const Account& account,
                                                   Log& log) {
    const Setting enabled = config["unix-command.enabled"];
    if (!enabled.boolean_or_auto(true)) return nullptr;
    try {
        return std::make_unique<ControlSocket>(control_socket_path(config), account);
    } catch (const Error& error) {
        if (enabled.boolean_or_auto(false)) throw;
        log.warning("{}; going on without a control socket", error.what());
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
void serve(Pipeline& pipeline, Crew& crew, const Controls& controls, const LiveCapture& capture,
           const ControlSocket* socket) {
    const Signals signals{[&] { crew.take_place(crew.layout().signal_thread()); },
                          signal_handlers(controls)};
    std::optional<ControlServer> server;
    if (socket != nullptr) {
        ControlCommands commands = common_commands(controls);
        add_interface_commands(commands, capture, pipeline);
        server.emplace(*socket, std::move(commands), [&] {
            ThreadPlan plan = crew.layout().signal_thread();
            plan.name = "control";
            crew.take_place(plan);
        });
    }
    pipeline.run();
}

}  // namespace

void run_sensor(Options options, Log& log) {
    Config tree = load_config(options);
    const Setting config = tree.root();
    const LiveSettings settings = configure_live_capture(options, tree);
    const std::string directory = service_log_directory(options, config);
    Blueprint blueprint{config, all_protocols(), directory};
    const Account account{config["run-as"]};
    Threading threading{config, options.threads, settings.interfaces.front().name};
    threading.go_live(settings);
    const Machine machine{threading.autopin ? settings.interfaces.front().name : ""};
    Crew crew{machine, plan_layout(machine.topology(), threading), log};
    const Layout& layout = crew.layout();

    // All that takes privileges comes first, and the slow step last.
    Service service{options, config};
    Signals::hold();
    LiveCapture capture{settings, layout.workers_read() ? layout.count(Role::worker) : 1,
                        layout.workers_read(), log};
    Rejecter rejecter{settings, options.reject_device};
    const std::unique_ptr<ControlSocket> socket = open_control_socket(config, account, log);
    account.make_directory(directory, "log");
    account.assume(
        {.verdicts = settings.method == CaptureMethod::nfqueue, .priorities = threading.pin});

    configure_logging(log, config["logging"], options, &directory);
    report_unsupported(log, config, blueprint.outputs);
    report_layout(log, layout, threading);
    LogWriter logs{blueprint.outputs, log};
    load_rules(blueprint, options, machine.topology(), log);

    LimitWatch limits{log, settings.cure_for_drops()};
    Pipeline pipeline{blueprint,
                      crew,
                      capture.sources(),
                      logs,
                      {&rejecter, [&] { service.announce_readiness(); },
                       [&](const Stats& stats) { limits.warn_of_new(stats); }}};
    RuleKeeper rules{blueprint, options, machine.topology(), log,
                     [&](const Succession& succession) { pipeline.adopt(succession); }};
    const Controls controls{config,
                            rules,
                            name_of(layout.mode),
                            settings.method_name(),
                            [&] { pipeline.stop(); },
                            [&] {
                                logs.reopen();
                                configure_logging(log, config["logging"], options, &directory);
                            },
                            [&] { return pipeline.survey(); }};
    see_through(
        {blueprint, pipeline, logs, limits},
        [&] { serve(pipeline, crew, controls, capture, socket.get()); },
        [&](const Stats& stats) {
            log.notice("{} packets, {} dropped by the kernel, {} flows, {} alerts",
                       stats["decoder.pkts"], stats["capture.kernel_drops"], stats["flow.total"],
                       stats["detect.alert"]);
        },
        log);
}

}  // namespace hornbill
