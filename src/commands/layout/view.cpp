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
    if (!cpu.usable) return "(not usable)";
    std::vector<std::string> names;
    bool visited = false;
    for (const ThreadPlan& thread : layout.threads) {
        if (!std::ranges::binary_search(thread.cpus, cpu.number)) continue;
        if (thread.cpus.size() == 1) names.push_back(thread.name);
        visited = visited || thread.cpus.size() > 1;
    }
    if (visited) names.emplace_back("~");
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

std::vector<std::string> all_warnings(const Layout& layout) {
    std::vector<std::string> warnings = layout.warnings;
    warnings.insert(warnings.end(), layout.advice.begin(), layout.advice.end());
    return warnings;
}

void write_texts(JsonWriter& json, JsonWriter::Key key, const std::vector<std::string>& texts) {
    json.open_array(key);
    for (const std::string& text : texts) json.text(text);
    json.close_array();
}

}  // namespace

std::string describe_machine(const Topology& topology) {
    const CpuNumbers usable = topology.usable();
    return fmt::format("{}, {}, {}, {}", counted(topology.count(&Cpu::package, usable), "package"),
                       counted(topology.count(&Cpu::node, usable), "NUMA node"),
                       counted(topology.count(&Cpu::core, usable), "core"),
                       counted(usable.size(), "CPU"));
}

std::string draw_layout(const Layout& layout, const Topology& topology) {
    std::string text =
        fmt::format("Usable on {} machine: {}\nRun mode {}, with {}: {}\n{}\n{}",
                    topology.is_this_machine ? "this" : "the described", describe_machine(topology),
                    name_of(layout.mode), counted(layout.count(Role::worker), "worker"),
                    layout.reason, draw_machine(layout, topology), tabulate_threads(layout));
    const std::vector<std::string> warnings = all_warnings(layout);
    if (!warnings.empty() || !layout.notes.empty()) text += '\n';
    for (const std::string& note : layout.notes) text += "note: " + printable(note) + '\n';
    for (const std::string& warning : warnings) text += "warning: " + printable(warning) + '\n';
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
        json.open_array("cpus");
        for (const unsigned number : thread.cpus.empty() ? usable : thread.cpus)
            json.number(number);
        json.close_array();
        json.text("priority", name_of(thread.priority));
        json.flag("pinned", !thread.cpus.empty());
        json.close();
    }
    json.close_array();
}

std::string layout_as_json(const Layout& layout, const Topology& topology) {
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
    write_texts(json, "warnings", all_warnings(layout));
    write_machine(json, topology);
    json.close_line();
    return std::string{out.view()};
}

}  // namespace hornbill
