#pragma once

#include <sys/mman.h>

#include <memory_resource>
#include <new>

namespace hornbill {

// Memory straight from the system. Large blocks ask for huge pages, which spare a table of flows
// most of its page faults and misses in the TLB.
class HugePages final : public std::pmr::memory_resource {
public:
    static constexpr std::size_t page_size = std::size_t{2} << 20U;

private:
    static std::align_val_t alignment_for(std::size_t size) {
        return std::align_val_t{size >= page_size ? page_size : 64};
    }

    void* do_allocate(std::size_t size, std::size_t /*alignment*/) override {
        void* block = ::operator new(size, alignment_for(size));
#ifdef HAVE_LINUX
        if (size >= page_size) madvise(block, size, MADV_HUGEPAGE);
#endif
        return block;
    }
    void do_deallocate(void* block, std::size_t size, std::size_t /*alignment*/) override {
        ::operator delete(block, alignment_for(size));
    }
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }
};

}  // namespace hornbill
