#include "base/address.h"

#include <arpa/inet.h>

#include <array>

#include "base/encoding.h"

namespace hornbill {
namespace {

// Of one byte. With a table, the processor need not guess how many digits there are.
struct ByteSpelling {
    std::array<char, 4> dotted;
    std::array<char, 2> hex;
    std::uint8_t dotted_size;
};

constexpr auto byte_spellings = [] {
    std::array<ByteSpelling, 256> all{};
    constexpr std::string_view digits = "0123456789abcdef";
    for (unsigned byte = 0; ByteSpelling & each : all) {
        for (const unsigned unit : {100U, 10U, 1U})
            if (byte >= unit || unit == 1)
                each.dotted[each.dotted_size++] = digits[byte / unit % 10];
        each.dotted[each.dotted_size++] = '.';
        each.hex = {digits[byte / 16], digits[byte % 16]};
        ++byte;
    }
    return all;
}();

}  // namespace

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
    const std::span<char> text = out.room(40);
    std::size_t size = 0;
    if (address.version == 6) {
        for (const std::uint64_t half : {address.high, address.low}) {
#pragma GCC unroll 8
            for (unsigned byte = 0; byte < 8; ++byte) {
                std::memcpy(&text[size], byte_spellings[half >> (56 - 8 * byte) & 0xffU].hex.data(),
                            2);
                size += 2;
                if (byte % 2 == 1) text[size++] = ':';
            }
        }
    } else {
        for (const unsigned shift : {24U, 16U, 8U, 0U}) {
            const ByteSpelling& part = byte_spellings[address.low >> shift & 0xffU];
            std::memcpy(&text[size], part.dotted.data(), part.dotted.size());
            size += part.dotted_size;
        }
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
