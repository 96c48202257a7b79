#pragma once

#include "protocol/protocol.h"

namespace hornbill::dnp3 {

struct ParserSettings {
    std::size_t most_transactions;
    std::uint64_t most_points;
    std::size_t most_objects;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"max-tx", as::count<&ParserSettings::most_transactions, 1>, "32",
     "Open transactions in a flow"},
    {"max-points", as::count<&ParserSettings::most_points, 1>, "16384", "Points in a message"},
    {"max-objects", as::count<&ParserSettings::most_objects, 1>, "2048", "Objects in a message"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.dnp3.max_tx",
              "DNP3 flows had too many open transactions, and the oldest was given up",
              "raise app-layer.protocols.dnp3.max-tx"),
    limit_row("unseen.dnp3.points", "DNP3 flows had too many points in a message",
              "raise app-layer.protocols.dnp3.max-points"),
    limit_row("unseen.dnp3.objects", "DNP3 flows had too many objects in a message",
              "raise app-layer.protocols.dnp3.max-objects"),
    limit_row("unseen.dnp3.message_length", "DNP3 flows had messages of over 16,065 bytes",
              "rules see their start as dnp3.data, but no objects"),
});
using Limit = LimitIn<limit_rows>;

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::dnp3
