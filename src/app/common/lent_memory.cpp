#include "app/common/lent_memory.h"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "base/pool.h"

namespace hornbill::lent_memory {
namespace {

// It stands before each block.
struct alignas(std::max_align_t) Label {
    std::size_t size;
};

Label* label_of(void* block) { return std::prev(static_cast<Label*>(block)); }

}  // namespace

void* allocate(void* memory, std::size_t size) {
    return std::next(new (static_cast<Memory*>(memory)->allocate(sizeof(Label) + size))
                         Label{size});
}

void release(void* memory, void* block) {
    if (block == nullptr) return;
    Label* const label = label_of(block);
    static_cast<Memory*>(memory)->deallocate(label, sizeof(Label) + label->size);
}

void* resize(void* memory, void* block, std::size_t size) {
    void* const resized = allocate(memory, size);
    if (block != nullptr) std::memcpy(resized, block, std::min(size, label_of(block)->size));
    release(memory, block);
    return resized;
}

}  // namespace hornbill::lent_memory
