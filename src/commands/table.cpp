#include <array>

#include "commands/carve/command.h"
#include "commands/ctl/command.h"
#include "commands/explain/command.h"
#include "commands/hunt/command.h"
#include "commands/layout/command.h"
#include "commands/report/command.h"
#include "commands/test/command.h"
#include "commands/tune/command.h"

namespace hornbill {

std::span<const Command* const> all_commands() {
    static constexpr std::array commands{
        &carve_command, &ctl_command,    &explain_command, &test_command,
        &hunt_command,  &report_command, &layout_command,  &tune_command,
    };
    return commands;
}

}  // namespace hornbill
