// For tests: the pieces that binary messages are made of.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "base/encoding.h"

namespace hornbill::wire {

inline std::string bytes(std::initializer_list<std::uint8_t> values) {
    return {values.begin(), values.end()};
}
inline std::string zeros(std::size_t count) { return bytes({}).append(count, '\0'); }

// Big-endian
inline std::string number(std::uint64_t value, std::size_t size) {
    ByteBuffer out;
    append_big_endian(out, value, size);
    return std::string{out.view()};
}

// The content after its length.
inline std::string counted(const std::string& content, std::size_t length_size) {
    return number(content.size(), length_size) + content;
}

}  // namespace hornbill::wire
