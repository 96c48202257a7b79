#include "app/tls/fingerprint.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/encoding.h"
#include "base/text.h"
#include "codec/digests.h"

namespace hornbill::tls {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

void append_ja3_field(ByteBuffer& out, const Codes& codes) {
    char separator = ',';
    for (const std::uint16_t code : codes) {
        out.append(std::exchange(separator, '-'));
        append_decimal(out, code);
    }
    if (codes.empty()) out.append(',');
}

constexpr std::string_view ja4_version(Version version) {
    switch (version) {
        case Version::ssl_3: return "s3";
        case Version::tls_1_0: return "10";
        case Version::tls_1_1: return "11";
        case Version::tls_1_2: return "12";
        case Version::tls_1_3: return "13";
        default: return "00";
    }
}

void append_ja4_count(ByteBuffer& out, const Codes& codes) {
    if (codes.size() < 10) out.append('0');
    append_decimal(out, std::min<std::size_t>(codes.size(), 99));
}

// The first and last characters of the first protocol, or of its hexadecimal form.
void append_ja4_protocol(ByteBuffer& out, const ByteList& protocols) {
    const Bytes name = protocols.find(0).value_or("");
    const auto is_alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
    if (name.empty() || (name.size() == 2 && is_grease(Cursor{name}.be16()))) {
        out.append("00");
    } else if (is_alphanumeric(name.front()) && is_alphanumeric(name.back())) {
        out.append(name.front());
        out.append(name.back());
    } else {
        out.append(hex_digits[octet(name.front()) >> 4U]);
        out.append(hex_digits[octet(name.back()) & 0xfU]);
    }
}

void append_hex_codes(ByteBuffer& out, const Codes& codes) {
    const std::span<char> text = out.room(5 * codes.size());
    std::size_t size = 0;
    for (const unsigned code : codes) {
        if (size > 0) text[size++] = ',';
        for (const unsigned shift : {12U, 8U, 4U, 0U})
            text[size++] = hex_digits[code >> shift & 0xfU];
    }
    out.commit(size);
}

void append_ja4_hash(ByteBuffer& out, Bytes text) {
    out.append('_');
    append_hex(out, first(sha256(text).view(), 6));
}

}  // namespace

void Ja3::compute(const Hello& hello) {
    append_decimal(string, static_cast<unsigned>(hello.legacy_version));
    append_ja3_field(string, hello.ciphers);
    append_ja3_field(string, hello.extensions);
    if (hello.role == Role::client) {
        append_ja3_field(string, hello.groups);
        append_ja3_field(string, hello.point_formats);
    }
    append_hex(hash, md5(string.view()).view());
}

void append_ja4(ByteBuffer& out, const Hello& hello, Carrier carrier) {
    out.append(static_cast<char>(carrier));
    out.append(ja4_version(hello.highest_version()));
    out.append(hello.has(Extension::server_name) ? 'd' : 'i');
    append_ja4_count(out, hello.ciphers);
    append_ja4_count(out, hello.extensions);
    append_ja4_protocol(out, hello.protocols);

    Memory& memory = *hello.ciphers.get_allocator().resource();
    ByteBuffer text{memory};
    Codes sorted{hello.ciphers, &memory};
    std::ranges::sort(sorted);
    append_hex_codes(text, sorted);
    append_ja4_hash(out, text.view());

    // These two already show in the first part.
    sorted.assign(hello.extensions.begin(), hello.extensions.end());
    std::erase_if(sorted, [](std::uint16_t code) {
        return Extension{code} == Extension::server_name || Extension{code} == Extension::alpn;
    });
    std::ranges::sort(sorted);
    text.clear();
    append_hex_codes(text, sorted);
    text.append('_');
    append_hex_codes(text, hello.signature_algorithms);
    append_ja4_hash(out, text.view());
}

}  // namespace hornbill::tls
