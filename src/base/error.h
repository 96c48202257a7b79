#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace hornbill {

// Bad input or a failed system call, in words for the user. Malformed traffic is never an Error:
// it is an event.
class Error : public std::runtime_error {
public:
    template <typename... Arguments>
    explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error{fmt::format(format, std::forward<Arguments>(arguments)...)} {}
};

}  // namespace hornbill
