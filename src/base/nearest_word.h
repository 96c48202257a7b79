#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hornbill {

// The known word that was probably meant, if any is near enough.
std::optional<std::string_view> nearest_word(std::string_view unknown,
                                             std::span<const std::string_view> known);
// The end of a message about a misspelt word: "; did you mean ...?", or nothing if none is near.
std::string suggestion_for(std::string_view unknown, std::span<const std::string_view> known);

}  // namespace hornbill
