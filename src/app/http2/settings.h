// The section `app-layer.protocols.http2`.
#pragma once

#include "app/dns/parser.h"

namespace hornbill::http2 {

struct Settings {
    std::size_t most_streams;  // that are open at once
    std::size_t most_frames;   // that are noted for one direction of a stream
    std::uint32_t largest_table;
    std::size_t longest_block;  // of fields, as it was sent
    std::size_t bomb_size;
    bool can_wait;  // not inline, where a packet cannot be judged later
    File::Settings file;
    FileRange::Terms ranges;
    dns::ParserOptions dns;
};

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-streams", as::count<&Settings::most_streams>, "4096", "Open streams in a flow"},
    {"max-frames", as::count<&Settings::most_frames>, "65536",
     "Frames noted for one direction of a stream"},
    {"max-table-size", as::size<&Settings::largest_table>, "65536", "The largest HPACK table"},
    {"max-reassembly-size", as::size<&Settings::longest_block, 0, UINT32_MAX / 4>, "102400",
     "How much of a block of header fields is kept"},
    {"compression-bomb-limit", as::size<&Settings::bomb_size>, "1 MiB",
     "The size from which a body that inflates greatly is cut"},
});

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.http2.max_streams",
              "HTTP/2 flows had too many open streams, and the oldest was closed",
              "raise app-layer.protocols.http2.max-streams, up to 3,072"),
    limit_row("unseen.http2.max_frames",
              "HTTP/2 flows had too many frames in a stream for rules to see all",
              "raise app-layer.protocols.http2.max-frames"),
    limit_row("unseen.http2.header_size",
              "HTTP/2 flows had header fields that were too large to keep",
              "raise app-layer.protocols.http2.max-reassembly-size; one field may have 64 KiB"),
    limit_row("unseen.http2.table_size",
              "HTTP/2 flows had too large an HPACK table, and may lack fields",
              "raise app-layer.protocols.http2.max-table-size"),
    limit_row("unseen.http2.compression_bomb",
              "HTTP/2 flows had bodies that inflated too much, and were cut",
              "raise app-layer.protocols.http2.compression-bomb-limit"),
    limit_row("unseen.http2.decompression",
              "HTTP/2 flows had bodies that were damaged, or over 128 to decompress at once",
              "the rest was inspected as it was sent"),
    limit_row("unseen.http2.dns_length", "HTTP/2 flows had DNS messages of over 65,535 bytes",
              "only file.data has them"),
});
using Limit = LimitIn<limit_rows>;

}  // namespace hornbill::http2
