#include "threads/teams.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/words.h"

namespace hornbill {
namespace {

struct Headcount {
    std::size_t workers;
    std::string reason;
};

std::string spell_capacity(const Topology& topology) {
    const std::size_t usable = topology.usable().size();
    std::string text = counted(topology.capacity(), "usable CPU");
    if (topology.quota && topology.capacity() < usable)
        return fmt::format("{} (the cgroup's quota is {:g})", text, *topology.quota);
    if (usable < topology.cpus.size())
        return fmt::format("{} (of {}, by the affinity mask and cpuset)", text,
                           topology.cpus.size());
    return text;
}

Headcount by_ratio(double ratio, std::size_t cpus, std::string_view which) {
    constexpr double rounding_error = 1e-9;  // 0.29 * 100 is a little under 29
    const double product = ratio * static_cast<double>(cpus);
    const auto count = static_cast<std::size_t>(
        std::clamp(product + rounding_error, 1.0, static_cast<double>(most_workers)));
    std::string reason = fmt::format("detect-thread-ratio {:g} x {}", ratio, which);
    if (product + rounding_error < 1) reason += ", and at least 1";
    if (product > most_workers) reason += fmt::format(", and at most {}", most_workers);
    return {count, reason};
}

// A set's CPUs are counted in place of the usable ones if it `is_own` to a team, or if it reaches
// beyond the affinity mask, as it does for isolated CPUs.
Headcount by_set(const CpuSet* set, bool is_own, const Topology& topology, double ratio) {
    if (set != nullptr && set->threads)
        return {*set->threads, fmt::format("`threads` in {} says so", set->key)};
    if (set != nullptr) {
        CpuNumbers named = set->cpus.resolve(topology).numbers;
        std::erase_if(named, [&](unsigned number) { return topology.find(number) == nullptr; });
        const std::size_t cpus = topology.within_quota(named.size());
        if (std::ranges::any_of(
                named, [&](unsigned number) { return is_own || !topology.find(number)->usable; }))
            return by_ratio(ratio, cpus, fmt::format("{} in {}", counted(cpus, "CPU"), set->key));
    }
    return by_ratio(ratio, topology.capacity(), spell_capacity(topology));
}

// For all teams together, or with an `interface` for a lone team that has its set.
Headcount count_all(const Topology& topology, const Threading& threading,
                    const std::string& interface) {
    if (threading.mode == RunMode::single) return {1, "the run mode is single"};
    if (threading.forced_workers)
        return {*threading.forced_workers, std::string{threading.forced_because}};
    return by_set(threading.set_for(Role::worker, interface), false, topology, threading.ratio);
}

std::optional<Headcount> count_own(const Threading::Intake& intake, const Topology& topology,
                                   const Threading& threading) {
    if (threading.forced_workers) return std::nullopt;
    if (intake.threads > 0) return Headcount{intake.threads, "`threads` in af-packet says so"};
    const CpuSet* set = threading.set_for(Role::worker, intake.name);
    if (!threading.has_own_set(Role::worker, intake.name) || (!set->threads && set->cpus.empty()))
        return std::nullopt;
    return by_set(set, true, topology, threading.ratio);
}

// The ends of a bridge, or the halves of a tap, carry the same flows. Unless the settings tell them
// apart, each worker reads both, and so need not hand half of its packets to another.
bool is_one_team(const Topology& topology, const Threading& threading) {
    if (threading.mode != RunMode::workers ||
        threading.forced_workers.value_or(most_workers) < threading.intakes.size())
        return true;
    const auto stands_apart = [&](const Threading::Intake& intake) {
        return count_own(intake, topology, threading) ||
               threading.has_own_set(Role::worker, intake.name) ||
               (threading.pin && threading.autopin &&
                topology.near(intake.name) != topology.near(threading.first_interface()));
    };
    return threading.may_share_workers && std::ranges::none_of(threading.intakes, stands_apart);
}

std::size_t workers_in(const std::vector<Team>& teams) {
    std::size_t total = 0;
    for (const Team& team : teams) total += team.workers;
    return total;
}

}  // namespace

std::vector<Team> form_teams(const Topology& topology, const Threading& threading) {
    if (is_one_team(topology, threading)) {
        const Headcount all = count_all(topology, threading, threading.first_interface());
        return {{threading.interface_names(), all.workers, all.reason}};
    }
    std::vector<Team> teams;
    for (const Threading::Intake& intake : threading.intakes) {
        const Headcount own = count_own(intake, topology, threading).value_or(Headcount{});
        teams.push_back({{intake.name}, own.workers, own.reason});
    }
    // The others share what those leave.
    const Headcount all = count_all(topology, threading, "");
    auto others = static_cast<std::size_t>(std::ranges::count(teams, 0U, &Team::workers));
    for (Team& team : teams) {
        if (team.workers > 0) continue;
        const std::size_t left = all.workers - std::min(all.workers, workers_in(teams));
        team.workers = std::max<std::size_t>((left + others - 1) / others, 1);
        team.reason = all.reason;
        --others;
    }
    if (workers_in(teams) > most_workers)
        throw Error{"the interfaces have {} workers in all, and the most is {}; lower `threads`",
                    workers_in(teams), most_workers};
    return teams;
}

std::string spell_reasons(const std::vector<Team>& teams) {
    if (teams.size() == 1) return teams.front().reason;
    std::string text;
    for (std::size_t at = 0; at < teams.size(); ++at) {
        const Team& team = teams[at];
        const bool is_last = at + 1 == teams.size();
        text += fmt::format("{} for {}", team.workers, team.interfaces.front());
        if (is_last || teams[at + 1].reason != team.reason)
            text += fmt::format(" ({})", team.reason);
        if (!is_last) text += ", ";
    }
    return text;
}

}  // namespace hornbill
