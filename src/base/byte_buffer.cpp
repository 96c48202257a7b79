#include "base/byte_buffer.h"

#include <algorithm>

namespace hornbill {

void ByteBuffer::drop_front(std::size_t count) {
    const Bytes kept = after(view(), count);
    if (!kept.empty()) std::memmove(data_, kept.data(), kept.size());
    size_ = kept.size();
}

void ByteBuffer::shrink() {
    if (capacity_ - size_ > size_ / 4 + 64 || size_ == 0) *this = ByteBuffer{*memory_, view()};
}

void ByteBuffer::grow(std::size_t more) {
    const std::size_t capacity = std::max({size_ + more, 2 * capacity_, std::size_t{64}});
    char* data = static_cast<char*>(memory_->allocate(capacity));
    if (data_ != nullptr) {
        std::memcpy(data, data_, size_);
        memory_->deallocate(data_, capacity_);
    }
    data_ = data;
    capacity_ = capacity;
}

}  // namespace hornbill
