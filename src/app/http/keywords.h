// What HTTP adds to the rule language.
#pragma once

#include <span>

#include "protocol/comparison.h"
#include "protocol/keyword.h"

namespace hornbill::http {

// A string literal as a template's argument.
template <std::size_t size>
struct Literal {
    // NOLINTNEXTLINE(google-explicit-constructor,*-avoid-c-arrays)
    consteval Literal(const char (&literal)[size]) : text{std::to_array(literal)} {}
    std::array<char, size> text;
};

struct UriLengthTest {
    Comparison comparison;
    bool is_raw;
};

// Throws an Error for a faulty argument.
UriLengthTest parse_urilen(std::string_view argument);

extern const std::array<StickyBuffer, 29> buffers;
extern const std::array<TransactionKeyword, 1> keywords;

}  // namespace hornbill::http
