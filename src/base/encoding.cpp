#include "base/encoding.h"

#include <nettle/base64.h>
#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include "base/text.h"

namespace hornbill {
namespace {

template <std::size_t size, typename Context>
Digest<size> digest_of(Bytes bytes, void (*start)(Context*),
                       void (*add)(Context*, std::size_t, const std::uint8_t*),
                       void (*finish)(Context*, std::size_t, std::uint8_t*)) {
    Context context{};
    Digest<size> digest;
    start(&context);
    if (!bytes.empty()) add(&context, bytes.size(), as_octets(bytes.data()));
    finish(&context, size, as_octets(digest.bytes.data()));
    return digest;
}

}  // namespace

void append_big_endian(ByteBuffer& out, std::uint64_t value, std::size_t size) {
    while (size-- > 0) out.append(static_cast<char>(value >> (8 * size)));
}

void append_hex(ByteBuffer& out, Bytes bytes, char separator) {
    constexpr std::string_view digits = "0123456789abcdef";
    const std::span<char> text = out.room(3 * bytes.size());
    std::size_t size = 0;
    for (const char byte : bytes) {
        if (separator != '\0' && size > 0) text[size++] = separator;
        text[size++] = digits[octet(byte) >> 4U];
        text[size++] = digits[octet(byte) & 0xfU];
    }
    out.commit(size);
}

std::optional<std::string> decode_hex(std::string_view text) {
    if (text.size() % 2 != 0) return std::nullopt;
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); at += 2) {
        const auto value = parse_integer<std::uint8_t>(text.substr(at, 2), 16);
        if (!value) return std::nullopt;
        bytes += static_cast<char>(*value);
    }
    return bytes;
}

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

Digest<16> md5(Bytes bytes) { return digest_of<16>(bytes, md5_init, md5_update, md5_digest); }
Digest<20> sha1(Bytes bytes) { return digest_of<20>(bytes, sha1_init, sha1_update, sha1_digest); }
Digest<32> sha256(Bytes bytes) {
    return digest_of<32>(bytes, sha256_init, sha256_update, sha256_digest);
}

}  // namespace hornbill
