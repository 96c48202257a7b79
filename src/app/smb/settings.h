// The section `app-layer.protocols.smb`.
#pragma once

#include "app/common/chunked_file.h"
#include "protocol/protocol.h"

namespace hornbill::smb {

struct Settings {
    // Of writes, which go to the server, or reads. 0 is no limit.
    std::uint64_t largest_chunk(Direction direction) const {
        return direction == Direction::to_server ? largest_write : largest_read;
    }
    ChunkedFile::Limits queue(Direction direction) const {
        if (direction == Direction::to_server) return {most_write_bytes, most_write_chunks};
        return {most_read_bytes, most_read_chunks};
    }

    std::uint64_t largest_write, most_write_bytes, most_write_chunks;
    std::uint64_t largest_read, most_read_bytes, most_read_chunks;
    std::uint64_t stream_depth;
    std::size_t largest_stub;
    std::size_t most_transactions;
    std::size_t most_open_files, most_trees, most_reads, most_requests, most_partial_pdus;
    File::Settings files;
    bool rules_read_calls;
};

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-tx", as::count<&Settings::most_transactions, 1>, "1024", "Open transactions in a flow"},
    {"stream-depth", as::size<&Settings::stream_depth>, "0",
     "In place of `stream.reassembly.depth`; 0 is no limit"},
    {"max-read-size", as::size<&Settings::largest_read>, "16 MiB",
     "The largest read that is inspected; 0 is any"},
    {"max-write-size", as::size<&Settings::largest_write>, "16 MiB",
     "The largest write that is inspected; 0 is any"},
    {"max-read-queue-size", as::size<&Settings::most_read_bytes>, "64 MiB",
     "Bytes of a file's reads that wait out of order; 0 is any"},
    {"max-read-queue-cnt", as::size<&Settings::most_read_chunks>, "64",
     "A file's reads that wait out of order; 0 is any"},
    {"max-write-queue-size", as::size<&Settings::most_write_bytes>, "64 MiB",
     "Bytes of a file's writes that wait out of order; 0 is any"},
    {"max-write-queue-cnt", as::size<&Settings::most_write_chunks>, "64",
     "A file's writes that wait out of order; 0 is any"},
    {"dcerpc.max-stub-size", as::size<&Settings::largest_stub, 1>, "1 MiB",
     "How much of a DCERPC call's data is kept"},
    {"max-guid-cache-size", as::count<&Settings::most_open_files, 1>, "1024",
     "Open files that a flow remembers"},
    {"max-tree-cache-size", as::count<&Settings::most_trees, 1>, "512",
     "Shares that a flow remembers"},
    {"max-read-offset-cache-size", as::count<&Settings::most_reads, 1>, "128",
     "Reads that await a response, in a flow"},
    {"max-rec-offset-cache-size", as::no_effect, "",
     "The user guide means `max-read-offset-cache-size`"},
    {"max-session-cache-size", as::count<&Settings::most_requests, 1>, "512",
     "Requests of SMB 1 that await a response, in a flow"},
    {"max-dcerpc-frag-cache-size", as::count<&Settings::most_partial_pdus, 1>, "128",
     "Unfinished DCERPC messages in a flow"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.smb.max_tx", "SMB flows had too many open transactions, and parsing ended",
              "raise app-layer.protocols.smb.max-tx"),
    limit_row("unseen.smb.chunk_size",
              "SMB flows had reads or writes that were too large to inspect",
              "raise app-layer.protocols.smb.max-read-size or max-write-size"),
    limit_row("unseen.smb.queue",
              "SMB flows had too much of a file out of order, and it was truncated",
              "raise app-layer.protocols.smb.max-read-queue-size or -cnt, or those for writes"),
    limit_row("unseen.smb.stub_size", "SMB flows had DCERPC calls whose data was cut",
              "raise app-layer.protocols.smb.dcerpc.max-stub-size"),
    limit_row("unseen.smb.caches",
              "SMB flows had too many files, shares or requests open, and the oldest was forgotten",
              "raise app-layer.protocols.smb.max-guid-cache-size and the other sizes of caches"),
});
using Limit = LimitIn<limit_rows>;

}  // namespace hornbill::smb
