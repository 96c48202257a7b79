// The `snmp` object of EVE.
#pragma once

#include "inspect/record.h"

namespace hornbill::snmp {

void describe(JsonWriter& json, const Transaction& transaction);
void describe_with_passwords(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::snmp
