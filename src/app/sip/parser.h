#pragma once

#include "protocol/protocol.h"

namespace hornbill::sip {

inline constexpr auto frame_names =
    std::to_array<std::string_view>({"pdu", "request.line", "response.line", "request.headers",
                                     "response.headers", "request.body", "response.body"});

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::sip
