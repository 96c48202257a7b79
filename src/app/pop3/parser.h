#pragma once

#include "protocol/protocol.h"

namespace hornbill::pop3 {

struct Settings {
    std::size_t most_transactions;
    std::optional<std::uint64_t> stream_depth;
};

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-tx", as::count<&Settings::most_transactions>, "256", "Open transactions in a flow"},
    {"stream-depth", as::size<&Settings::stream_depth>, "",
     "In place of `stream.reassembly.depth`; 0 is no limit"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.pop3.max_tx", "POP3 flows had too many open commands, which were given up",
              "raise app-layer.protocols.pop3.max-tx"),
    limit_row("unseen.pop3.line_length", "POP3 flows had a line of over 4,096 bytes",
              "only raw payload rules see the rest"),
    limit_row("unseen.pop3.response_size",
              "POP3 flows had a response of over 16,384 lines or 256 KiB",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pop3
