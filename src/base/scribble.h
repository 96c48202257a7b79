// Sanitizers do not notice when bytes that were never written reach a log. So the builds for
// testing fill memory that is handed out with a pattern that changes from run to run, and from
// place to place: such bytes then make two runs differ. Other builds do nothing.
#pragma once

#include <cstddef>

#ifdef HORNBILL_SCRIBBLE
#include <cstring>
#include <functional>
#include <random>
#endif

namespace hornbill {

#ifdef HORNBILL_SCRIBBLE

inline void scribble(void* memory, std::size_t size) {
    static const std::size_t seed = std::random_device{}();
    const std::size_t pattern = (seed + std::hash<void*>{}(memory)) % 251;
    if (size != 0) std::memset(memory, static_cast<int>(pattern), size);
}

#else

inline void scribble(void* /*memory*/, std::size_t /*size*/) {}

#endif

}  // namespace hornbill
