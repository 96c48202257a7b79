#include "app/common/chunked_file.h"

#include <algorithm>

namespace hornbill {

ChunkedFile::Admission ChunkedFile::begin(std::uint64_t offset, std::uint64_t size,
                                          const Limits& limits) {
    if (left_ > 0) truncate();
    early_ = nullptr;
    if (file_.closed()) return Admission::accepted;
    if (offset < position_) {
        left_ = size;
        repeated_ = std::min(size, position_ - offset);
        return Admission::overlaps;
    }
    if (size == 0) return Admission::accepted;
    if (offset > position_) {
        if (limits.bytes != 0 && size > limits.bytes - std::min(waiting_bytes_, limits.bytes))
            return Admission::too_many_bytes;
        if (limits.chunks != 0 && waiting_.size() >= limits.chunks)
            return Admission::too_many_chunks;
        Memory& memory = *waiting_.get_allocator().resource();
        early_ = &waiting_.try_emplace(offset, Chunk{ByteBuffer{memory}}).first->second;
        repeated_ = std::min(size, early_->size());
    }
    left_ = size;
    return repeated_ > 0 ? Admission::overlaps : Admission::accepted;
}

// Returns how many of the next `size` bytes the file already has.
std::uint64_t ChunkedFile::pass_repeated(std::uint64_t size) {
    size = std::min(size, repeated_);
    repeated_ -= size;
    left_ -= size;
    return size;
}

void ChunkedFile::append(Bytes part) {
    part = after(part, pass_repeated(part.size()));
    part = first(part, left_);
    if (early_ == nullptr) {
        file_.append(part);
    } else if (early_->missing == 0) {
        early_->bytes.append(part);
    } else {
        early_->missing += part.size();
    }
    advance(part.size());
}

void ChunkedFile::skip(std::uint64_t size) {
    size -= pass_repeated(size);
    size = std::min(size, left_);
    if (early_ != nullptr) {
        early_->missing += size;
    } else if (size > 0) {
        file_.skip(size);
    }
    advance(size);
}

void ChunkedFile::advance(std::uint64_t size) {
    left_ -= size;
    (early_ != nullptr ? waiting_bytes_ : position_) += size;
    if (early_ != nullptr || left_ > 0) return;
    while (!waiting_.empty() && waiting_.begin()->first <= position_) {
        const auto& [offset, chunk] = *waiting_.begin();
        const Bytes fresh = after(chunk.bytes.view(), position_ - offset);
        file_.append(fresh);
        position_ += fresh.size();
        if (const std::uint64_t end = offset + chunk.size(); end > position_) {
            file_.skip(end - position_);
            position_ = end;
        }
        waiting_bytes_ -= chunk.size();
        waiting_.erase(waiting_.begin());
    }
}

void ChunkedFile::close() {
    if (left_ > 0 || !waiting_.empty() || position_ < expected_) file_.fall_short();
    file_.close();
    forget_chunks();
}

void ChunkedFile::truncate() {
    file_.truncate();
    forget_chunks();
}

void ChunkedFile::forget_chunks() {
    waiting_.clear();
    early_ = nullptr;
    left_ = repeated_ = waiting_bytes_ = 0;
}

}  // namespace hornbill
