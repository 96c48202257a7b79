// For tests: makes BER elements.
#pragma once

#include <string>

#include "base/encoding.h"

namespace hornbill::ber {

inline std::string element(unsigned identifier, const std::string& content) {
    constexpr unsigned four_length_bytes = 0x84;
    const bool is_short = content.size() <= INT8_MAX;
    ByteBuffer bytes;
    append_big_endian(bytes, identifier, 1);
    if (!is_short) append_big_endian(bytes, four_length_bytes, 1);
    append_big_endian(bytes, content.size(), is_short ? 1 : 4);
    return std::string{bytes.view()} + content;
}

inline std::string number(std::int32_t value, unsigned identifier = 2) {
    ByteBuffer bytes;
    append_big_endian(bytes, static_cast<std::uint32_t>(value), 4);
    return element(identifier,
                   std::string{last(bytes.view(), std::in_range<std::int8_t>(value) ? 1 : 4)});
}

inline std::string octets(const std::string& content) { return element(4, content); }
inline std::string sequence_of(const std::string& elements) { return element(0x30, elements); }
// Constructed, with a context tag.
inline std::string tagged(unsigned tag, const std::string& content) {
    return element(0xa0 + tag, content);
}

}  // namespace hornbill::ber
