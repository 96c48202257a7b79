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

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pgsql
