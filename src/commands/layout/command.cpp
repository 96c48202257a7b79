#include "commands/layout/command.h"

#include <array>

#include "base/error.h"
#include "commands/layout/view.h"
#include "commands/setup.h"
#include "threads/machine.h"

namespace hornbill {
namespace {

void show_layout(const Invocation& call) {
    const Options& options = call.options;
    if (!options.operands.empty())
        throw Error{"layout takes only options, not '{}'", options.operands.front()};
    const Config config = call.load_config();
    const std::optional<LiveSettings> live = live_settings_of(options, config.root());
    Threading threading = threading_of(config.root(), options.threads, live);
    if (const auto interface = options.own("interface"); interface && !live)
        threading.intakes = {{*interface}};
    const Machine machine{threading.interface_names()};
    Layout layout = plan_layout(machine.topology(), threading);
    if (threading.pin && machine.topology().is_this_machine && !machine.can_pin())
        layout.warnings.emplace_back("this system cannot pin threads, so all will run unpinned");
    std::vector<CardReview> cards;
    if (live && !live->method->is_queue)
        for (const InterfaceSettings& each : live->interfaces)
            cards.push_back(review_card(find_card(each.name, machine.topology()), each.fanout,
                                        layout, machine.topology()));
    const auto show = options.own("json") ? layout_as_json : draw_layout;
    fmt::print("{}", show(layout, cards, machine.topology()));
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
