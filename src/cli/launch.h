#pragma once

#include <memory>
#include <optional>

#include "commands/command.h"
#include "service/process.h"
#include "service/service.h"

namespace hornbill {

// What every run settles, and may be refused for, before it opens anything; and the steps that all
// kinds of run take after that.
struct Launch {
    explicit Launch(const Invocation& invocation);

    // With `unix-command.enabled: auto`, a run does without the socket rather than not start.
    std::unique_ptr<ControlSocket> open_socket() const;
    // Once all that takes privileges is done.
    void drop_privileges() const;
    // Opens the log of messages, and says there what the settings have led to.
    void announce(bool to_console_only = false) const;
    // The same, for a run that only looks at the rules.
    void announce_trial() const;
    std::shared_ptr<const Ruleset> load_rules() const;
    // The same, for a run that reloads them.
    RuleKeeper keep_rules() const;
    // Builds an engine, so that all is refused that any would refuse, and does not run it.
    void rehearse(std::shared_ptr<const Ruleset> rules) const;
    // Those that every service has.
    Service::Parts service_parts() const;

    const Invocation& call;
    const Options& options;
    Messages& messages;
    const Config tree;
    const Setting config;
    const std::vector<std::string> warnings;  // they wait for the log of messages
    const std::optional<LiveSettings> live;
    const FileSourceOptions capture;
    const RunFacts facts;
    const Settings settings;
    const ServiceSettings service;
    const Account account;
    const Threading threading;
    const Machine machine;
    const Layout layout;
};

}  // namespace hornbill
