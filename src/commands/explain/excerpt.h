#pragma once

#include <span>
#include <string>

#include "commands/explain/attempt.h"

namespace hornbill::explain {

struct Style {
    // The parameters of ECMA-48's SGR.
    enum class Ink : std::uint8_t { bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

    std::string paint(Ink ink, std::string_view text) const;

    bool has_colour = false;
};

// Printable rows of a buffer, each after its offset, with ^ under what matched and ~ under what
// came close. Of a long buffer there are the rows around those.
std::vector<std::string> excerpt_of(const Sighting& sighting, const Style& style);

}  // namespace hornbill::explain
