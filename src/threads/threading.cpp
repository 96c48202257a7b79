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

RunMode read_run_mode(const Setting& setting) {
    const std::string name = lowercase(setting.text());
    if (name == workers_mode.name) return workers_mode.mode;
    const auto* found = std::ranges::find(run_modes, name, &RunModeInfo::name);
    if (found == run_modes.end())
        setting.refuse("'" + name + "' is not a run mode; see --list-runmodes");
    return found->mode;
}

double read_thread_ratio(const Setting& setting) {
    const double ratio = setting.real(0);
    if (ratio <= 0) setting.refuse("it must be more than 0");
    return ratio;
}

CpuList read_cpus(const Setting& setting) { return CpuList{setting}; }

// Suricata, too, takes the schedulers that it no longer has for `hash`.
constexpr auto scheduler_words = std::to_array<Spelling<bool>>({{"ippair", true},
                                                                {"ftp-hash", false},
                                                                {"hash", false},
                                                                {"round-robin", false},
                                                                {"active-packets", false}});
constexpr auto set_mode_words = std::to_array<Spelling<CpuSet::Mode>>(
    {{"balanced", CpuSet::Mode::balanced}, {"exclusive", CpuSet::Mode::exclusive}});
constexpr auto priority_words = std::to_array<Spelling<Priority>>({{"low", Priority::low},
                                                                   {"medium", Priority::medium},
                                                                   {"high", Priority::high},
                                                                   {"default", Priority::medium}});

constexpr auto cpu_set_table = table_of<CpuSet>({
    {"cpu", as::parsed<&CpuSet::cpus, read_cpus>("CPUs"), "",
     "Numbers, ranges, all, or places such as numa:0"},
    {"mode", as::choice<&CpuSet::mode, set_mode_words>, "",
     "Whether threads share these, or get one each"},
    {"threads", as::count<&CpuSet::threads, 1, most_workers>, "",
     "The number of workers; for files also of readers or writers"},
    {"prio.default", as::choice<&CpuSet::default_priority, priority_words>, "medium",
     "The priority of the set's threads"},
    {"prio", as::choice<&CpuSet::default_priority, priority_words>, "", "The same"},
    {"prio.low", as::parsed<&CpuSet::low, read_cpus>("CPUs"), "", "Where it is low"},
    {"prio.medium", as::parsed<&CpuSet::medium, read_cpus>("CPUs"), "", "Where it is medium"},
    {"prio.high", as::parsed<&CpuSet::high, read_cpus>("CPUs"), "", "Where it is high"},
});

constexpr auto interface_set_table = table_of<CpuSet>({
    {"interface", as::text<&CpuSet::key>, "", "The interface that has a set of its own"},
    {"", as::section<cpu_set_table>, "", ""},
});

constexpr auto role_set_table = table_of<CpuSet>({
    {"", as::section<cpu_set_table>, "", ""},
    {"interface-specific-cpu-set.*", as::section<interface_set_table>, "", ""},
});

constexpr auto threading_table = table_of<Threading>({
    {"runmode",
     as::parsed<&Threading::configured_mode, read_run_mode>("single, autofp, auto, workers"), "",
     "Which threads there are; see --list-runmodes"},
    {"autofp-scheduler", as::choice<&Threading::steer_by_pair, scheduler_words>, "hash",
     "Deal flows to workers by their addresses, or by their ports too"},
    {"threading.detect-thread-ratio",
     as::parsed<&Threading::ratio, read_thread_ratio>("a number over 0"), "1",
     "Workers for each CPU"},
    {"threading.set-cpu-affinity", as::flag<&Threading::pin>, "no", "Pin threads to their sets"},
    {"threading.autopin", as::flag<&Threading::autopin>, "no",
     "Prefer the CPUs that are nearest to the interface"},
    {"threading.stack-size", as::no_effect, "", "Nothing recurses on input"},
    // The sets are a map, or a list of named items.
    {"threading.cpu-affinity.*", as::section<role_set_table>, "", ""},
    {"threading.cpu-affinity.*.*", as::section<role_set_table>, "", ""},
});

}  // namespace

constinit const SettingRows threading_rows = threading_table;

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
    : forced_workers{workers} {
    threading_table.fill(*this, config);
    if (!interface.empty()) intakes.push_back({std::string{interface}});
    mode = configured_mode == RunMode::workers ? RunMode::autofp
                                               : configured_mode.value_or(RunMode::autofp);
    for (const Setting& entry : config["threading.cpu-affinity"].children()) {
        const std::vector<Setting> members = entry.children();
        if (!std::ranges::all_of(entry.name(), is_digit)) {
            read_set(entry, entry);
        } else if (!members.empty()) {
            // In a list, the options are often indented only as far as the set's name.
            const Setting& named = members.front();
            read_set(named, named.children().empty() ? entry : named);
        }
    }
}

void Threading::go_live(const LiveSettings& capture) {
    const bool has_fanout = capture.method->has_fanout;
    is_live = true;
    // Most of a packet's delay is in waking threads, so one reads a lone queue, inspects and gives
    // the verdict, unless the user has asked for more.
    const bool is_lone_queue =
        capture.method->is_queue && capture.interfaces.size() == 1 && !forced_workers && !pin;
    mode =
        configured_mode.value_or(has_fanout || is_lone_queue ? RunMode::workers : RunMode::autofp);
    intakes.clear();
    for (const InterfaceSettings& each : capture.interfaces)
        intakes.push_back({each.name, each.threads});
    if (mode != RunMode::workers) return;
    may_share_workers = has_fanout && !capture.interfaces_separate_flows;
    steer_by_pair = false;  // the kernel steers
    if (!has_fanout) {
        forced_workers = capture.interfaces.size();
        forced_because = "one for each interface or queue";
    }
}

const CpuSet* Threading::set_for(Role role, const std::string& interface) const {
    if (has_own_set(role, interface)) return &own_sets.at({interface, role});
    return pin && sets.contains(role) ? &sets.at(role) : nullptr;
}

std::vector<std::string> Threading::interface_names() const {
    std::vector<std::string> names;
    names.reserve(intakes.size());
    for (const Intake& intake : intakes) names.push_back(intake.name);
    return names;
}

void Threading::read_set(const Setting& named, const Setting& options) {
    const std::optional<Role> role = role_of_set(std::string{named.name()});
    if (!role) {
        unknown_sets.emplace_back(named.name());
        return;
    }
    CpuSet& set = sets[*role];
    set.key = named.name();
    // What `options` leaves out stays as it is, so that --set can change one key of a set in a
    // list.
    cpu_set_table.update(set, options);
    for (const Setting& item : options["interface-specific-cpu-set"].children()) {
        CpuSet own = interface_set_table.read(item);
        if (own.key.empty()) item.refuse("it needs an `interface`");
        cpu_set_table.update(own, item);
        const std::string name =
            std::exchange(own.key, std::string{named.name()} + " of " + own.key);
        own_sets[{name, *role}] = std::move(own);
    }
}

}  // namespace hornbill
