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

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::websocket
