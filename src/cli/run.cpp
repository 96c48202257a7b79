#include "cli/run.h"

#include "app/protocols.h"
#include "base/error.h"
#include "cli/batch_mode.h"
#include "cli/inspect.h"
#include "cli/installation.h"
#include "cli/keyword_list.h"
#include "cli/listings.h"
#include "cli/sensor.h"
#include "cli/setup.h"
#include "commands/ctl/command.h"
#include "commands/explain/command.h"
#include "commands/layout/view.h"
#include "commands/report/command.h"
#include "commands/tune/command.h"
#include "threads/machine.h"

namespace hornbill {
namespace {

void show_layout(const Options& options, const Setting& config) {
    if (!options.words.empty())
        throw Error{"layout takes only options, not '{}'", options.words.front()};
    Threading threading{config, options.threads, options.interface};
    if (options.live) threading.go_live({config, *options.live});
    const Machine machine{options.interface};
    Layout layout = plan_layout(machine.topology(), threading);
    if (threading.pin && machine.topology().is_this_machine && !machine.can_pin())
        layout.warnings.emplace_back("this system cannot pin threads, so all will run unpinned");
    fmt::print("{}", (options.as_json ? layout_as_json : draw_layout)(layout, machine.topology()));
}

void show_config(const Options& options, Messages& messages) {
    const Config config = load_config(options);
    check_assignments(options, config.root(), messages);
    fmt::print("{}", dump_config(config.root()));
}

void show_list(std::string (*list)(const ProtocolList&), const Options& options) {
    const Config config = load_config(options);
    fmt::print("{}", list({all_protocols(), config["app-layer.protocols"]}));
}

void run_engine(const Options& options, Messages& messages) {
    if (options.live) {
        run_sensor(options, messages);
    } else if (options.names_socket && options.capture.path.empty()) {
        run_batch_mode(options, load_config(options).root(), messages);
    } else {
        inspect_capture(options, messages);
    }
}

void explain_rule(Options options, Messages& messages) {
    if (options.words.empty()) throw Error{"name a rule: hornbill explain SID -r CAPTURE"};
    const std::string sid = options.words.front();
    options.words.erase(options.words.begin());  // the rest is a BPF filter
    const Config config = load_config(options);
    const auto capture = open_file_source(capture_options(options, config.root()), messages);
    run_explain(sid, config.root(), rule_sources(options, config.root()), *capture, messages);
}
}  // namespace

void run(const Options& options, Messages& messages) {
    using enum Options::Command;
    switch (options.command) {
        case run: run_engine(options, messages); break;
        case ctl: send_command(options, load_config(options).root()); break;
        case explain: explain_rule(options, messages); break;
        case report: run_report(options.words, messages); break;
        case test_config: check_config(options, messages); break;
        case layout: show_layout(options, load_config(options).root()); break;
        case tune: tune_threads(options, load_config(options).root(), messages); break;
        case help: fmt::print("{}", usage()); break;
        case version: fmt::print("{}", version_line()); break;
        case build_info: fmt::print("{}", hornbill::build_info()); break;
        case dump_config: show_config(options, messages); break;
        case list_protocols: show_list(hornbill::list_protocols, options); break;
        case list_hooks: show_list(hornbill::list_hooks, options); break;
        case list_frames: show_list(hornbill::list_frames, options); break;
        case list_keywords:
            fmt::print("{}", hornbill::list_keywords(Vocabulary{ProtocolList{all_protocols(), {}}},
                                                     options.list_format));
            break;
        case list_runmodes:
            for (const RunModeInfo& mode : run_modes)
                fmt::print("{:<8} {}\n", mode.name, mode.help);
            fmt::print("{:<8} {}\n", workers_mode.name, workers_mode.help);
            break;
    }
}

}  // namespace hornbill
