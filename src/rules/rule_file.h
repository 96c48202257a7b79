#pragma once

#include <functional>
#include <string>

#include "base/file.h"
#include "base/log.h"

namespace hornbill {

// Reads a file of rules, or a companion such as threshold.config: one statement a line, `#` for
// comments, and a backslash to go on in the next line. An Error from `handle` is reported with
// its file and line, and the rest is still read. Returns how many there were.
std::size_t for_each_statement(const std::string& path, Log& log,
                               const std::function<void(const Line&)>& handle);

}  // namespace hornbill
