#include "codec/base64.h"

#include <nettle/base64.h>

#include <array>

#include "base/text.h"

namespace hornbill {
namespace {

constexpr std::uint8_t not_a_digit = 64;

constexpr auto base64_values = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(not_a_digit);
    for (std::size_t at = 0; at < base64_alphabet.size(); ++at)
        values[octet(base64_alphabet[at])] = static_cast<std::uint8_t>(at);
    return values;
}();

}  // namespace

void append_base64(ByteBuffer& out, Bytes bytes) {
    if (bytes.empty()) return;
    const std::size_t size = BASE64_ENCODE_RAW_LENGTH(bytes.size());
    base64_encode_raw(out.room(size).data(), bytes.size(), as_octets(bytes.data()));
    out.commit(size);
}

std::optional<std::string> decode_base64(std::string_view text) {
    base64_decode_ctx context{};
    base64_decode_init(&context);
    std::string bytes(BASE64_DECODE_LENGTH(text.size()), '\0');
    std::size_t size = bytes.size();
    if (base64_decode_update(&context, &size, as_octets(bytes.data()), text.size(), text.data()) ==
            0 ||
        base64_decode_final(&context) == 0)
        return std::nullopt;
    bytes.resize(size);
    return bytes;
}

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

void append_lenient_base64(ByteBuffer& out, Bytes text, Base64Mode mode) {
    if (mode == Base64Mode::strict) {
        const Bytes padding = after(text, text.find_first_not_of(base64_alphabet));
        if (text.size() % 4 != 0 || !Bytes{"=="}.starts_with(padding)) return;
    }
    // MIME passes over foreign bytes, and has whole groups of four digits (RFC 2045, section 6.8).
    const bool is_mime = mode == Base64Mode::rfc2045;
    for (Base64Decoder decoder; !text.empty();) {
        const Bytes run =
            first(text, is_mime ? text.find('=') : text.find_first_not_of(base64_alphabet));
        text = after(text, run.size());
        const bool is_padded = consume(text, "=");
        decoder.decode(run, out);
        if (is_padded || !is_mime) decoder.finish(out);
        if (!is_padded) return;
    }
}

}  // namespace hornbill
