#pragma once

#include <cstdlib>
#include <memory>
#include <utility>

#if defined(HAVE_LINUX) && defined(__GLIBC__)
#include <malloc.h>
#endif

namespace hornbill {

// For the one thing that a process needs to its end, and that would take long to free.
inline void leave_to_the_exit(std::shared_ptr<const void> object) {
    [[gnu::used]] static const auto* const kept = new auto(std::move(object));
}

// glibc keeps what has been freed until it is told otherwise. Other allocators need no telling.
#if defined(HAVE_LINUX) && defined(__GLIBC__)

inline void give_back_free_memory() { malloc_trim(0); }

// That leaves the ends of other threads' heaps to thresholds, which rise with each large block
// that is freed unless they are set.
inline void keep_giving_back_free_memory() {
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    give_back_free_memory();
}

#else

inline void give_back_free_memory() {}
inline void keep_giving_back_free_memory() {}

#endif

}  // namespace hornbill
