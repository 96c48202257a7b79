#pragma once

#include "protocol/limits.h"

namespace hornbill::http {

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    configured_row("unseen.http.request_body_limit", "flows' HTTP requests", "request-body-limit"),
    configured_row("unseen.http.response_body_limit", "flows' HTTP responses",
                   "response-body-limit"),
    limit_row("unseen.http.max_tx", "HTTP flows had too many open transactions, and parsing ended",
              "raise libhtp's max-tx"),
    limit_row("unseen.http.line_length",
              "HTTP flows had too long a line, or a header of over 1 MiB, and parsing ended",
              "raise libhtp's meta-field-limit"),
    limit_row("unseen.http.fields", "HTTP flows had too many fields in a header, and parsing ended",
              "raise libhtp's headers-limit"),
    limit_row("unseen.http.repeated_fields", "HTTP flows repeated over 64 fields in a header",
              "only http.header.raw has the rest"),
    limit_row("unseen.http.compression_layers",
              "HTTP flows had bodies with too many layers of compression",
              "raise libhtp's response-body-decompress-layer-limit or lzma-enabled"),
    limit_row("unseen.http.compression_bomb",
              "HTTP flows had bodies that inflated too much, and were cut",
              "raise libhtp's compression-bomb-limit"),
    limit_row("unseen.http.decompression",
              "HTTP flows had bodies that could not be decompressed to their end",
              "they are damaged, or need a window of over 16 MiB or a higher lzma-memlimit"),
    configured_row("unseen.http.swf_depth", "flows' Flash files", "swf-decompression's depths"),
    limit_row("unseen.http.uploads",
              "HTTP flows had forms with over 1,024 files, or too long a boundary",
              "only http.request_body has the rest"),
    limit_row("unseen.http.ranges", "flows had ranges of files that there was no room to join",
              "each was inspected by itself; raise app-layer.protocols.http.byterange.memcap"),
    limit_row("unseen.http.early_tunnel_data",
              "HTTP flows sent over 64 KiB before CONNECT was answered",
              "only raw payload rules see those bytes"),
});
using Limit = LimitIn<limit_rows>;

}  // namespace hornbill::http
