#include "threads/machine.h"

#include <hwloc.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "threads/control_groups.h"

namespace hornbill {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap empty_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

hwloc_topology_t new_topology() {
    hwloc_topology_t handle = nullptr;
    if (hwloc_topology_init(&handle) != 0) throw Error{"cannot start hwloc"};
    return handle;
}

// hwloc would read these variables itself, but takes this machine if it cannot make sense of them.
std::string choose_machine(hwloc_topology_t handle) {
    for (const auto& [variable, describe] :
         {std::pair{"HWLOC_SYNTHETIC", &hwloc_topology_set_synthetic},
          std::pair{"HWLOC_XMLFILE", &hwloc_topology_set_xml}}) {
        const char* value = std::getenv(variable);
        if (value == nullptr || *value == '\0') continue;
        std::string name = fmt::format("{}={}", variable, value);
        if (describe(handle, value) != 0) throw Error{"cannot read the topology of {}", name};
        return name;
    }
    return "this machine";
}

// The allowed set reflects the cpuset, but not the affinity mask.
Bitmap usable_set(hwloc_topology_t handle) {
    Bitmap set = empty_bitmap();
    const hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(handle);
    if (hwloc_get_cpubind(handle, set.get(), HWLOC_CPUBIND_THREAD) != 0 ||
        hwloc_bitmap_intersects(set.get(), allowed) == 0)
        hwloc_bitmap_fill(set.get());
    hwloc_bitmap_and(set.get(), set.get(), allowed);
    return set;
}

// An interface goes by its name or its PCI address. Null if the machine has no such device.
hwloc_const_cpuset_t cpus_near(hwloc_topology_t handle, const std::string& interface) {
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(handle, interface.c_str());
    for (hwloc_obj_t each = nullptr; (each = hwloc_get_next_osdev(handle, each)) != nullptr;)
        if (each->name != nullptr && each->name == interface) device = each;
    return device == nullptr ? nullptr : hwloc_get_non_io_ancestor_obj(handle, device)->cpuset;
}

// NUMA nodes are beside the tree of CPUs and not in it, so this goes by their sets.
unsigned holder_of(hwloc_topology_t handle, const hwloc_obj& cpu, hwloc_obj_type_t type,
                   unsigned fallback) {
    for (hwloc_obj_t each = nullptr;
         (each = hwloc_get_next_obj_by_type(handle, type, each)) != nullptr;)
        if (hwloc_bitmap_isset(each->cpuset, cpu.os_index) != 0) return each->logical_index;
    return fallback;
}

std::vector<Cpu> list_cpus(hwloc_topology_t handle) {
    const Bitmap usable = usable_set(handle);
    const hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(handle);
    std::vector<Cpu> cpus;
    for (hwloc_obj_t cpu = nullptr;
         (cpu = hwloc_get_next_obj_by_type(handle, HWLOC_OBJ_PU, cpu)) != nullptr;) {
        const unsigned package = holder_of(handle, *cpu, HWLOC_OBJ_PACKAGE, 0);
        cpus.push_back({
            .number = cpu->os_index,
            .index = cpu->logical_index,
            .core = holder_of(handle, *cpu, HWLOC_OBJ_CORE, cpu->logical_index),
            .cache = holder_of(handle, *cpu, HWLOC_OBJ_L3CACHE, package),
            .node = holder_of(handle, *cpu, HWLOC_OBJ_NUMANODE, 0),
            .package = package,
            .usable = hwloc_bitmap_isset(usable.get(), cpu->os_index) != 0,
            .allowed = hwloc_bitmap_isset(allowed, cpu->os_index) != 0,
        });
    }
    return cpus;
}

}  // namespace

Machine::Machine(const std::vector<std::string>& interfaces)
    : handle_{new_topology(), hwloc_topology_destroy} {
    hwloc_topology_t handle = handle_.get();
    const std::string name = choose_machine(handle);
    // With the forbidden CPUs listed too, `core:4` is the same core in a container and outside it.
    hwloc_topology_set_flags(handle, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (!interfaces.empty())
        hwloc_topology_set_io_types_filter(handle, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (hwloc_topology_load(handle) != 0) throw Error{"cannot read the topology of {}", name};

    topology_.cpus = list_cpus(handle);
    for (const std::string& interface : interfaces)
        if (const hwloc_const_cpuset_t near = cpus_near(handle, interface))
            for (const unsigned number : topology_.allowed())
                if (hwloc_bitmap_isset(near, number) != 0)
                    topology_.interfaces[interface].push_back(number);
    if (topology_.usable().empty()) throw Error{"{} has no CPU that may be used", name};
    topology_.is_this_machine = hwloc_topology_is_thissystem(handle) != 0;
    if (topology_.is_this_machine) topology_.quota = read_cpu_quota();
}

bool Machine::can_pin() const {
    return topology_.is_this_machine &&
           hwloc_topology_get_support(handle_.get())->cpubind->set_thisthread_cpubind != 0;
}

void Machine::pin_this_thread(const CpuNumbers& cpus) const {
    // hwloc would report success, and do nothing.
    if (!topology_.is_this_machine) throw Error{"the topology is that of another machine"};
    const Bitmap set = empty_bitmap();
    for (const unsigned number : cpus) hwloc_bitmap_set(set.get(), number);
    if (hwloc_set_cpubind(handle_.get(), set.get(), HWLOC_CPUBIND_THREAD) != 0)
        throw Error{"{}", std::generic_category().message(errno)};
}

}  // namespace hornbill
