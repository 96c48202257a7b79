#pragma once

#include "base/named.h"

namespace hornbill::smb {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "malformed_data",
    "duplicate_negotiate",
    "negotiate_malformed_dialects",
    "file_overlap",
    "negotiate_max_read_size_too_large",
    "negotiate_max_write_size_too_large",
    "read_request_too_large",
    "read_response_too_large",
    "read_queue_size_exceeded",
    "read_queue_cnt_exceeded",
    "write_request_too_large",
    "write_queue_size_exceeded",
    "write_queue_cnt_exceeded",
    "unusual_ntlmssp_order",
    "too_many_transactions",
    // Rules may name these, but as in Suricata no transaction has them.
    "internal_error",
    "record_overflow",
    "malformed_ntlmssp_request",
    "malformed_ntlmssp_response",
    "request_to_client",
    "response_to_server",
});
using Event = Named<event_names>;

inline constexpr auto frame_names = std::to_array<std::string_view>({
    "nbss.pdu",
    "nbss.hdr",
    "nbss.data",
    "smb1.pdu",
    "smb1.hdr",
    "smb1.data",
    "smb2.pdu",
    "smb2.hdr",
    "smb2.data",
    "smb3.pdu",
    "smb3.hdr",
    "smb3.data",
});
using FrameType = Named<frame_names>;

}  // namespace hornbill::smb
