#pragma once

#include "protocol/protocol.h"

namespace hornbill::quic {

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.quic.hello_length",
              "QUIC flows had a hello of over 64 KiB, or in over 256 pieces",
              "rules do not see its fields"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::quic
