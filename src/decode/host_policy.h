// Systems differ in which copy they keep when fragments or segments overlap. To see what a host
// sees, reassembly must know which system it runs.
#pragma once

#include <cstdint>

#include "base/prefix.h"
#include "config/setting.h"

namespace hornbill {

enum class HostPolicy : std::uint8_t {
    bsd,
    bsd_right,
    old_linux,
    gnu_linux,
    old_solaris,
    solaris,
    hpux10,
    hpux11,
    irix,
    macos,
    windows,
    vista,
    windows2k3,
    first,
    last
};

class HostPolicies {
public:
    HostPolicies() = default;
    // Reads the `host-os-policy` section.
    explicit HostPolicies(const Setting& section);

    // The longest prefix wins.
    HostPolicy of(const Address& host) const {
        return policies_.find(host).value_or(HostPolicy::bsd);
    }

private:
    PrefixMap<HostPolicy> policies_;
};

}  // namespace hornbill
