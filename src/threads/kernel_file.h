#pragma once

#include <string>

#include "base/error.h"
#include "base/file.h"

namespace hornbill {

// A file of /proc or /sys. Empty if this system, group or device does not have it.
inline std::string kernel_file(const std::string& path) try {
    return read_text_file(path, std::size_t{16} << 20U);
} catch (const Error&) {
    return "";
}

}  // namespace hornbill
