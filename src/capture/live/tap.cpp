#include "capture/live/tap.h"

#include <net/if.h>
#include <sys/ioctl.h>

#include "base/descriptor.h"

namespace hornbill {

Tap::Counts& Tap::Counts::operator+=(const Counts& more) {
    packets += more.packets;
    drops += more.drops;
    interface_drops += more.interface_drops;
    errors += more.errors;
    send_errors += more.send_errors;
    failed_readings += more.failed_readings;
    missing_interfaces += more.missing_interfaces;
    return *this;
}

LinkState link_state(const std::string& name) {
    ifreq request{};
    if (name.size() >= sizeof request.ifr_name) return {};
    name.copy(request.ifr_name, name.size());
    const Descriptor asker{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    return {if_nametoindex(name.c_str()),
            ioctl(asker.get(), SIOCGIFFLAGS, &request) == 0 && (request.ifr_flags & IFF_UP) != 0};
}

void refuse_without_rights(const std::string& name) {
    throw Error{
        "not permitted to capture on {}; start as root, with --user to give that up afterwards, or "
        "with the capability CAP_NET_RAW",
        name};
}

}  // namespace hornbill
