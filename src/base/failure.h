#pragma once

#include <exception>
#include <new>

namespace hornbill {

// In words for the user. It takes no memory.
inline const char* reason_of(const std::exception& failure) {
    return dynamic_cast<const std::bad_alloc*>(&failure) == nullptr
               ? failure.what()
               : "out of memory; allow the process more, or use fewer --threads or lower memcaps";
}

}  // namespace hornbill
