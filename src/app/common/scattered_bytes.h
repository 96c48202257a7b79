#pragma once

#include <cstdint>
#include <map>

#include "base/byte_buffer.h"

namespace hornbill {

// Puts together pieces that name their offset, and may overlap or come in any order.
class ScatteredBytes {
public:
    static constexpr std::size_t most_early_pieces = 256;

    explicit ScatteredBytes(Memory& memory) : front_{memory}, early_{&memory} {}

    // Returns false, and leaves the piece out, if it would have to wait behind too many others.
    bool add(std::uint64_t offset, Bytes piece) {
        if (offset > front_.size()) return keep_early(offset, piece);
        extend(offset, piece);
        for (auto next = early_.begin(); next != early_.end() && next->first <= front_.size();
             next = early_.erase(next)) {
            extend(next->first, next->second.view());
            early_size_ -= next->second.size();
        }
        return true;
    }

    void clear() {
        front_.release();
        early_.clear();
        early_size_ = 0;
    }

    // From offset 0 to the first hole.
    Bytes front() const { return front_.view(); }
    // The number of bytes in memory, which the owner must keep within bounds.
    std::size_t held() const { return front_.size() + early_size_; }

private:
    void extend(std::uint64_t offset, Bytes piece) {
        front_.append(after(piece, front_.size() - offset));
    }

    bool keep_early(std::uint64_t offset, Bytes piece) {
        if (early_.size() == most_early_pieces) return false;
        ByteBuffer& kept = early_.try_emplace(offset, front_.memory()).first->second;
        const Bytes fresh = after(piece, kept.size());
        kept.append(fresh);
        early_size_ += fresh.size();
        return true;
    }

    ByteBuffer front_;
    std::pmr::map<std::uint64_t, ByteBuffer> early_;  // by offset
    std::size_t early_size_ = 0;
};

}  // namespace hornbill
