// What editors, web pages and cautious authors do to the text of an indicator.
#pragma once

#include <string>
#include <string_view>

namespace hornbill::ioc {

// A file's bytes as UTF-8, with LF for line ends, ASCII for typography, and nothing invisible.
// Throws an Error if they are not text.
std::string plain_text(std::string_view bytes);

// The size of a sign such as `[.]` or `(dot)` at the front, with the spaces around it, or 0.
std::size_t defanged_sign_size(std::string_view text);

// Writes the word with its signs and `hxxp` restored. Returns whether it had any.
bool refang(std::string_view word, std::string& out);

// Without the quotes, brackets and punctuation that a sentence or a list puts around a word.
std::string_view strip_punctuation(std::string_view word);

}  // namespace hornbill::ioc
