#pragma once

#include "codec/json.h"
#include "protocol/transaction.h"

namespace hornbill::enip {

void describe(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::enip
