#pragma once

#include <optional>
#include <string>
#include <vector>

#include "threads/layout.h"

namespace hornbill {

// A layout that `tune` measures.
struct Contender {
    // "autofp, 2 workers, whole cores"
    std::string title() const;
    std::size_t workers() const { return layout.count(Role::worker); }

    std::string_view placement;
    std::string yaml;
    Layout layout;  // made from `yaml`, so that what is recommended is what was measured
};

struct ContenderLimits {
    bool can_pin = true;
    bool steer_by_pair = true;
    std::optional<std::size_t> most_workers{};
};

// Every run mode, with the worker counts and placements that make sense on this machine. The
// first is `single`, unpinned.
std::vector<Contender> list_contenders(const Topology& topology, const ContenderLimits& limits);

}  // namespace hornbill
