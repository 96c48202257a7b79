// Memory straight from the system.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <span>

namespace hornbill {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20U;

// They spare a table of flows most of its page faults and misses in the TLB.
inline void ask_for_huge_pages([[maybe_unused]] std::span<std::byte> pages) {
#ifdef HAVE_LINUX
    madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
#endif
}

// The addresses stay valid, but the content is lost and takes no memory until it is written again.
inline void give_back_pages([[maybe_unused]] std::span<std::byte> pages) {
#ifdef HAVE_LINUX
    madvise(pages.data(), pages.size(), MADV_DONTNEED);
#endif
}

}  // namespace hornbill
