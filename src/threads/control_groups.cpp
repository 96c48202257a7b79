#include "threads/control_groups.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "threads/kernel_file.h"

namespace hornbill {
namespace {

bool names_controller(std::string_view list, std::string_view controller) {
    return std::ranges::count(split(list, ','), controller) > 0;
}

// Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH, and version 2 names no controllers.
std::optional<std::string_view> own_group(std::string_view groups, std::string_view controller,
                                          bool version_2) {
    for (const Line& line : content_lines(groups)) {
        const Halves entry = cut(cut(line.text, ':').after, ':');
        if (version_2 ? entry.before.empty() : names_controller(entry.before, controller))
            return entry.after;
    }
    return std::nullopt;
}

// No limit is spelt "max" or -1.
std::optional<double> quota_of_group(const std::string& directory, bool version_2) {
    const std::string text = version_2 ? kernel_file(directory + "/cpu.max")
                                       : kernel_file(directory + "/cpu.cfs_quota_us") + ' ' +
                                             kernel_file(directory + "/cpu.cfs_period_us");
    const Halves words = cut(text, ' ');
    const auto allowed = parse_integer<std::uint64_t>(trim(words.before));
    const auto period = parse_integer<std::uint64_t>(trim(words.after));
    if (!allowed || !period || *period == 0) return std::nullopt;
    return static_cast<double>(*allowed) / static_cast<double>(*period);
}

struct ControlGroup {
    std::string directory;
    bool version_2;
};

// Its own and their ancestors.
std::vector<ControlGroup> groups_with(std::string_view controller, const std::string& root) {
    const std::string groups = kernel_file(root + "/proc/self/cgroup");
    const std::string mounts = kernel_file(root + "/proc/self/mountinfo");
    std::vector<ControlGroup> found;
    for (const Line& line : content_lines(mounts)) {
        // ID PARENT DEVICE ROOT MOUNT-POINT ... TYPE SOURCE OPTIONS
        const std::vector<std::string_view> fields = split(line.text, ' ');
        if (fields.size() < 10) continue;
        const std::string_view type = fields[fields.size() - 3];
        const bool version_2 = type == "cgroup2";
        if (!version_2 && (type != "cgroup" || !names_controller(fields.back(), controller)))
            continue;

        // In a container, only the part of the tree from its own group down may be mounted.
        auto group = own_group(groups, controller, version_2);
        if (!group || !consume(*group, fields[3])) continue;
        std::string directory = root;
        std::vector<std::string_view> steps = split(*group, '/');
        steps.insert(steps.begin(), fields[4]);
        for (const std::string_view step : steps) {
            directory += fmt::format("{}/", step);
            found.push_back({directory, version_2});
        }
    }
    return found;
}

}  // namespace

std::optional<double> read_cpu_quota(const std::string& root) {
    std::optional<double> lowest;
    for (const auto& [directory, version_2] : groups_with("cpu", root)) {
        const auto quota = quota_of_group(directory, version_2);
        if (quota && (!lowest || *quota < *lowest)) lowest = quota;
    }
    return lowest;
}

std::uint64_t usable_memory(const std::string& root) {
    std::uint64_t lowest = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                           static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const ControlGroup& group : groups_with("memory", root)) {
        // Above `memory.high` a process is throttled.
        for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
            const std::string text = kernel_file(group.directory + file);
            lowest = std::min(lowest, parse_integer<std::uint64_t>(trim(text)).value_or(lowest));
        }
    }
    return lowest;
}

}  // namespace hornbill
