#pragma once

#include "cli/control_protocol.h"
#include "cli/rule_keeper.h"
#include "cli/signals.h"
#include "output/stats_record.h"

namespace hornbill {

// What signals and the control socket act on, in a sensor as in batch mode.
struct Controls {
    const Setting& config;
    RuleKeeper& rules;
    std::string_view running_mode, capture_mode;
    std::function<void()> stop, reopen_logs;
    std::function<StatsReport()> count;
};

// `controls` must outlive what these return.
ControlCommands common_commands(const Controls& controls);
Signals::Handlers signal_handlers(const Controls& controls);

}  // namespace hornbill
