#pragma once

#include <string>

#include "rules/vocabulary.h"

namespace hornbill {

// `format` is nothing for the names alone, `all`, `csv`, `markdown`, or one keyword's name.
std::string list_keywords(const Vocabulary& vocabulary, std::string_view format);

}  // namespace hornbill
