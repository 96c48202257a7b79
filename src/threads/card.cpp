#include "threads/card.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "threads/kernel_file.h"

namespace hornbill {
namespace {

// "0-3,8"
CpuNumbers read_cpu_file(const std::string& path) {
    const std::string text = kernel_file(path);
    CpuNumbers numbers;
    for (const std::string_view item : split(text, ',')) {
        const Halves range = cut(trim(item), '-');
        const auto low = parse_integer<std::uint16_t>(range.before);
        const auto high = range.found ? parse_integer<std::uint16_t>(range.after) : low;
        if (!low || !high) return {};
        for (unsigned number = *low; number <= *high; ++number) numbers.push_back(number);
    }
    return numbers;
}

std::vector<std::string> names_in(const std::string& directory) {
    std::vector<std::string> names;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator{directory, absent})
        names.push_back(entry.path().filename().string());
    return names;
}

// A card has interrupts for sending and for its own affairs too, and only their names tell them
// apart: eth0-TxRx-3, mlx5_comp3, virtio0-input.3, eth0-fp-3, or else eth0-3.
CpuNumbers receive_interrupts(const std::string& interface, const std::string& device,
                              const std::string& root) {
    std::map<unsigned, std::string> lines;
    for (const std::string& name : names_in(device + "/msi_irqs"))
        if (const auto number = parse_integer<unsigned>(name)) lines[*number] = "";
    const std::string table = kernel_file(root + "/proc/interrupts");
    for (const Line& line : content_lines(table))
        if (const auto number = parse_integer<unsigned>(cut(line.text, ':').before);
            number && lines.contains(*number))
            lines[*number] = lowercase(line.text);
    for (const std::string& word :
         std::to_array<std::string>({"rx", "comp", "input", "-fp-", lowercase(interface), ""})) {
        CpuNumbers numbers;
        for (const auto& [number, line] : lines)
            if (line.find(word) != std::string::npos) numbers.push_back(number);
        if (!numbers.empty()) return numbers;
    }
    return {};
}

}  // namespace

Card read_card(const std::string& interface, const std::string& root) {
    Card card{interface};
    const std::string link = fmt::format("{}/sys/class/net/{}", root, interface);
    std::string device = link + "/device";
    // A virtio device sits in a PCI device.
    if (kernel_file(device + "/numa_node").empty()) device += "/..";
    card.node = parse_integer<unsigned>(trim(kernel_file(device + "/numa_node")));  // or -1
    if (card.node) card.near = read_cpu_file(device + "/local_cpulist");
    if (const auto queues =
            std::ranges::count_if(names_in(link + "/queues"),
                                  [](const std::string& name) { return name.starts_with("rx-"); }))
        card.queues = static_cast<std::size_t>(queues);
    for (const unsigned number : receive_interrupts(interface, device, root)) {
        if (card.interrupts.size() == card.queues) break;  // the others are spare
        const std::string directory = fmt::format("{}/proc/irq/{}/", root, number);
        CpuNumbers cpus = read_cpu_file(directory + "effective_affinity_list");
        if (cpus.empty()) cpus = read_cpu_file(directory + "smp_affinity_list");
        card.interrupts.push_back({number, std::move(cpus)});
    }
    return card;
}

Card find_card(const std::string& interface, const Topology& topology) {
    if (topology.is_this_machine) {
        Card card = read_card(interface);
        card.hash = ReceiveHash::of(interface);
        return card;
    }
    const CpuNumbers near = topology.near(interface);
    if (topology.count(&Cpu::node, near) != 1) return {interface};
    return {interface, topology.find(near.front())->node, near};
}

}  // namespace hornbill
