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

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.nfs.max_tx",
              "NFS flows had too many open transactions, and the oldest was given up",
              "raise app-layer.protocols.nfs.max-tx"),
    limit_row("unseen.nfs.message_length",
              "NFS flows had a message of over 16 MiB, and parsing ended",
              "only raw payload rules see the rest"),
    limit_row("unseen.nfs.requests",
              "NFS flows had too many unanswered calls, and the oldest was forgotten",
              "raise app-layer.protocols.nfs.max-requests"),
    limit_row("unseen.nfs.names",
              "NFS flows named too many files, and the oldest name was forgotten",
              "raise app-layer.protocols.nfs.max-names"),
    limit_row("unseen.nfs.queue", "NFS flows had over 256 chunks or 16 MiB of a file out of order",
              "only raw payload rules see the rest"),
    limit_row("unseen.nfs.file_versions",
              "NFS flows wrote a file anew over 16 times in one transfer",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::nfs
