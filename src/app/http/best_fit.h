#pragma once

namespace hornbill::http {

// The byte that a Windows server takes a Unicode character for, or else `replacement`.
char best_fit(char32_t character, char replacement);

}  // namespace hornbill::http
