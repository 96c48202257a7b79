// The `snmp` object of EVE.
#pragma once

#include "protocol/record.h"

namespace hornbill::snmp {

void describe(JsonWriter& json, const Transaction& transaction);
void describe_with_passwords(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::snmp
