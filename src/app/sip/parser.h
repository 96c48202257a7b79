#pragma once

#include "protocol/protocol.h"

namespace hornbill::sip {

inline constexpr auto frame_names =
    std::to_array<std::string_view>({"pdu", "request.line", "response.line", "request.headers",
                                     "response.headers", "request.body", "response.body"});

Recognition recognise(const Sample& sample);
inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.sip.message_length", "SIP flows had a header or a body of over 64 KiB",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::sip
