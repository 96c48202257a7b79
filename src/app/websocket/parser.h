#pragma once

#include "protocol/protocol.h"

namespace hornbill::websocket {

struct Settings {
    std::size_t longest_payload;
    bool keeps_payloads;
};

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-payload-size", as::size<&Settings::longest_payload>, "65535",
     "How much of a message is kept"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.websocket.payload_size", "WebSocket flows had messages that were cut",
              "raise app-layer.protocols.websocket.max-payload-size"),
    limit_row("unseen.websocket.compression_bomb",
              "WebSocket flows inflated by over 16 MiB at once, and parsing ended",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::websocket
