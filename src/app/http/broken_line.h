#pragma once

#include "base/byte_buffer.h"

namespace hornbill::http {

// Keeps a copy of an unfinished line, since the engine drops what a parser has not used when a gap
// follows. Most of a URI is better to inspect than none.
class BrokenLine {
public:
    BrokenLine() = default;
    explicit BrokenLine(Memory& memory) : text_{memory} {}

    // `piece` starts at `position` in the stream, and is offered again as it grows. Returns it
    // behind the pieces that came before gaps.
    Bytes join(std::uint64_t position, Bytes piece, bool ends_line) {
        if (text_.empty() && ends_line) return piece;
        if (std::exchange(position_, position) != position) before_gaps_ = text_.size();
        text_.append(after(piece, text_.size() - before_gaps_));
        return text_.view();
    }

private:
    ByteBuffer text_;
    std::uint64_t position_ = 0;
    std::size_t before_gaps_ = 0;
};

}  // namespace hornbill::http
