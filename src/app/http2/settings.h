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

}  // namespace hornbill::http2
