#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hornbill {

struct FreeBlock {
    FreeBlock* next;
};

// Cuts small blocks from slabs. A slab has blocks of one size, and once they are all back it can
// serve another size, or go back to the system.
class Slabs {
    struct Slab;

public:
    static constexpr std::size_t slab_size = std::size_t{32} << 10U;
    static constexpr std::size_t largest_block = 4096;

    // The slabs of one size of block that have room.
    struct Shelf {
        Slab* first = nullptr;
    };

    Slabs() = default;
    Slabs(const Slabs&) = delete;
    Slabs& operator=(const Slabs&) = delete;
    ~Slabs();

    void* take(Shelf& shelf, std::size_t size);
    void put_back(Shelf& shelf, void* block);

    // In empty slabs that the system has not got back.
    std::size_t idle_bytes() const { return idle_.size() * slab_size; }
    void give_back_idle();

private:
    std::byte* empty_slab();
    void add_region();

    std::vector<std::span<std::byte>> regions_;
    std::vector<std::byte*> idle_, untouched_;
    std::size_t size_ = 0;  // of all regions
};

}  // namespace hornbill
