// Lists in the form of a table: its cells, and which of its columns hold indicators.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hornbill::ioc {

// What the name of a column, of a row's type or of a label says of the values under it.
enum class Heading : std::uint8_t {
    unknown,
    value,     // indicators of any kind
    one_kind,  // such as `sha256`
    ja3,
    label,  // a word that may lead up to an indicator, but names no column of them
    port,
    type,
    to_ids,
    foreign,  // a type or a column whose values only look like indicators
};

// Whatever its case and punctuation.
Heading heading_of(std::string_view name);

// Takes a row of RFC 4180, in which a quoted cell may have several lines. The cells are trimmed.
void take_row(std::string_view& text, char separator, std::vector<std::string_view>& cells);

struct Columns {
    // None unless the line is a header that names a column of indicators.
    static std::optional<Columns> of(std::string_view line);

    char separator;
    std::vector<std::string_view> names;
    std::vector<std::size_t> of_indicators{}, of_ja3{};
    std::optional<std::size_t> port{}, type{}, to_ids{};
};

}  // namespace hornbill::ioc
