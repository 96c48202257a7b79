#pragma once

#include "protocol/protocol.h"

namespace hornbill::pgsql {

Recognition recognise(const Sample& sample);
struct ParserSettings {
    std::size_t most_transactions;
    std::optional<std::uint64_t> stream_depth;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"max-tx", as::count<&ParserSettings::most_transactions>, "1024",
     "Open transactions in a flow"},
    {"stream-depth", as::size<&ParserSettings::stream_depth>, "",
     "In place of `stream.reassembly.depth`; 0 is no limit"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.pgsql.max_tx",
              "PostgreSQL flows had too many open transactions, and the oldest was given up",
              "raise app-layer.protocols.pgsql.max-tx"),
    limit_row("unseen.pgsql.message_length", "PostgreSQL flows had a message of over 1 MiB",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pgsql
