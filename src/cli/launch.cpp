#include "cli/launch.h"

#include <sys/stat.h>
#include <unistd.h>

#include "app/protocols.h"
#include "base/error.h"
#include "base/terminal.h"
#include "cli/logging.h"
#include "cli/setup.h"
#include "commands/setup.h"
#include "engine/memory_source.h"

namespace hornbill {
namespace {

bool reads_files(const Options& options) { return !options.capture.path.empty(); }

RunFacts facts_of(const Options& options, const Setting& config,
                  const std::optional<LiveSettings>& live) {
    const EngineSettings engine{config};
    RunFacts facts{
        // As with Suricata, the logs of a capture go to the working directory.
        .log_directory =
            options.log_directory.value_or(reads_files(options) ? "." : engine.log_directory),
        .is_inline = live && live->is_inline(),
        .tallies_alerts = reads_files(options) && !options.quiet && !options.daemon &&
                          is_on(engine.summary, Terminal{stdout}.is_there()),
        .profiles_rules = options.profiled_rules > 0,
    };
    if (live && !options.chooses_checksums) facts.checksums = live->checksums;
    return facts;
}

// A sensor's configuration is often borrowed by someone who could not take its account.
Account account_of(const Options& options, const ServiceSettings& service) {
    if (reads_files(options) && geteuid() != 0) return {};
    return {service.user, service.group};
}

}  // namespace

Launch::Launch(const Invocation& invocation)
    : call{invocation},
      options{call.options},
      messages{call.messages},
      tree{read_config(options)},
      config{tree.root()},
      warnings{program_schema().check(config)},
      live{live_settings_of(options, config)},
      capture{live ? FileSourceOptions{} : capture_options(options, config)},
      facts{facts_of(options, config, live)},
      settings{config, all_protocols(), facts},
      service{config},
      account{account_of(options, service)},
      threading{threading_of(config, options.threads, live)},
      machine{threading.autopin ? threading.interface_names() : std::vector<std::string>{}},
      layout{plan_layout(machine.topology(), threading)} {}

std::unique_ptr<ControlSocket> Launch::open_socket() const {
    // Unless it is asked to, a run on files leaves the usual path to the machine's sensor.
    if (!is_on(service.has_socket, live || !service.socket_name.empty())) return nullptr;
    try {
        return std::make_unique<ControlSocket>(service.socket_path(), account);
    } catch (const Error& error) {
        if (service.has_socket == Toggle::on) throw;
        messages.warning("{}; going on without a control socket", error.what());
        return nullptr;
    }
}

void Launch::drop_privileges() const {
    // A queue of captures logs only its messages there.
    if (live || reads_files(options) || options.log_directory || options.daemon)
        account.make_directory(facts.log_directory, "log");
    account.assume({.verdicts = live && live->method->is_queue,
                    .priorities = threading.pin,
                    .sockets = live && !live->method->is_queue,
                    .buffers = live && live->copies()});
}

void Launch::announce(bool to_console_only) const {
    configure_logging(messages, config, options, to_console_only ? nullptr : &facts.log_directory);
    for (const std::string& warning : warnings) messages.warning("{}", warning);
    report_layout(messages, layout, threading);
}

// A log that root left in a sensor's directory would be one that the sensor cannot write.
void Launch::announce_trial() const {
    struct stat directory{};
    const bool may_log = ::stat(facts.log_directory.c_str(), &directory) == 0 &&
                         (options.log_directory || directory.st_uid == geteuid());
    announce(!may_log);
}

std::shared_ptr<const Ruleset> Launch::load_rules() const {
    return first_rules(settings, config, rule_request(options, machine.topology()), messages);
}

RuleKeeper Launch::keep_rules() const {
    return {settings, load_rules(), rule_request(options, machine.topology()), call.load_config,
            messages};
}

void Launch::rehearse(std::shared_ptr<const Ruleset> rules) const {
    MemorySource nothing;
    const Engine engine{settings,
                        {.rules = std::move(rules),
                         .sources = {&nothing},
                         .is_rehearsal = true,
                         .is_endless = !reads_files(options)},
                        messages};
}

Service::Parts Launch::service_parts() const {
    return {
        .config = config,
        .running_mode = name_of(layout.mode),
        .metrics_address = service.metrics_address,
        .on_reopening =
            [this] { configure_logging(messages, config, options, &facts.log_directory); },
    };
}

}  // namespace hornbill
