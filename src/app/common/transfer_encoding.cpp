#include "app/common/transfer_encoding.h"

#include <array>

#include "base/text.h"

namespace hornbill::mime {
namespace {

constexpr std::uint8_t not_a_digit = 64;

constexpr auto base64_values = [] {
    constexpr Bytes alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> values{};
    values.fill(not_a_digit);
    for (std::size_t at = 0; at < alphabet.size(); ++at)
        values[octet(alphabet[at])] = static_cast<std::uint8_t>(at);
    return values;
}();

}  // namespace

bool Base64Decoder::decode(Bytes text, ByteBuffer& out) {
    // Stores of bytes could change any member, so the loop works on a copy that stays in registers.
    Base64Decoder group = *this;
    const std::span<char> room = out.room(text.size() + 3);
    std::size_t size = 0;
    bool sound = true;
    for (const char c : text) {
        const std::uint8_t value = base64_values[octet(c)];
        if (value == not_a_digit && c != '=') continue;
        if (c == '=' || group.pads_ > 0) {
            if (group.digits_ < 2) {
                sound = false;
                group = {};
                continue;
            }
            group.bits_ <<= 6U;
            ++group.pads_;
        } else {
            group.bits_ = group.bits_ << 6U | value;
            ++group.digits_;
        }
        if (group.digits_ + group.pads_ < 4) continue;
        room[size] = static_cast<char>(group.bits_ >> 16U);
        room[size + 1] = static_cast<char>(group.bits_ >> 8U);
        room[size + 2] = static_cast<char>(group.bits_);
        size += group.digits_ - 1U;
        group = {};
    }
    out.commit(size);
    *this = group;
    return sound;
}

void Base64Decoder::finish(ByteBuffer& out) { decode("==", out); }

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
