// Reads indicators as people paste them, and as feeds export them. See doc/indicators.md.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "rules/indicators/indicator.h"

namespace hornbill::ioc {

struct Listener {
    std::function<void(const Indicator&, std::size_t line)> take;
    // For what is left out, unless it is a comment, a heading or another column. `why` follows
    // the text in a sentence.
    std::function<void(std::string_view text, std::string_view why, std::size_t line)> skip;
};

// Throws an Error if the file's bytes are no such list at all.
void read_indicators(std::string_view bytes, const Listener& listener);

}  // namespace hornbill::ioc
