#pragma once

#include "protocol/protocol.h"

namespace hornbill::enip {

inline constexpr auto frame_names =
    std::to_array<std::string_view>({"hdr", "data", "pdu", "cip", "enip.item"});

struct ParserSettings {
    std::size_t most_transactions;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"max-tx", as::count<&ParserSettings::most_transactions, 1>, "1024",
     "Open transactions in a flow"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.enip.max_tx",
              "EtherNet/IP flows had too many open transactions, which were given up",
              "raise app-layer.protocols.enip.max-tx"),
});
using Limit = LimitIn<limit_rows>;

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::enip
