#include "app/common/transfer_encoding.h"

#include "base/text.h"

namespace hornbill::mime {

bool QuotedPrintableDecoder::decode(Bytes text, ByteBuffer& out) {
    bool sound = true;
    while (!text.empty()) {
        const char c = text.front();
        if (escape_size_ == 0) {
            const Halves run = cut(text, '=');
            out.append(run.before);
            text = run.after;
            escape_size_ = run.found ? 1 : 0;
        } else if (!hex_value(c)) {
            sound = false;
            give_up_escape(out);
        } else {
            sound = sound && !is_lower(c);
            text.remove_prefix(1);
            if (escape_size_ == 2)
                out.append(static_cast<char>(*hex_value(first_digit_) << 4U | *hex_value(c)));
            first_digit_ = c;
            escape_size_ = escape_size_ == 1 ? 2 : 0;
        }
    }
    return sound;
}

bool QuotedPrintableDecoder::end_line(ByteBuffer& out) {
    const bool sound = escape_size_ < 2;
    if (!sound) give_up_escape(out);
    escape_size_ = 0;
    return sound;
}

void QuotedPrintableDecoder::give_up_escape(ByteBuffer& out) {
    out.append('=');
    if (escape_size_ == 2) out.append(first_digit_);
    escape_size_ = 0;
}

}  // namespace hornbill::mime
