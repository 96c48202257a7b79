#pragma once

#include <memory>
#include <string>
#include <vector>

#include "threads/topology.h"

struct hwloc_topology;

namespace hornbill {

// This machine as hwloc finds it, or the one that HWLOC_SYNTHETIC or HWLOC_XMLFILE describes.
class Machine {
public:
    // Also finds the CPUs that are near these interfaces, which takes a look at every device.
    // Throws an Error for a faulty description.
    explicit Machine(const std::vector<std::string>& interfaces = {});

    const Topology& topology() const { return topology_; }

    // Whether the system can pin threads at all.
    bool can_pin() const;
    // Throws an Error with the reason if it cannot.
    void pin_this_thread(const CpuNumbers& cpus) const;

private:
    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> handle_;
    Topology topology_;
};

}  // namespace hornbill
