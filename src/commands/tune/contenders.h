#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/tune/subject.h"

namespace hornbill {

// A layout that `tune` tries.
struct Contender {
    // "autofp, 2 workers, whole cores"
    std::string title() const;
    std::size_t workers() const { return layout.count(Role::worker); }
    bool is_current() const { return changes.empty(); }

    std::string_view placement;
    Changes changes;
    Layout layout;  // made from those, so that what is recommended is what was tried
    std::optional<std::size_t> projected_cores{};  // unless it is measured
};

struct ContenderLimits {
    bool can_pin = true;
    std::optional<std::size_t> most_workers{};
};

// First what is configured, and then the run modes, worker counts and placements that make sense
// on this machine. On a described one all are projected, which tells only counts apart.
std::vector<Contender> list_contenders(const Subject& subject, const Topology& topology,
                                       const ContenderLimits& limits);

// The configured mode with a worker for each core, projected on this machine's cores and on more.
std::vector<Contender> list_outlook(const Subject& subject, const Topology& topology);

// Those that its busy threads can run on, in ascending order.
CpuNumbers cpus_open_to(const Layout& layout, const Topology& topology);

}  // namespace hornbill
