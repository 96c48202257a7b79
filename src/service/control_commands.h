#pragma once

#include "engine/rule_keeper.h"
#include "output/stats_record.h"
#include "service/control_protocol.h"
#include "service/signals.h"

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
