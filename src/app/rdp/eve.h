// The `rdp` object of EVE.
#pragma once

#include "protocol/record.h"

namespace hornbill::rdp {

void describe(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::rdp
