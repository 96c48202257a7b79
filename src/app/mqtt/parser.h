#pragma once

#include "protocol/protocol.h"

namespace hornbill::mqtt {

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu", "header", "data"});

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::mqtt
