// The `rpc` and `nfs` objects of EVE.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::nfs {

void describe(JsonWriter& json, const Transaction& transaction);
// GETATTR, which clients send all the time, is not logged.
std::unique_ptr<Recorder> make_recorder(const Setting& options);

}  // namespace hornbill::nfs
