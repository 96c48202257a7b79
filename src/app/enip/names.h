// The numbers that ODVA assigns, with the names that EVE gives them. None needs escaping.
#pragma once

#include <span>

#include "protocol/comparison.h"

namespace hornbill::enip {

extern const std::span<const NamedValue> service_names, class_names, cip_status_names,
    extended_status_names, device_type_names, vendor_names;

}  // namespace hornbill::enip
