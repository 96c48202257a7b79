#include "base/byte_buffer.h"

#include <algorithm>
#include <bit>

namespace hornbill {

void ByteBuffer::drop_front(std::size_t count) {
    const Bytes kept = after(view(), count);
    if (!kept.empty()) std::memmove(data_, kept.data(), kept.size());
    size_ = kept.size();
}

void ByteBuffer::shrink() {
    if (capacity_ - size_ > size_ / 4 + 64 || size_ == 0) *this = ByteBuffer{*memory_, view()};
}

// A large one grows to the next size of a pool's blocks, so that one flow can use most of a cap.
void ByteBuffer::grow(std::size_t more) {
    constexpr std::size_t large = std::size_t{256} << 10U;
    const std::size_t needed = size_ + more;
    const std::size_t step = std::bit_floor(needed) / 4;
    const std::size_t capacity = needed > large
                                     ? (needed + step - 1) / step * step
                                     : std::max({needed, 2 * capacity_, std::size_t{64}});
    char* data = static_cast<char*>(memory_->allocate(capacity));
    if (data_ != nullptr) {
        std::memcpy(data, data_, size_);
        memory_->deallocate(data_, capacity_);
    }
    data_ = data;
    capacity_ = capacity;
}

}  // namespace hornbill
