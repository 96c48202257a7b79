#include "base/address.h"

#include <arpa/inet.h>

#include <array>

#include "base/encoding.h"

namespace hornbill {

std::optional<Address> parse_address(std::string_view text) {
    const bool v6 = text.find(':') != std::string_view::npos;
    std::array<char, INET6_ADDRSTRLEN> terminated{};
    if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos)
        return std::nullopt;
    text.copy(terminated.data(), text.size());
    std::array<char, 16> bytes{};
    if (inet_pton(v6 ? AF_INET6 : AF_INET, terminated.data(), bytes.data()) != 1)
        return std::nullopt;
    Cursor in{{bytes.data(), bytes.size()}};
    return v6 ? Address::read_v6(in) : Address::read_v4(in);
}

void append_address(ByteBuffer& out, const Address& address) {
    if (address.version == 6) {
        const std::span<char> text = out.room(40);
        std::size_t size = 0;
        for (const std::uint64_t half : {address.high, address.low}) {
            for (unsigned shift = 64; shift > 0;) {
                shift -= 4;
                text[size++] = "0123456789abcdef"[half >> shift & 0xfU];
                if (shift % 16 == 0) text[size++] = ':';
            }
        }
        out.commit(size - 1);
        return;
    }
    const std::span<char> text = out.room(16);
    std::size_t size = 0;
    for (const unsigned shift : {24U, 16U, 8U, 0U}) {
        const auto part = static_cast<unsigned>(address.low >> shift & 0xffU);
        if (part >= 100) text[size++] = static_cast<char>('0' + (part / 100));
        if (part >= 10) text[size++] = static_cast<char>('0' + (part / 10 % 10));
        text[size++] = static_cast<char>('0' + (part % 10));
        text[size++] = '.';
    }
    out.commit(size - 1);
}

void append_address_bytes(ByteBuffer& out, const Address& address) {
    if (address.version == 6) append_big_endian(out, address.high, 8);
    append_big_endian(out, address.low, address.version == 6 ? 8 : 4);
}

std::string to_string(const Address& address) {
    ByteBuffer text;
    append_address(text, address);
    return std::string{text.view()};
}

}  // namespace hornbill
