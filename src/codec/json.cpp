#include "codec/json.h"

#include <array>

#include "base/text.h"

namespace hornbill {
namespace {

constexpr bool is_plain(char c) { return is_printable(c) && c != '"' && c != '\\'; }

// `is_plain` on eight bytes at once. A borrow can only mark bytes after one that is truly marked.
constexpr bool all_plain(std::uint64_t word) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const std::uint64_t control = word - (ones * ' ');
    const std::uint64_t quote = (word ^ (ones * '"')) - ones;
    const std::uint64_t backslash = (word ^ (ones * '\\')) - ones;
    return ((word | (word + ones) | control | quote | backslash) & (ones * 0x80)) == 0;
}

std::size_t plain_prefix(Bytes text) {
    std::size_t size = 0;
    while (size + 8 <= text.size() && all_plain(load_word<std::uint64_t>(text, size))) size += 8;
    const bool only_tail_left = size > 0 && size + 8 > text.size();
    if (only_tail_left && all_plain(load_word<std::uint64_t>(text, text.size() - 8)))
        return text.size();
    while (size < text.size() && is_plain(text[size])) ++size;
    return size;
}

bool is_all_utf8(Bytes text) {
    while (const std::size_t length = utf8_length(text)) text.remove_prefix(length);
    return text.empty();
}

// Writes the character at the front, which is not plain, and returns its length.
std::size_t append_escaped(ByteBuffer& out, Bytes text, bool is_utf8) {
    constexpr std::string_view named = "\"\\\b\f\n\r\t";
    constexpr std::string_view letters = "\"\\bfnrt";
    if (const std::size_t at = named.find(text[0]); at != std::string_view::npos) {
        out.append('\\');
        out.append(letters[at]);
        return 1;
    }
    const std::size_t length = utf8_length(text);
    if (!is_utf8 && length != 1) {
        out.append(R"(\\x)");
        append_hex(out, first(text, 1));
        return 1;
    }
    // Terminals also obey the C1 controls, U+0080 to U+009F.
    if (length == 1 || (octet(text[0]) == 0xc2 && octet(text[1]) < 0xa0)) {
        out.append("\\u00");
        append_hex(out, text.substr(length - 1, 1));
    } else {
        out.append(first(text, length));
    }
    return length;
}

}  // namespace

void JsonWriter::text(Bytes value) {
    std::size_t plain = plain_prefix(value);
    if (plain == value.size()) [[likely]] {
        const std::span<char> room = out_.room(plain + 3);
        room[0] = '"';
        value.copy(&room[1], plain);
        room[plain + 1] = '"';
        room[plain + 2] = ',';
        return out_.commit(room.size());
    }
    const bool is_utf8 = is_all_utf8(after(value, plain));
    out_.append('"');
    for (; plain < value.size(); plain = plain_prefix(value)) {
        out_.append(first(value, plain));
        value.remove_prefix(plain);
        value.remove_prefix(append_escaped(out_, value, is_utf8));
    }
    out_.append(value);
    out_.append("\",");
}

void JsonWriter::dotted(Bytes value) {
    // By a table, since no processor can guess which bytes of a payload are printable.
    struct Spelling {
        std::array<char, 2> text;
        std::uint8_t size;
    };
    static constexpr auto spellings = [] {
        std::array<Spelling, 256> all{};
        for (std::size_t byte = 0; byte < all.size(); ++byte)
            all[byte] = {{is_plain(static_cast<char>(byte)) ? static_cast<char>(byte) : '.'}, 1};
        for (const Bytes each : {"\"\"", "\\\\", "\rr", "\nn"})
            all[octet(each[0])] = {{'\\', each[1]}, 2};
        return all;
    }();
    plain([&](ByteBuffer& out) {
        const std::span<char> room = out.room(2 * value.size());
        std::size_t size = 0;
        for (const char byte : value) {
            const Spelling& spelling = spellings[octet(byte)];
            std::memcpy(&room[size], spelling.text.data(), spelling.text.size());
            size += spelling.size;
        }
        out.commit(size);
    });
}

}  // namespace hornbill
