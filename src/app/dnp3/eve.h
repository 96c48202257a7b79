#pragma once

#include "protocol/protocol.h"

namespace hornbill::dnp3 {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);
// The table of `suricata.dnp3`, which has the headers as they were sent.
void describe_for_scripts(JsonWriter& json, const Transaction& transaction);

}  // namespace hornbill::dnp3
