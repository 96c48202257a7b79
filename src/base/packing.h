// Values as bytes, for this same program to read back. Nothing here is a format for others.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/byte_buffer.h"
#include "base/error.h"

namespace hornbill {

template <typename T>
void append_object(ByteBuffer& out, const T& object) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(object);
    out.append({bytes.data(), bytes.size()});
}

template <typename T>
T take_object(Bytes& in) {
    std::array<char, sizeof(T)> bytes{};
    in.remove_prefix(in.copy(bytes.data(), bytes.size()));
    return std::bit_cast<T>(bytes);
}

// A value is text, a vector, plain data, a pair, or a struct whose `fields` ties its members.
template <typename... Values>
void pack(ByteBuffer& out, const Values&... values);
// Throws an Error if the bytes end too soon. A view points into them.
template <typename... Values>
void unpack(Bytes& in, Values&... values);

namespace packing {

template <typename T>
concept Text = std::is_same_v<T, Bytes> || std::is_same_v<T, std::string>;
template <typename T>
concept Vector = std::is_same_v<T, std::vector<typename T::value_type>>;
template <typename T>
concept Tied = requires(T& value) { T::fields(value); };
template <typename T>
concept Pair = requires { typename T::second_type; };

inline void require(Bytes in, std::uint64_t size) {
    if (size > in.size()) throw Error{"a saved record is cut short"};
}

template <typename T>
void put(ByteBuffer& out, const T& value) {
    if constexpr (Text<T>) {
        append_object(out, std::uint64_t{value.size()});
        out.append(value);
    } else if constexpr (Vector<T>) {
        append_object(out, std::uint64_t{value.size()});
        for (const auto& each : value) put(out, each);
    } else if constexpr (Tied<T>) {
        std::apply([&](const auto&... each) { pack(out, each...); }, T::fields(value));
    } else if constexpr (Pair<T>) {
        pack(out, value.first, value.second);
    } else {
        append_object(out, value);
    }
}

template <typename T>
void get(Bytes& in, T& value) {
    if constexpr (Text<T> || Vector<T>) {
        std::uint64_t size = 0;
        get(in, size);
        require(in, size);
        if constexpr (Text<T>) {
            value = first(in, size);
            in.remove_prefix(size);
        } else {
            value.resize(size);
            for (auto& each : value) get(in, each);
        }
    } else if constexpr (Tied<T>) {
        std::apply([&](auto&... each) { unpack(in, each...); }, T::fields(value));
    } else if constexpr (Pair<T>) {
        unpack(in, value.first, value.second);
    } else {
        require(in, sizeof(T));
        value = take_object<T>(in);
    }
}

}  // namespace packing

template <typename... Values>
void pack(ByteBuffer& out, const Values&... values) {
    (packing::put(out, values), ...);
}

template <typename... Values>
void unpack(Bytes& in, Values&... values) {
    (packing::get(in, values), ...);
}

template <typename T>
T unpacked(Bytes& in) {
    T value{};
    unpack(in, value);
    return value;
}

}  // namespace hornbill
