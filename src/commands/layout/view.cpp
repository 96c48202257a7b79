#include "commands/layout/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/words.h"

namespace hornbill {
namespace {

// A thread that is held to one CPU goes by its name, and those that move among several by a tilde.
std::string occupants_of(const Cpu& cpu, const Layout& layout) {
    if (!cpu.allowed) return "(forbidden)";
    std::vector<std::string> names;
    bool visited = false;
    for (const ThreadPlan& thread : layout.threads) {
        if (!std::ranges::binary_search(thread.cpus, cpu.number)) continue;
        if (thread.cpus.size() == 1) names.push_back(thread.name);
        visited = visited || thread.cpus.size() > 1;
    }
    if (visited) names.emplace_back("~");
    if (names.empty() && !cpu.usable) return "(reserved)";
    return fmt::format("{}", fmt::join(names, " "));
}

// A line for each core, with a box for each of its hyperthreads.
std::string draw_machine(const Layout& layout, const Topology& topology) {
    std::map<unsigned, std::string> occupants;
    std::size_t width = 8;
    for (const Cpu& cpu : topology.cpus)
        width = std::max(width, (occupants[cpu.number] = occupants_of(cpu, layout)).size());
    const std::size_t digits = std::to_string(occupants.rbegin()->first).size();

    std::string text;
    const Cpu* previous = nullptr;
    for (const Cpu& cpu : topology.cpus) {
        const bool new_package = previous == nullptr || cpu.package != previous->package;
        const bool new_node = new_package || cpu.node != previous->node;
        if (new_package) text += fmt::format("\npackage {}", cpu.package);
        if (new_node) text += fmt::format("\n  NUMA node {}", cpu.node);
        if (new_node || cpu.core != previous->core)
            text += fmt::format("\n    core {:>{}} ", cpu.core, digits);
        text += fmt::format(" [ CPU {:>{}}  {:<{}} ]", cpu.number, digits, occupants[cpu.number],
                            width);
        previous = &cpu;
    }
    return text + '\n';
}

std::string tabulate_threads(const Layout& layout) {
    const auto row = [](auto name, auto role, auto priority, auto cpus) {
        return fmt::format("{:<10}{:<12}{:<10}{}\n", name, role, priority, cpus);
    };
    std::string text = row("thread", "role", "priority", "CPUs");
    for (const ThreadPlan& thread : layout.threads)
        text += row(thread.name, name_of(thread.role), name_of(thread.priority),
                    thread.cpus.empty()
                        ? "any (not pinned)"
                        : spell_cpus(thread.cpus) + (thread.cpus.size() > 1 ? " (~)" : ""));
    return text;
}

std::string spell_interrupts(const Card& card) {
    std::map<CpuNumbers, CpuNumbers> by_place;
    for (const Card::Interrupt& each : card.interrupts) by_place[each.cpus].push_back(each.number);
    std::vector<std::string> parts;
    parts.reserve(by_place.size());
    for (const auto& [cpus, numbers] : by_place)
        parts.push_back(fmt::format("{} on {}", spell_cpus(numbers),
                                    cpus.empty() ? "unknown CPUs" : "CPU " + spell_cpus(cpus)));
    return parts.empty() ? "unknown" : fmt::format("{}", fmt::join(parts, "; "));
}

std::string describe_card(const CardReview& review) {
    const Card& card = review.card;
    const auto known = [](const auto& value) { return value ? fmt::to_string(*value) : "unknown"; };
    std::string_view symmetry = "unknown";
    if (card.hash.is_symmetric) symmetry = *card.hash.is_symmetric ? "yes" : "no";
    return fmt::format(
        "\n{}\n  read by         {}\n  NUMA node       {}\n  receive queues  {}\n"
        "  interrupts      {}\n  symmetric hash  {}\n",
        printable(card.name), spell_names(review.readers), known(card.node), known(card.queues),
        spell_interrupts(card), symmetry);
}

std::vector<std::string> all_warnings(const Layout& layout, const std::vector<CardReview>& cards) {
    std::vector<std::string> warnings = layout.warnings;
    warnings.insert(warnings.end(), layout.advice.begin(), layout.advice.end());
    for (const CardReview& card : cards)
        warnings.insert(warnings.end(), card.warnings.begin(), card.warnings.end());
    return warnings;
}

void write_cpus(JsonWriter& json, const CpuNumbers& cpus) {
    json.open_array("cpus");
    for (const unsigned number : cpus) json.number(number);
    json.close_array();
}

void write_texts(JsonWriter& json, JsonWriter::Key key, const std::vector<std::string>& texts) {
    json.open_array(key);
    for (const std::string& text : texts) json.text(text);
    json.close_array();
}

void write_card(JsonWriter& json, const CardReview& review) {
    const Card& card = review.card;
    const auto known = [](const auto& value) { return value ? fmt::to_string(*value) : "null"; };
    json.open();
    json.text("interface", card.name);
    write_texts(json, "readers", review.readers);
    json.raw("numa_node", known(card.node));
    json.raw("receive_queues", known(card.queues));
    json.raw("symmetric_hash", known(card.hash.is_symmetric));
    json.open_array("interrupts");
    for (const Card::Interrupt& each : card.interrupts) {
        json.open();
        json.number("irq", each.number);
        write_cpus(json, each.cpus);
        json.close();
    }
    json.close_array();
    write_texts(json, "commands", review.commands);
    json.close();
}

}  // namespace

std::string describe_machine(const Topology& topology) {
    const CpuNumbers usable = topology.usable();
    return fmt::format("{}, {}, {}, {}", counted(topology.count(&Cpu::package, usable), "package"),
                       counted(topology.count(&Cpu::node, usable), "NUMA node"),
                       counted(topology.count(&Cpu::core, usable), "core"),
                       counted(usable.size(), "CPU"));
}

std::string draw_layout(const Layout& layout, const std::vector<CardReview>& cards,
                        const Topology& topology) {
    std::string text = fmt::format(
        "Usable on {} machine: {}\nRun mode {}, with {}: {}\n{}\n{}",
        topology.is_this_machine ? "this" : "the described", describe_machine(topology),
        name_of(layout.mode), counted(layout.count(Role::worker), "worker"),
        printable(layout.reason), draw_machine(layout, topology), tabulate_threads(layout));
    for (const CardReview& card : cards) text += describe_card(card);
    const std::vector<std::string> warnings = all_warnings(layout, cards);
    if (!warnings.empty() || !layout.notes.empty()) text += '\n';
    for (const std::string& note : layout.notes) text += "note: " + printable(note) + '\n';
    for (const std::string& warning : warnings) text += "warning: " + printable(warning) + '\n';
    for (const CardReview& card : cards) {
        if (card.commands.empty()) continue;
        text += fmt::format("\nTo mend {}, run as root:\n", printable(card.card.name));
        for (const std::string& command : card.commands) text += "  " + printable(command) + '\n';
    }
    return text;
}

void write_machine(JsonWriter& json, const Topology& topology) {
    json.open("machine");
    json.flag("is_this_machine", topology.is_this_machine);
    json.number("usable_cpus", topology.capacity());
    if (topology.quota) json.raw("quota", fmt::format("{:g}", *topology.quota));
    json.open_array("cpus");
    for (const Cpu& cpu : topology.cpus) {
        json.open();
        json.number("cpu", cpu.number);
        json.number("core", cpu.core);
        json.number("numa_node", cpu.node);
        json.number("package", cpu.package);
        json.flag("usable", cpu.usable);
        json.flag("allowed", cpu.allowed);
        json.close();
    }
    json.close_array();
    json.close();
}

void write_threads(JsonWriter& json, const Layout& layout, const Topology& topology) {
    const CpuNumbers usable = topology.usable();
    json.open_array("threads");
    for (const ThreadPlan& thread : layout.threads) {
        json.open();
        json.text("name", thread.name);
        json.text("role", name_of(thread.role));
        write_cpus(json, thread.cpus.empty() ? usable : thread.cpus);
        json.text("priority", name_of(thread.priority));
        json.flag("pinned", !thread.cpus.empty());
        json.close();
    }
    json.close_array();
}

std::string layout_as_json(const Layout& layout, const std::vector<CardReview>& cards,
                           const Topology& topology) {
    ByteBuffer out;
    JsonWriter json{out};
    json.open();
    write_threads(json, layout, topology);
    json.text("runmode", name_of(layout.mode));
    json.number("workers", layout.count(Role::worker));
    json.text("reason", layout.reason);
    json.open_array("sets_without_thread");
    for (const Role role : layout.sets_without_thread) json.text(name_of(role));
    json.close_array();
    write_texts(json, "notes", layout.notes);
    write_texts(json, "warnings", all_warnings(layout, cards));
    json.open_array("cards");
    for (const CardReview& card : cards) write_card(json, card);
    json.close_array();
    write_machine(json, topology);
    json.close_line();
    return std::string{out.view()};
}

}  // namespace hornbill
