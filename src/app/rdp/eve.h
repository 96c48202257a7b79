// The `rdp` object of EVE.
#pragma once

#include "inspect/record.h"

namespace hornbill::rdp {

void describe(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::rdp
