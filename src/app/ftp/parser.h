#pragma once

#include "protocol/protocol.h"

namespace hornbill::ftp {

struct Settings {
    std::uint32_t most_transactions;
    std::uint32_t longest_line;
};

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-tx", as::count<&Settings::most_transactions>, "1024", "Open transactions in a flow"},
    {"max-line-length", as::size<&Settings::longest_line, 1>, "4 KiB",
     "How much of a line is kept"},
    {"memcap", as::no_effect, "", "`app-layer.memcap` covers all parsers"},
});

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ftp
