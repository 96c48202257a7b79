// The `krb5` object of EVE.
#pragma once

#include "protocol/record.h"

namespace hornbill::krb5 {

void describe(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::krb5
