// Lends a Memory to a C library, which does not say how large a block is when it frees it. The
// first argument of each function is the Memory.
#pragma once

#include <cstddef>

namespace hornbill::lent_memory {

void* allocate(void* memory, std::size_t size);
void release(void* memory, void* block);
void* resize(void* memory, void* block, std::size_t size);

}  // namespace hornbill::lent_memory
