#pragma once

#include "base/named.h"

namespace hornbill::http2 {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "invalid_frame_header",     "invalid_client_magic",    "invalid_frame_data",
    "invalid_header",           "invalid_frame_length",    "extra_header_data",
    "long_frame_data",          "stream_id_reuse",         "invalid_http1_settings",
    "failed_decompression",     "invalid_range",           "header_integer_overflow",
    "too_many_streams",         "authority_host_mismatch", "userinfo_in_uri",
    "reassembly_limit_reached", "dns_request_too_long",    "dns_response_too_long",
    "data_stream_zero",         "too_many_frames",         "compression_bomb",
});
using Event = Named<event_names>;
using Events = NamedSet<event_names>;

inline constexpr auto frame_names = std::to_array<std::string_view>({"hdr", "data", "pdu"});

}  // namespace hornbill::http2
