#pragma once

#include "protocol/protocol.h"

namespace hornbill::dcerpc {

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu", "hdr", "data"});

struct Settings {
    std::size_t most_calls;
    std::size_t largest_stub;
};

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-tx", as::count<&Settings::most_calls>, "1024", "Open transactions in a flow"},
    {"max-stub-size", as::size<&Settings::largest_stub, 1>, "1 MiB",
     "How much of a call's data is kept"},
});

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::dcerpc
