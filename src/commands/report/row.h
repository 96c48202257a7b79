// The page's tables are arrays of arrays. model.js names their columns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "codec/json.h"

namespace hornbill::report {

inline void write_cell(JsonWriter& out, Bytes text) { out.text(text); }

inline void write_cell(JsonWriter& out, std::uint64_t number) {
    // JavaScript would round a larger one.
    if (number > std::uint64_t{1} << 53U) return out.text(std::to_string(number));
    out.number(number);
}

inline void write_cell(JsonWriter& out, std::optional<std::uint64_t> number) {
    if (number) return write_cell(out, *number);
    out.raw("null");
}

template <typename... Cells>
void write_row(JsonWriter& out, const Cells&... cells) {
    out.open_array();
    (write_cell(out, cells), ...);
    out.close_array();
}

// Times count from the log's first, which halves their digits.
inline std::optional<std::uint64_t> since(std::int64_t origin, std::optional<std::int64_t> time) {
    if (!time || *time < origin) return std::nullopt;
    return static_cast<std::uint64_t>(*time - origin);
}

}  // namespace hornbill::report
