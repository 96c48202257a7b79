#include "app/common/mime_parameter.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "codec/base64.h"

namespace hornbill::mime {
namespace {

// Removes the text up to the next semicolon that is outside quotes.
Halves take_parameter(Bytes& list) {
    bool quoted = false;
    std::size_t end = 0;
    for (; end < list.size() && (quoted || list[end] != ';'); ++end) {
        const bool escaped = end > 0 && list[end - 1] == '\\';
        if (list[end] == '"' && !escaped) quoted = !quoted;
    }
    const Halves parameter = cut(first(list, end), '=');
    list = after(list, end + 1);
    Bytes value = trim(parameter.after);
    consume(value, "\"");
    if (value.ends_with('"')) value.remove_suffix(1);
    return {trim(parameter.before), value, parameter.found};
}

void append_plain(ByteBuffer& out, Bytes value, Backslashes backslashes) {
    for (const char c : value)
        if (c != '\\' || backslashes == Backslashes::kept) out.append(c);
}

// `mark` and two hexadecimal digits are a byte. A faulty escape stands for itself.
void append_unescaped(ByteBuffer& out, Bytes text, char mark) {
    while (!text.empty()) {
        const auto byte = text.front() == mark && text.size() >= 3
                              ? parse_integer<std::uint8_t>(text.substr(1, 2), 16)
                              : std::nullopt;
        out.append(byte ? static_cast<char>(*byte) : text.front());
        text.remove_prefix(byte ? 3 : 1);
    }
}

void append_converted(ByteBuffer& out, Bytes text, Bytes charset) {
    const bool is_latin1 = equals_nocase(charset, "iso-8859-1");
    for (const char c : text) {
        const bool widens = is_latin1 && octet(c) >= 0x80;
        if (widens) out.append(static_cast<char>(0xc0U | octet(c) >> 6U));
        out.append(widens ? static_cast<char>(octet(c) & 0xbfU) : c);
    }
}

// Removes `charset'language'`, if it is there, and returns the first.
Bytes take_charset(Bytes& value) {
    const Halves charset = cut(value, '\'');
    const Halves language = cut(charset.after, '\'');
    if (!language.found) return {};
    value = language.after;
    return charset.before;
}

// `name*=`, or `name*0=`, `name*1*=` and so on, in any order (RFC 2231, 3 and 4).
bool append_sections(ByteBuffer& out, Bytes list, std::string_view name, Backslashes backslashes) {
    if (list.find('*') == Bytes::npos) return false;
    struct Section {
        Bytes value;
        bool is_encoded;
    };
    std::pmr::map<unsigned, Section> sections{&out.memory()};
    while (!list.empty()) {
        const Halves parameter = take_parameter(list);
        const Halves label = cut(parameter.before, '*');
        if (!parameter.found || !label.found || !equals_nocase(label.before, name)) continue;
        const auto number =
            label.after.empty() ? 0U : parse_integer<unsigned>(cut(label.after, '*').before);
        if (number)
            sections.emplace(*number, Section{parameter.after, parameter.before.ends_with('*')});
    }

    ByteBuffer text{out.memory()};
    std::optional<Bytes> charset;  // from the first section on
    for (auto& [number, section] : sections) {
        if (!charset) charset = section.is_encoded ? take_charset(section.value) : "";
        if (section.is_encoded) {
            append_unescaped(text, section.value, '%');
        } else {
            append_plain(text, section.value, backslashes);
        }
    }
    if (charset) append_converted(out, text.view(), *charset);
    return charset.has_value();
}

// `=?charset?B?text?=`, or the same with Q (RFC 2047, 2 and 4).
struct EncodedWord {
    Bytes charset;
    bool is_base64;
    Bytes text;
    Bytes rest;
};

std::optional<EncodedWord> read_encoded_word(Bytes text) {
    if (!consume(text, "=?")) return std::nullopt;
    const Halves charset = cut(text, '?');
    const Halves encoding = cut(charset.after, '?');
    Halves content = cut(encoding.after, '?');
    const bool is_base64 = equals_nocase(encoding.before, "B");
    if (!consume(content.after, "=") || !(is_base64 || equals_nocase(encoding.before, "Q")))
        return std::nullopt;
    // A language may follow the character set (RFC 2231, 5).
    return EncodedWord{cut(charset.before, '*').before, is_base64, content.before, content.after};
}

void append_word(ByteBuffer& out, const EncodedWord& word) {
    ByteBuffer text{out.memory()};
    if (word.is_base64) {
        Base64Decoder decoder;
        decoder.decode(word.text, text);
        decoder.finish(text);
    } else {
        ByteBuffer spaced{out.memory(), word.text};
        std::ranges::replace(spaced.writable(), '_', ' ');
        append_unescaped(text, spaced.view(), '=');
    }
    append_converted(out, text.view(), word.charset);
}

void append_decoded_words(ByteBuffer& out, Bytes text) {
    while (!text.empty()) {
        if (const std::optional<EncodedWord> word = read_encoded_word(text)) {
            append_word(out, *word);
            // Space between two words is not part of the text (RFC 2047, 6.2).
            text = read_encoded_word(trim(word->rest)) ? trim(word->rest) : word->rest;
        } else {
            out.append(text.front());
            text.remove_prefix(1);
        }
    }
}

}  // namespace

std::optional<Bytes> find_parameter(Bytes list, std::string_view name) {
    while (!list.empty()) {
        const Halves parameter = take_parameter(list);
        if (parameter.found && equals_nocase(parameter.before, name)) return parameter.after;
    }
    return std::nullopt;
}

bool append_parameter(ByteBuffer& out, Bytes list, std::string_view name, Backslashes backslashes) {
    const std::optional<Bytes> plain = find_parameter(list, name);
    if (plain) append_plain(out, *plain, backslashes);
    return plain || append_sections(out, list, name, backslashes);
}

bool append_file_name(ByteBuffer& out, Bytes list, std::string_view name, Backslashes backslashes) {
    ByteBuffer value{out.memory()};
    append_sections(value, list, name, backslashes);
    if (value.empty() && !append_parameter(value, list, name, backslashes)) return false;
    append_decoded_words(out, value.view());
    return true;
}

}  // namespace hornbill::mime
