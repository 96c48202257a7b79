#pragma once

#include <span>
#include <utility>

#include "base/bytes.h"
#include "base/pool.h"
#include "base/scribble.h"

namespace hornbill {

// Growable bytes. Unlike a string it can be written in place without first being zeroed.
class ByteBuffer {
public:
    ByteBuffer() = default;
    explicit ByteBuffer(Memory& memory) : memory_{&memory} {}
    ByteBuffer(Memory& memory, Bytes bytes) : memory_{&memory} { append(bytes); }
    ByteBuffer(ByteBuffer&& other) noexcept : memory_{other.memory_} { swap(other); }
    ByteBuffer& operator=(ByteBuffer&& other) noexcept {
        swap(other);
        return *this;
    }
    ~ByteBuffer() { release(); }

    Bytes view() const { return {data_, size_}; }
    std::span<char> writable() { return {data_, size_}; }
    std::size_t size() const { return size_; }
    std::size_t capacity() const { return capacity_; }
    Memory& memory() const { return *memory_; }
    bool empty() const { return size_ == 0; }

    // `bytes` must not be a view of this buffer, which may move.
    void append(Bytes bytes) {
        if (bytes.empty()) return;
        std::memcpy(room(bytes.size()).data(), bytes.data(), bytes.size());
        size_ += bytes.size();
    }
    void append(char byte) {
        room(1)[0] = byte;
        ++size_;
    }
    void assign(Bytes bytes) {
        clear();
        append(bytes);
    }

    // Space for `count` more bytes, to be filled and then committed.
    std::span<char> room(std::size_t count) {
        if (count > capacity_ - size_) [[unlikely]]
            grow(count);
        scribble(data_ + size_, count);
        return {data_ + size_, count};
    }
    void reserve(std::size_t capacity) {
        if (capacity > capacity_) grow(capacity - size_);
    }
    void commit(std::size_t count) { size_ += count; }

    void truncate(std::size_t size) { size_ = size < size_ ? size : size_; }
    void drop_front(std::size_t count);
    void clear() { size_ = 0; }
    // Gives back the room that it does not use, if that is much.
    void shrink();
    // Clears, and gives the memory back.
    void release() {
        if (data_ != nullptr) memory_->deallocate(data_, capacity_);
        data_ = nullptr;
        size_ = capacity_ = 0;
    }

private:
    void grow(std::size_t more);
    void swap(ByteBuffer& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        std::swap(memory_, other.memory_);
    }

    char* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    Memory* memory_ = std::pmr::new_delete_resource();
};

}  // namespace hornbill
