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

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.dcerpc.max_tx",
              "DCERPC flows had too many open calls, and the oldest was given up",
              "raise app-layer.protocols.dcerpc.max-tx"),
    limit_row("unseen.dcerpc.stub_size", "DCERPC flows had calls whose data was cut",
              "raise app-layer.protocols.dcerpc.max-stub-size"),
    limit_row("unseen.dcerpc.interfaces", "flows bound over 255 DCERPC interfaces",
              "dcerpc.iface does not match the oldest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::dcerpc
