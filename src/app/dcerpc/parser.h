#pragma once

#include "protocol/protocol.h"

namespace hornbill::dcerpc {

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu", "hdr", "data"});

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::dcerpc
