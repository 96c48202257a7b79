#include "base/slabs.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>
#include <utility>

#include "base/huge_pages.h"

namespace hornbill {

// It stands at the slab's start, which a block finds by its own address.
struct alignas(64) Slabs::Slab {
    bool is_full() const { return free == nullptr && uncut.size() < block_size; }

    void join(Shelf& shelf) {
        previous = nullptr;
        next = std::exchange(shelf.first, this);
        if (next != nullptr) next->previous = this;
    }
    void leave(Shelf& shelf) const {
        (previous != nullptr ? previous->next : shelf.first) = next;
        if (next != nullptr) next->previous = previous;
    }

    std::span<std::byte> uncut;
    std::size_t block_size;
    std::size_t blocks_out = 0;
    FreeBlock* free = nullptr;
    Slab* previous = nullptr;
    Slab* next = nullptr;
};

Slabs::~Slabs() {
    for (const std::span<std::byte> region : regions_)
        huge_page_memory().deallocate(region.data(), region.size(), slab_size);
}

void* Slabs::take(Shelf& shelf, std::size_t size) {
    if (shelf.first == nullptr) {
        const std::span<std::byte> bytes{empty_slab(), slab_size};
        (new (bytes.data()) Slab{bytes.subspan(sizeof(Slab)), size})->join(shelf);
    }
    Slab& slab = *shelf.first;
    void* block = slab.free;
    if (block != nullptr) {
        slab.free = slab.free->next;
        __builtin_prefetch(slab.free);
    } else {
        block = std::exchange(slab.uncut, slab.uncut.subspan(size)).data();
    }
    ++slab.blocks_out;
    if (slab.is_full()) slab.leave(shelf);
    return block;
}

void Slabs::put_back(Shelf& shelf, void* block) {
    std::byte* const start =
        static_cast<std::byte*>(block) - (std::bit_cast<std::uintptr_t>(block) % slab_size);
    Slab& slab = *std::launder(reinterpret_cast<Slab*>(start));
    if (slab.is_full()) slab.join(shelf);
    slab.free = new (block) FreeBlock{slab.free};
    if (--slab.blocks_out > 0) return;
    slab.leave(shelf);
    idle_.push_back(start);
}

// Neighbours go in one system call.
void Slabs::give_back_idle() {
    std::ranges::sort(idle_);
    for (auto first = idle_.begin(); first != idle_.end();) {
        auto end = first + 1;
        while (end != idle_.end() && *end == *(end - 1) + slab_size) ++end;
        give_back_pages({*first, static_cast<std::size_t>(end - first) * slab_size});
        first = end;
    }
    untouched_.insert(untouched_.end(), idle_.rbegin(), idle_.rend());
    idle_.clear();
}

std::byte* Slabs::empty_slab() {
    if (idle_.empty() && untouched_.empty()) add_region();
    std::vector<std::byte*>& source = idle_.empty() ? untouched_ : idle_;
    std::byte* const slab = source.back();
    source.pop_back();
    return slab;
}

// Only a pool that is large already gets huge pages, as there are several for each worker.
void Slabs::add_region() {
    const std::size_t size = size_ >= 4 * huge_page_size
                                 ? huge_page_size
                                 : std::clamp(size_, 4 * slab_size, huge_page_size / 2);
    // So that putting a block back never has to allocate.
    const std::size_t slabs = std::bit_ceil((size_ + size) / slab_size);
    idle_.reserve(slabs);
    untouched_.reserve(slabs);
    regions_.reserve(std::bit_ceil(regions_.size() + 1));

    const std::span<std::byte> region = regions_.emplace_back(
        static_cast<std::byte*>(huge_page_memory().allocate(size, slab_size)), size);
    size_ += size;
    for (std::size_t end = size; end > 0; end -= slab_size)
        untouched_.push_back(&region[end - slab_size]);
}

}  // namespace hornbill
