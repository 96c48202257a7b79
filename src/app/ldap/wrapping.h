// After a SASL bind, messages may travel in buffers that are signed or sealed (RFC 4422, 3.7).
#pragma once

#include "base/cursor.h"

namespace hornbill::ldap {

// A buffer is its size and a token. The size starts with a zero, as no message does.
inline constexpr std::size_t wrapped_size_size = 4;
constexpr bool starts_wrapped(Bytes bytes) { return bytes.starts_with('\0'); }

// What a token of Kerberos or NTLM carries. Empty for one of another kind, or that says that it is
// sealed. NTLM's do not say.
constexpr Bytes content_of_token(Bytes token) {
    constexpr std::size_t header_size = 16;
    constexpr std::uint16_t kerberos_wrap = 0x0504;  // RFC 4121, 4.2.6.2
    constexpr unsigned sealed = 2;
    const Bytes body = after(token, header_size);
    if (Cursor{token}.le32() == 1) return body;  // MS-NLMP, 2.2.2.9

    Cursor in{token};
    if (in.be16() != kerberos_wrap || (in.u8() & sealed) != 0) return {};
    in.skip(1);  // Filler
    const std::size_t checksum_size = in.be16();
    const std::size_t rotation = in.be16();
    if (checksum_size > body.size()) return {};
    // Windows rotates the checksum to the front (RFC 4121, 4.2.5).
    if (rotation == checksum_size) return after(body, checksum_size);
    return rotation == 0 ? first(body, body.size() - checksum_size) : Bytes{};
}

}  // namespace hornbill::ldap
