#include "commands/layout/command.h"

#include <array>

#include "base/error.h"
#include "commands/layout/view.h"
#include "threads/machine.h"

namespace hornbill {
namespace {

void show_layout(const Invocation& call) {
    const Options& options = call.options;
    if (!options.operands.empty())
        throw Error{"layout takes only options, not '{}'", options.operands.front()};
    const Config config = call.load_config();
    const std::string interface = options.own("interface").value_or("");
    Threading threading{config.root(), options.threads, interface};
    if (options.live) threading.go_live({config.root(), *options.live});
    const Machine machine{interface};
    Layout layout = plan_layout(machine.topology(), threading);
    if (threading.pin && machine.topology().is_this_machine && !machine.can_pin())
        layout.warnings.emplace_back("this system cannot pin threads, so all will run unpinned");
    const auto show = options.own("json") ? layout_as_json : draw_layout;
    fmt::print("{}", show(layout, machine.topology()));
}

constexpr auto layout_flags = std::to_array<Flag>({
    {'\0', "json", "", "print JSON"},
    {'\0', "interface", "NAME", "plan with this interface's own CPU sets, and autopin"},
});

}  // namespace

constinit const Command layout_command{
    .name = "layout",
    .synopsis = "[OPTIONS]",
    .help = "draw the machine with the threads on it",
    .run = show_layout,
    .own_flags = layout_flags,
};

}  // namespace hornbill
