#include "threads/threading.h"

#include <algorithm>

#include "base/text.h"

namespace hornbill {
namespace {

constexpr auto role_names = std::to_array<std::string_view>(
    {"management", "receive", "decode", "stream", "worker", "verdict", "reject", "output"});
constexpr auto priority_names = std::to_array<std::string_view>({"low", "medium", "high"});

std::optional<Role> role_of_set(std::string name) {
    std::ranges::replace(name, '_', '-');
    if (name == "detect-cpu-set") return Role::worker;
    for (std::size_t role = 0; role < role_names.size(); ++role)
        if (name == std::string{role_names[role]} + "-cpu-set") return static_cast<Role>(role);
    return std::nullopt;
}

std::optional<RunMode> read_run_mode(const Setting& setting) {
    if (!setting.has_value()) return std::nullopt;
    const std::string name = lowercase(setting.text());
    if (name == workers_mode.name) return workers_mode.mode;
    const auto* found = std::ranges::find(run_modes, name, &RunModeInfo::name);
    if (found == run_modes.end())
        setting.refuse("'" + name + "' is not a run mode; see --list-runmodes");
    return found->mode;
}

// Suricata, too, takes the schedulers that it no longer has for `hash`.
bool steers_by_pair(const Setting& scheduler) {
    return scheduler.choice(true, {{"ippair", true},
                                   {"ftp-hash", true},
                                   {"hash", false},
                                   {"round-robin", false},
                                   {"active-packets", false}});
}

// What `options` leaves out stays as it is, so that --set can change one key of a set in a list.
void read_set_options(CpuSet& set, const Setting& options) {
    using enum Priority;
    if (options["cpu"].present()) set.cpus = CpuList{options["cpu"]};
    set.mode = options["mode"].choice(
        set.mode, {{"balanced", CpuSet::Mode::balanced}, {"exclusive", CpuSet::Mode::exclusive}});
    if (const Setting threads = options["threads"]; threads.has_value()) {
        set.threads = threads.integer(0, most_workers);
        if (set.threads == 0U) threads.refuse("it must be at least 1");
    }
    const Setting prio = options["prio"];
    for (const Priority priority : {low, medium, high})
        if (const Setting cpus = prio[name_of(priority)]; cpus.present())
            set.priorities[priority] = CpuList{cpus};
    set.default_priority =
        (prio.has_value() ? prio : prio["default"])
            .choice(set.default_priority,
                    {{"low", low}, {"medium", medium}, {"high", high}, {"default", medium}});
}

}  // namespace

std::string_view name_of(RunMode mode) {
    if (mode == workers_mode.mode) return workers_mode.name;
    return std::ranges::find(run_modes, mode, &RunModeInfo::mode)->name;
}
std::string_view name_of(Role role) { return role_names.at(static_cast<std::size_t>(role)); }
std::string_view name_of(Priority priority) {
    return priority_names.at(static_cast<std::size_t>(priority));
}

Threading::Threading(const Setting& config, std::optional<std::size_t> workers,
                     std::string_view interface)
    : configured_mode{read_run_mode(config["runmode"])},
      mode{configured_mode == RunMode::workers ? RunMode::autofp
                                               : configured_mode.value_or(RunMode::autofp)},
      steer_by_pair{steers_by_pair(config["autofp-scheduler"])},
      forced_workers{workers},
      ratio{config["threading.detect-thread-ratio"].real(1)},
      pin{config["threading.set-cpu-affinity"].boolean(false)},
      autopin{config["threading.autopin"].boolean(false)} {
    if (ratio <= 0) config["threading.detect-thread-ratio"].refuse("it must be more than 0");
    for (const Setting& entry : config["threading.cpu-affinity"].children()) {
        const std::vector<Setting> members = entry.children();
        if (!std::ranges::all_of(entry.name(), is_digit)) {
            read_set(entry, entry, interface);
        } else if (!members.empty()) {
            // In a list, the options are often indented only as far as the set's name.
            const Setting& named = members.front();
            read_set(named, named.children().empty() ? entry : named, interface);
        }
    }
}

void Threading::go_live(const LiveSettings& capture) {
    const bool has_fanout = capture.method == CaptureMethod::af_packet;
    is_live = true;
    mode = configured_mode.value_or(has_fanout ? RunMode::workers : RunMode::autofp);
    if (mode != RunMode::workers) return;
    steer_by_pair = false;  // the kernel steers
    if (!has_fanout) {
        forced_workers = capture.interfaces.size();
        forced_because = "one for each interface or queue";
    } else if (!forced_workers && capture.threads) {
        forced_workers = capture.threads;
        forced_because = "`threads` in af-packet says so";
    }
}

void Threading::read_set(const Setting& named, const Setting& options, std::string_view interface) {
    const std::optional<Role> role = role_of_set(std::string{named.name()});
    if (!role) {
        unknown_sets.emplace_back(named.name());
        return;
    }
    CpuSet& set = sets[*role];
    set.key = named.name();
    read_set_options(set, options);
    for (const Setting& item : options["interface-specific-cpu-set"].children()) {
        const std::string name = item["interface"].text();
        if (name.empty()) item.refuse("it needs an `interface`");
        CpuSet own{.key = std::string{named.name()} + " of " + name};
        read_set_options(own, item);
        if (name == interface) {
            set = std::move(own);
        } else {
            other_interfaces.push_back(own.key);
        }
    }
}

}  // namespace hornbill
