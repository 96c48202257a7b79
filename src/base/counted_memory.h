#pragma once

#include <algorithm>

#include "base/pool.h"

namespace hornbill {

// Another Memory, with a count of what has been taken from it this way.
class CountedMemory final : public Memory {
public:
    explicit CountedMemory(Memory& source = *std::pmr::new_delete_resource()) : source_{&source} {}

    std::size_t in_use() const { return in_use_; }
    std::size_t peak() const { return peak_; }

private:
    void* do_allocate(std::size_t size, std::size_t alignment) override {
        in_use_ += size;
        peak_ = std::max(peak_, in_use_);
        return source_->allocate(size, alignment);
    }
    void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
        in_use_ -= size;
        source_->deallocate(block, size, alignment);
    }
    bool do_is_equal(const Memory& other) const noexcept override { return this == &other; }

    Memory* source_;
    std::size_t in_use_ = 0, peak_ = 0;
};

}  // namespace hornbill
