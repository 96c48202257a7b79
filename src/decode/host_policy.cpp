#include "decode/host_policy.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace hornbill {
namespace {

// In the order of HostPolicy.
constexpr auto host_policy_names = std::to_array<std::string_view>(
    {"bsd", "bsd-right", "old-linux", "linux", "old-solaris", "solaris", "hpux10", "hpux11", "irix",
     "macos", "windows", "vista", "windows2k3", "first", "last"});

HostPolicy policy_named_by(const Setting& list) {
    std::string name = lowercase(list.name());
    std::ranges::replace(name, '_', '-');
    const auto* found = std::ranges::find(host_policy_names, name);
    if (found != host_policy_names.end())
        return static_cast<HostPolicy>(found - host_policy_names.begin());

    std::string problem = "no such policy; the policies are";
    for (const std::string_view known : host_policy_names) problem.append(" ").append(known);
    list.refuse(problem);
}

}  // namespace

HostPolicies::HostPolicies(const Setting& section) {
    for (const Setting& list : section.children()) {
        const HostPolicy policy = policy_named_by(list);
        for (const Prefix& network : list.networks()) policies_.assign(network, policy);
    }
}

}  // namespace hornbill
