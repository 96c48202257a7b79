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

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.ftp.max_tx",
              "FTP flows had too many open commands, and further ones were not parsed",
              "raise app-layer.protocols.ftp.max-tx"),
    limit_row("unseen.ftp.line_length", "FTP flows had lines that were cut",
              "raise app-layer.protocols.ftp.max-line-length"),
    limit_row("unseen.ftp.reply_size", "FTP flows had a reply of over 1,024 lines or 64 KiB",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ftp
