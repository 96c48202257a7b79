#pragma once

#include <memory>

#include "app/dcerpc/call.h"
#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::dcerpc {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

// The fields that SMB's record of a call has too.
void write_request_type(JsonWriter& json, const Call& call);
void write_response_type(JsonWriter& json, const Call& call);
void write_sizes(JsonWriter& json, const Call::Part& part);
// Those that a bind asks for, or the one that a request calls. `write_more` adds to each.
void write_interfaces(JsonWriter& json, const Call& call,
                      void (*write_more)(JsonWriter&, const Call&, const Binding&));

}  // namespace hornbill::dcerpc
