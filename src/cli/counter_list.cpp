#include "cli/counter_list.h"

#include <fmt/format.h>

#include <vector>

#include "commands/counter_rows.h"

namespace hornbill {

std::string list_counters(Protocols protocols) {
    std::string blind_spots, others;
    std::vector<std::string_view> absent;
    for (const auto& [name, kind, help, cure] : all_counter_rows(protocols)) {
        if (kind == CounterRow::Kind::absent) {
            absent.push_back(name);
        } else if (kind == CounterRow::Kind::configured) {
            blind_spots +=
                fmt::format("| `{}` | {} were inspected only in part | `{}` |\n", name, help, cure);
        } else if (!cure.empty()) {
            blind_spots += fmt::format("| `{}` | {} | {} |\n", name, help, cure);
        } else {
            others += fmt::format("| `{}` | {} |\n", name, help);
        }
    }
    return fmt::format(
        "# Counters\n\nMade by `hornbill --list-counters`. They are in `stats.log`, in EVE's "
        "`stats` record and in\n`dump-counters`. A `*` stands for a label, such as a protocol.\n\n"
        "## What was not inspected or logged\n\nEach of these gets a warning.\n\n"
        "| Counter | So many | Cure |\n|---|---|---|\n{}\n"
        "## The others\n\n| Counter | So many |\n|---|---|\n{}\n"
        "## Always 0\n\nThese count mechanisms that Hornbill lacks. Tools expect them.\n\n`{}`\n",
        blind_spots, others, fmt::join(absent, "`,\n`"));
}

}  // namespace hornbill
