// Memory straight from the system.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory_resource>
#include <new>
#include <span>

namespace hornbill {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20U;

// Puts each block that would fill one on huge pages, which spare it most of its page faults and
// misses in the TLB. For any thread.
class HugePageMemory final : public std::pmr::memory_resource {
    static std::align_val_t alignment_for(std::size_t size, std::size_t least) {
        return std::align_val_t{size >= huge_page_size ? huge_page_size : least};
    }

    void* do_allocate(std::size_t size, std::size_t alignment) override {
        void* const block = ::operator new(size, alignment_for(size, alignment));
#ifdef HAVE_LINUX
        if (size >= huge_page_size) madvise(block, size, MADV_HUGEPAGE);
#endif
        return block;
    }
    void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
        ::operator delete(block, alignment_for(size, alignment));
    }
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }
};

// It is never destroyed, as a program may keep an engine in a static variable.
inline HugePageMemory& huge_page_memory() {
    static auto* const memory = new HugePageMemory;
    return *memory;
}

// The addresses stay valid, but the content is lost and takes no memory until it is written again.
inline void give_back_pages([[maybe_unused]] std::span<std::byte> pages) {
#ifdef HAVE_LINUX
    madvise(pages.data(), pages.size(), MADV_DONTNEED);
#endif
}

}  // namespace hornbill
