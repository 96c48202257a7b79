#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/slabs.h"

namespace hornbill {

using Memory = std::pmr::memory_resource;

// One thread's memory. Freed blocks wait in a list for each size, so that in a steady state
// flows, streams and transactions come and go without a visit to the system's allocator. What a
// peak leaves behind serves other sizes, or goes back to the system for other threads.
class Pool final : public Memory {
public:
    // It keeps up to `spare` idle bytes, and an eighth of what is in use.
    explicit Pool(std::size_t spare) : spare_{spare} {}
    Pool() : Pool{std::size_t{1} << 20U} {}
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() override;

    std::size_t bytes_in_use() const { return in_use_; }
    std::size_t idle_bytes() const { return slabs_.idle_bytes() + idle_in_large_blocks_; }

private:
    struct SizeClass {
        FreeBlock* free = nullptr;
        std::size_t free_count = 0;
    };

    void* do_allocate(std::size_t size, std::size_t alignment) override;
    void do_deallocate(void* block, std::size_t size, std::size_t alignment) override;
    bool do_is_equal(const Memory& other) const noexcept override { return this == &other; }

    void* take(std::size_t size);
    void* take_new(std::size_t index);
    void empty_lists();
    void give_back_idle();

    std::size_t in_use_ = 0;
    std::array<SizeClass, 256> classes_{};
    std::array<Slabs::Shelf, 48> shelves_{};
    Slabs slabs_;
    std::size_t spare_;
    std::size_t idle_in_large_blocks_ = 0;
    std::size_t in_large_blocks_ = 0, most_in_large_blocks_ = 0;  // idle or not
};

template <typename T>
using PoolVector = std::pmr::vector<T>;

// An owned object follows a label that says how to release it. So a pointer to it takes one word,
// which counts where it is usually null, and may be a pointer to its base.
struct alignas(std::max_align_t) PoolLabel {
    Memory* memory;
    std::size_t size;
};

struct PoolDeleter {
    template <typename T>
    void operator()(T* object) const {
        void* const start = object;
        PoolLabel* label = static_cast<PoolLabel*>(start) - 1;
        object->~T();
        label->memory->deallocate(label, label->size);
    }
};

template <typename T>
using Owned = std::unique_ptr<T, PoolDeleter>;

// Room for an object that is to be owned.
inline void* allocate_labelled(Memory& memory, std::size_t size) {
    size += sizeof(PoolLabel);
    return new (memory.allocate(size)) PoolLabel{&memory, size} + 1;
}

template <typename T, typename... Arguments>
Owned<T> make_owned(Memory& memory, Arguments&&... arguments) {
    return Owned<T>{new (allocate_labelled(memory, sizeof(T)))
                        T(std::forward<Arguments>(arguments)...)};
}

}  // namespace hornbill
