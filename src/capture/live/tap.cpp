#include "capture/live/tap.h"

#include <fmt/format.h>
#include <net/if.h>

#include <span>

#include "base/error.h"

namespace hornbill {

void refuse_unknown_interface(const std::string& name) {
    const std::unique_ptr<struct if_nameindex[], decltype(&if_freenameindex)> known{
        if_nameindex(), if_freenameindex};
    std::vector<std::string_view> names;
    for (std::size_t i = 0; known && known[i].if_name != nullptr; ++i)
        names.emplace_back(known[i].if_name);
    throw Error{"there is no interface {}; this machine has: {}", name, fmt::join(names, ", ")};
}

void refuse_interface_that_is_down(const std::string& name) {
    throw Error{"the interface {0} is down; bring it up first, as with `ip link set {0} up`", name};
}

void refuse_without_rights(const std::string& name) {
    throw Error{
        "not permitted to capture on {}; start as root, with --user to give that up afterwards, or "
        "with the capability CAP_NET_RAW",
        name};
}

}  // namespace hornbill
