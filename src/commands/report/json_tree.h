// What takes a real JSON parser.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace hornbill::report {

// The text of a JSON string, which is given with its quotes.
std::optional<std::string> unescaped(Bytes json);

// The same value as valid, compact JSON in which long strings and lists are cut short, each with
// a note that says by how much. Gives nothing for malformed JSON.
std::optional<std::string> abridged(Bytes json);

}  // namespace hornbill::report
