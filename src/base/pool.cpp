#include "base/pool.h"

#include <algorithm>
#include <bit>

#include "base/scribble.h"

namespace hornbill {
namespace {

// AddressSanitizer can guard only blocks that come straight from the system's allocator.
#if defined(__SANITIZE_ADDRESS__)
constexpr bool reuses_blocks = false;
#elif defined(__has_feature)
constexpr bool reuses_blocks = !__has_feature(address_sanitizer);
#else
constexpr bool reuses_blocks = true;
#endif

constexpr std::size_t smallest_block = 64;
// Larger blocks are allocated singly, so that those of a past peak can be given back.
constexpr std::size_t largest_small_block = 1024;
constexpr std::size_t most_idle_in_large_blocks = std::size_t{16} << 20U;

// Four sizes for each power of two: at most a fifth of a block is wasted.
constexpr std::size_t size_class(std::size_t size) {
    const std::size_t highest = std::max(size, smallest_block) - 1;
    const std::size_t shift = static_cast<std::size_t>(std::bit_width(highest)) - 3;
    return (shift * 4) + (highest >> shift) - 4;
}

constexpr std::size_t block_size(std::size_t index) { return (index % 4 + 5) << (index / 4); }

static_assert(block_size(size_class(64)) == 64 && block_size(size_class(65)) == 80);

}  // namespace

Pool::~Pool() {
    for (const std::span<std::byte> slab : slabs_) system_.deallocate(slab.data(), slab.size());
    for (std::size_t index = size_class(largest_small_block) + 1; index < free_.size(); ++index) {
        for (FreeBlock* block = free_[index]; block != nullptr;)
            ::operator delete(std::exchange(block, block->next));
    }
}

// Slabs grow up to a huge page, so that a pool that is hardly used stays small.
void* Pool::carve(std::size_t size) {
    if (uncut_.size() < size) {
        const std::size_t slab = slabs_.empty()
                                     ? 4 * largest_small_block
                                     : std::min(2 * slabs_.back().size(), HugePages::page_size);
        uncut_ = slabs_.emplace_back(static_cast<std::byte*>(system_.allocate(slab)), slab);
    }
    return std::exchange(uncut_, uncut_.subspan(size)).data();
}

void* Pool::do_allocate(std::size_t size, std::size_t /*alignment*/) {
    void* const block = take(size);
    scribble(block, size);
    return block;
}

inline void* Pool::take(std::size_t size) {
    const std::size_t index = size_class(size);
    const std::size_t rounded = block_size(index);
    const bool large = rounded > largest_small_block;
    in_use_ += rounded;
    if (!reuses_blocks) return ::operator new(size);
    FreeBlock* block = free_[index];
    if (block == nullptr) return large ? ::operator new(rounded) : carve(rounded);
    free_[index] = block->next;
    __builtin_prefetch(block->next);
    if (large) idle_in_large_blocks_ -= rounded;
    return block;
}

void Pool::do_deallocate(void* block, std::size_t size, std::size_t /*alignment*/) {
    const std::size_t index = size_class(size);
    const std::size_t rounded = block_size(index);
    in_use_ -= rounded;
    if (!reuses_blocks) {
        ::operator delete(block);
        return;
    }
    if (rounded > largest_small_block) {
        if (idle_in_large_blocks_ + rounded > most_idle_in_large_blocks) {
            ::operator delete(block);
            return;
        }
        idle_in_large_blocks_ += rounded;
    }
    free_[index] = new (block) FreeBlock{free_[index]};
}

}  // namespace hornbill
