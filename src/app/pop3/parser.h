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

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pop3
