#pragma once

#include "app/common/chunked_file.h"
#include "protocol/protocol.h"

namespace hornbill::smb {

struct Settings {
    // Of writes, which go to the server, or reads. 0 is no limit.
    struct Transfers {
        std::uint64_t largest_chunk;
        ChunkedFile::Limits queue;
    };

    Settings(const Setting& section, const Demand& demand);

    PerDirection<Transfers> transfers;
    File::Settings files;
    bool rules_read_calls;
    std::uint64_t stream_depth;
    std::size_t largest_stub;
    std::size_t most_transactions;
    std::size_t most_open_files, most_trees, most_reads, most_requests, most_partial_pdus;
};

}  // namespace hornbill::smb
