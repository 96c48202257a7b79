#pragma once

#include <string>
#include <vector>

#include "config/setting.h"
#include "threads/topology.h"

namespace hornbill {

// CPUs as the configuration names them: `[0, "2-5", all, "numa:0", "package:1.core:0-3"]`.
class CpuList {
public:
    struct Resolved {
        // In the order that exclusive threads take them. A CPU that is named by its number keeps
        // its turn even if it cannot be used.
        CpuNumbers numbers;
        std::vector<std::string> missing;  // what is named and cannot be used
    };

    CpuList() = default;
    // Throws an Error that names the key.
    explicit CpuList(const Setting& setting);

    bool empty() const { return numbers_.empty() && places_.empty(); }
    Resolved resolve(const Topology& topology) const;

private:
    struct Step {
        unsigned Cpu::* level;
        unsigned first, last;
    };
    // Each step counts within what the one before has chosen. Without any, it is all CPUs.
    struct Place {
        std::string text;
        std::vector<Step> steps;
    };

    void add(std::string_view item);
    static std::vector<Cpu> cpus_of(const Place& place, const Topology& topology);

    CpuNumbers numbers_;
    std::vector<Place> places_;
};

}  // namespace hornbill
