#pragma once

#include "protocol/protocol.h"

namespace hornbill::nfs {

struct Options {
    std::size_t most_exchanges, most_calls, most_names;
    File::Settings files;
    bool rules_read_files;
};

inline constexpr auto setting_rows = table_of<Options>({
    {"max-tx", as::count<&Options::most_exchanges>, "1024", "Open transactions in a flow"},
    {"max-requests", as::count<&Options::most_calls, 1>, "512",
     "Calls that await a reply, in a flow"},
    {"max-names", as::count<&Options::most_names, 1>, "512",
     "Names of files that a flow remembers"},
});

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::nfs
