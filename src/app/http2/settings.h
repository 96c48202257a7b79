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

}  // namespace hornbill::http2
