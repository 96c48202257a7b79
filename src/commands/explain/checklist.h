#pragma once

#include <string>

#include "commands/explain/explanation.h"

namespace hornbill::explain {

// "1 flow", "2 flows".
std::string amount(std::uint64_t count, std::string_view one, std::string_view many);

// The packet and the flow, on one line.
std::string describe(const Scene& scene, const ProtocolList& protocols);

// Each condition with what the engine found, and the buffers as it saw them.
Exhibit exhibit_of(Exhibit::Kind kind, const Attempt& attempt, const Outline& outline,
                   const ProtocolList& protocols);

}  // namespace hornbill::explain
