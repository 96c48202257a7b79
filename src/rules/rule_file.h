#pragma once

#include <array>
#include <functional>
#include <string>

#include "base/error.h"
#include "base/file.h"
#include "base/messages.h"
#include "rules/file_reader.h"

namespace hornbill {

// An Error that knows which part of its statement is at fault.
struct LocatedError : Error {
    // `part` is a view into `statement`.
    LocatedError(const Error& error, std::string_view statement, std::string_view part);

    std::size_t offset, size;
};

// Two printable lines: the statement, or of a long one what is around the fault, and a caret.
std::array<std::string, 2> point_at(std::string_view statement, const LocatedError& fault);

// Reads a file of rules, or a companion such as threshold.config: one statement a line, `#` for
// comments, and a backslash to go on in the next line. An Error from `handle` is reported with
// its file and line, and the rest is still read. Returns how many there were.
std::size_t for_each_statement(FileReader& files, const std::string& path, Messages& messages,
                               const std::function<void(const Line&)>& handle,
                               bool has_rules = false);

}  // namespace hornbill
