// For tests: made-up frames of HTTP/2.
#pragma once

#include <string>

#include "app/http2/frame.h"
#include "testing/dns_builder.h"

namespace hornbill::http2::made {

using dns::wire_number, dns::wire_string;

inline constexpr unsigned end_stream = 1, end_headers = 4;

inline std::string frame(FrameType type, unsigned flags, unsigned stream,
                         const std::string& payload) {
    return wire_number(payload.size(), 3) + static_cast<char>(type) + wire_number(flags, 1) +
           wire_number(stream, 4) + payload;
}
inline std::string headers(const std::string& block, unsigned flags = end_stream,
                           unsigned stream = 1) {
    return frame(FrameType::headers, flags | end_headers, stream, block);
}
inline std::string data(const std::string& bytes, unsigned flags = end_stream,
                        unsigned stream = 1) {
    return frame(FrameType::data, flags, stream, bytes);
}
inline std::string field(std::string_view name, std::string_view value) {
    return '\0' + wire_string(name) + wire_string(value);
}
inline std::string cancel(unsigned stream) {
    return frame(FrameType::rst_stream, 0, stream, wire_number(8, 4));
}

}  // namespace hornbill::http2::made
