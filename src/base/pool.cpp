#include "base/pool.h"

#include <algorithm>
#include <bit>

#include "base/heap.h"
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
// Each keeps its slab from serving another size.
constexpr std::size_t most_listed_small_blocks = 32;

// Four sizes for each power of two: at most a fifth of a block is wasted.
constexpr std::size_t size_class(std::size_t size) {
    const std::size_t highest = std::max(size, smallest_block) - 1;
    const std::size_t shift = static_cast<std::size_t>(std::bit_width(highest)) - 3;
    return (shift * 4) + (highest >> shift) - 4;
}

constexpr std::size_t block_size(std::size_t index) { return (index % 4 + 5) << (index / 4); }

static_assert(block_size(size_class(64)) == 64 && block_size(size_class(65)) == 80);

}  // namespace

Pool::~Pool() { empty_lists(); }

void* Pool::do_allocate(std::size_t size, std::size_t /*alignment*/) {
    void* const block = take(size);
    scribble(block, size);
    return block;
}

inline void* Pool::take(std::size_t size) {
    const std::size_t index = size_class(size);
    const std::size_t rounded = block_size(index);
    in_use_ += rounded;
    if (!reuses_blocks) return ::operator new(size);
    SizeClass& sizes = classes_[index];
    FreeBlock* block = sizes.free;
    if (block == nullptr) return take_new(index);
    sizes = {block->next, sizes.free_count - 1};
    __builtin_prefetch(sizes.free);
    if (rounded > Slabs::largest_block) idle_in_large_blocks_ -= rounded;
    return block;
}

void* Pool::take_new(std::size_t index) {
    static_assert(size_class(Slabs::largest_block) < std::tuple_size_v<decltype(shelves_)>);
    const std::size_t size = block_size(index);
    if (size <= Slabs::largest_block) return slabs_.take(shelves_[index], size);
    in_large_blocks_ += size;
    most_in_large_blocks_ = std::max(most_in_large_blocks_, in_large_blocks_);
    return ::operator new(size);
}

void Pool::do_deallocate(void* block, std::size_t size, std::size_t /*alignment*/) {
    const std::size_t index = size_class(size);
    const std::size_t rounded = block_size(index);
    in_use_ -= rounded;
    if (!reuses_blocks) {
        ::operator delete(block);
        return;
    }
    SizeClass& sizes = classes_[index];
    const bool is_small = rounded <= Slabs::largest_block;
    if (is_small && sizes.free_count == most_listed_small_blocks) {
        slabs_.put_back(shelves_[index], block);
    } else {
        sizes = {new (block) FreeBlock{sizes.free}, sizes.free_count + 1};
        if (is_small) return;
        idle_in_large_blocks_ += rounded;
    }
    if (idle_bytes() > spare_ + (in_use_ / 8)) [[unlikely]]
        give_back_idle();
}

void Pool::empty_lists() {
    for (std::size_t index = 0; index < classes_.size(); ++index) {
        for (FreeBlock* next = std::exchange(classes_[index], {}).free; next != nullptr;) {
            FreeBlock* const block = std::exchange(next, next->next);
            if (index <= size_class(Slabs::largest_block)) {
                slabs_.put_back(shelves_[index], block);
            } else {
                ::operator delete(block);
            }
        }
    }
    in_large_blocks_ -= std::exchange(idle_in_large_blocks_, 0);
}

void Pool::give_back_idle() {
    empty_lists();
    if (slabs_.idle_bytes() > spare_ / 2) slabs_.give_back_idle();
    // The system's allocator would keep the large blocks of a past peak for this thread alone.
    // Telling it not to takes many milliseconds.
    constexpr std::size_t worth_telling = std::size_t{8} << 20U;
    if (most_in_large_blocks_ - in_large_blocks_ >
        std::max(4 * spare_, worth_telling) + (in_large_blocks_ / 4)) {
        give_back_free_memory();
        most_in_large_blocks_ = in_large_blocks_;
    }
}

}  // namespace hornbill
