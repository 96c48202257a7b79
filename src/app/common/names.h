// The names that logs give to the numbers of a protocol.
#pragma once

#include <algorithm>
#include <span>

#include "codec/json.h"
#include "protocol/comparison.h"

namespace hornbill {

// Empty for a value without a name.
constexpr std::string_view name_in(std::span<const NamedValue> names, std::uint64_t value) {
    const auto found = std::ranges::find(names, value, &NamedValue::value);
    return found == names.end() ? "" : found->name;
}

constexpr std::string_view name_or(std::span<const NamedValue> names, std::uint64_t value,
                                   std::string_view fallback) {
    const std::string_view name = name_in(names, value);
    return name.empty() ? fallback : name;
}

// A value without a name is written as a string of its digits, between `before` and `behind`.
inline void write_name(JsonWriter& json, JsonWriter::Key key, std::span<const NamedValue> names,
                       std::uint64_t value, Bytes before = "", Bytes behind = "") {
    json.plain(key, [&](ByteBuffer& out) {
        if (const std::string_view name = name_in(names, value); !name.empty()) {
            out.append(name);
            return;
        }
        out.append(before);
        append_decimal(out, value);
        out.append(behind);
    });
}

}  // namespace hornbill
