#include "output/networks.h"

#include "base/error.h"
#include "config/variables.h"

namespace hornbill {
namespace {

std::shared_ptr<const AddressSet> network_named(std::string_view name, const Setting& vars) try {
    return std::make_shared<const AddressSet>(Variables{vars}.addresses(name)->whole());
} catch (const Error&) {
    return nullptr;
}

// Not unspecified, link-local, multicast or broadcast: every network has such chatter.
bool is_routable(const Address& address) {
    if (address.version == 4)
        return address.low != 0 && address.low >> 16U != 0xa9fe && address.low >> 24U < 224;
    return (address.high != 0 || address.low != 0) && address.high >> 48U < 0xfe80;
}

}  // namespace

Networks::Networks(const Setting& vars)
    : home{network_named("$HOME_NET", vars)}, external{network_named("$EXTERNAL_NET", vars)} {}

bool passes_by(const Endpoints& ends, const AddressSet* network) {
    return network != nullptr && !network->contains(ends.source) &&
           !network->contains(ends.destination) && is_routable(ends.source) &&
           is_routable(ends.destination);
}

}  // namespace hornbill
