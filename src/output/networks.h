#pragma once

#include <memory>

#include "base/interval_set.h"
#include "config/setting.h"
#include "decode/packet.h"

namespace hornbill {

// `HOME_NET` and `EXTERNAL_NET`, between which most rules look.
struct Networks {
    explicit Networks(const Setting& vars);

    // Each is null if it is undefined or faulty, which the rules that use it report.
    std::shared_ptr<const AddressSet> home, external;
};

// Whether both ends are hosts with routable addresses, and neither is in the network.
bool passes_by(const Endpoints& ends, const AddressSet* network);

}  // namespace hornbill
