// MIME's quoted-printable encoding. The decoder takes its input in pieces. It goes on after a
// fault, as mail programs do, and each call returns whether its input was free of them.
#pragma once

#include <cstdint>

#include "base/byte_buffer.h"

namespace hornbill::mime {

// RFC 2045, 6.7
class QuotedPrintableDecoder {
public:
    // `text` has no line end. A faulty escape stands for itself.
    bool decode(Bytes text, ByteBuffer& out);
    // Whether the line so far ends in `=`, which joins it to the next.
    bool at_soft_break() const { return escape_size_ == 1; }
    bool end_line(ByteBuffer& out);

private:
    void give_up_escape(ByteBuffer& out);

    std::uint8_t escape_size_ = 0;  // how much of `=XX` has been read
    char first_digit_ = '\0';
};

}  // namespace hornbill::mime
