#pragma once

#include "protocol/protocol.h"

namespace hornbill::modbus {

struct ParserSettings {
    std::size_t most_transactions;
    std::uint64_t stream_depth;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"request-flood", as::count<&ParserSettings::most_transactions>, "500",
     "Unanswered requests in a flow; 0 is as many as a flow can have"},
    {"stream-depth", as::size<&ParserSettings::stream_depth>, "0",
     "In place of `stream.reassembly.depth`; 0 is no limit"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.modbus.request_flood",
              "Modbus flows had too many unanswered requests, and the oldest was given up",
              "raise app-layer.protocols.modbus.request-flood"),
});
using Limit = LimitIn<limit_rows>;

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::modbus
