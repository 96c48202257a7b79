// Bytes from the wire, and the only casts that are made on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hornbill {

// A view, not text: it may hold any byte. `octet` gives an element's value.
using Bytes = std::string_view;

constexpr std::uint8_t octet(char byte) { return static_cast<std::uint8_t>(byte); }

// For C libraries, which spell a byte `unsigned char`.
inline const std::uint8_t* as_octets(const char* bytes) {
    return reinterpret_cast<const std::uint8_t*>(bytes);
}
inline std::uint8_t* as_octets(char* bytes) { return reinterpret_cast<std::uint8_t*>(bytes); }
inline Bytes as_bytes(const std::uint8_t* octets, std::size_t size) {
    return {reinterpret_cast<const char*>(octets), size};
}

// An unaligned word in the host's byte order, for hashing and comparing. `at` must leave room.
template <typename Word>
Word load_word(Bytes bytes, std::size_t at) {
    Word word{};
    std::memcpy(&word, bytes.data() + at, sizeof word);
    return word;
}

// Unlike `substr`, these clamp to what is there.
constexpr Bytes first(Bytes bytes, std::size_t count) {
    return {bytes.data(), count < bytes.size() ? count : bytes.size()};
}
constexpr Bytes after(Bytes bytes, std::size_t count) {
    bytes.remove_prefix(count < bytes.size() ? count : bytes.size());
    return bytes;
}
constexpr Bytes last(Bytes bytes, std::size_t count) {
    return count < bytes.size() ? after(bytes, bytes.size() - count) : bytes;
}

}  // namespace hornbill
