#pragma once

#include "protocol/protocol.h"

namespace hornbill::rfb {

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.rfb.text_length",
              "RFB flows had a name or reason of over 64 KiB, and parsing ended",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::rfb
