#include "rules/indicators/spelling.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "codec/utf16.h"

namespace hornbill::ioc {
namespace {

// UTF-8 sorts as its code points do.
struct Typography {
    std::string_view from, to, ascii;
};

constexpr auto typography = std::to_array<Typography>({
    {"\u00a0", "\u00a0", " "},  // spaces
    {"\u2000", "\u200a", " "}, {"\u202f", "\u202f", " "}, {"\u3000", "\u3000", " "},
    {"\u00ad", "\u00ad", ""},  // the soft hyphen, zero widths and marks of direction
    {"\u200b", "\u200f", ""},  {"\u202a", "\u202e", ""},  {"\u2060", "\u2069", ""},
    {"\ufeff", "\ufeff", ""},  {"\u2010", "\u2015", "-"}, {"\u2212", "\u2212", "-"},
    {"\u2018", "\u201f", "'"},  // the double ones too, since they quote no cell
    {"\u00ab", "\u00ab", "'"}, {"\u00bb", "\u00bb", "'"}, {"\u2022", "\u2023", " "},  // bullets
    {"\u25a0", "\u25ff", " "}, {"\uf0a7", "\uf0b7", " "},  // those of Word
    {"\u2024", "\u2024", "."}, {"\u3002", "\u3002", "."}, {"\uff0e", "\uff0e", "."},
});

struct Sign {
    std::string_view written, meant;
};

constexpr auto signs = std::to_array<Sign>(
    {{".", "."}, {"dot", "."}, {"://", "://"}, {":", ":"}, {"/", "/"}, {"@", "@"}, {"at", "@"}});

// Returns what the sign at the front stands for, or nothing.
std::string_view take_sign(std::string_view& text) {
    if (consume(text, "\\.")) return ".";
    std::string_view rest = text;
    consume(rest, " ");
    const char opening = rest.empty() ? '\0' : rest.front();
    if (opening != '[' && opening != '(' && opening != '{') return {};
    rest.remove_prefix(1);
    for (const auto& [written, meant] : signs) {
        if (!starts_with_nocase(rest, written)) continue;
        rest.remove_prefix(written.size());
        if (!consume(rest, "]") && !consume(rest, ")") && !consume(rest, "}")) break;
        consume(rest, " ");
        text = rest;
        return meant;
    }
    return {};
}

}  // namespace

std::string plain_text(std::string_view bytes) {
    ByteBuffer decoded;
    if (const bool little = bytes.starts_with("\xff\xfe");
        little || bytes.starts_with("\xfe\xff")) {
        if (!append_utf16(decoded, bytes, little ? std::endian::little : std::endian::big))
            throw Error{"its UTF-16 is damaged"};
        bytes = decoded.view();
    }
    if (cut(bytes, '\0').found)
        throw Error{"it is not text; unpack it, or save it as CSV or text in UTF-8"};
    std::string text;
    text.reserve(bytes.size());
    while (true) {
        const std::string_view plain{bytes.begin(), std::ranges::find_if(bytes, [](char c) {
                                         return c == '\r' || octet(c) >= 0x80;
                                     })};
        text += plain;
        bytes.remove_prefix(plain.size());
        if (bytes.empty()) return text;
        if (consume(bytes, "\r")) {
            if (!bytes.starts_with('\n') && !bytes.starts_with("\r\n")) text += '\n';
            continue;
        }
        const std::string_view character =
            first(bytes, std::max<std::size_t>(utf8_length(bytes), 1));
        const auto* known = std::ranges::find_if(typography, [&](const Typography& each) {
            return each.from <= character && character <= each.to;
        });
        text += known != typography.end() ? known->ascii : character;
        bytes.remove_prefix(character.size());
    }
}

std::size_t defanged_sign_size(std::string_view text) {
    std::string_view rest = text;
    take_sign(rest);
    return text.size() - rest.size();
}

bool refang(std::string_view word, std::string& out) {
    const std::string_view opening = first(word, word.find_first_not_of("\"'`<(*="));
    bool was_defanged =
        starts_with_nocase(after(word, opening.size()), "hxxp") && cut(word, '/').found;
    out.clear();
    if (was_defanged) out.append(opening).append("http");
    word.remove_prefix(out.size());
    while (true) {
        const std::string_view plain{word.begin(), std::ranges::find_if(word, [](char c) {
                                         return c == '[' || c == '(' || c == '{' || c == '\\' ||
                                                c == ' ';
                                     })};
        out += plain;
        word.remove_prefix(plain.size());
        if (word.empty()) return was_defanged;
        if (const std::string_view meant = take_sign(word); !meant.empty()) {
            out += meant;
            was_defanged = true;
        } else {
            out += word.front();
            word.remove_prefix(1);
        }
    }
}

std::string_view strip_punctuation(std::string_view word) {
    if (word.starts_with("=\"")) word.remove_prefix(1);  // so that a spreadsheet leaves it as text
    word = after(word, word.find_first_not_of("\"'`<({"));
    if (word.starts_with("**")) word.remove_prefix(2);
    if (word.starts_with('[') && word.find("]:") == Bytes::npos)
        word = after(word, word.find_first_not_of("[\"'"));
    while (true) {
        word = first(word, word.find_last_not_of("\"'`>)}.,;!?^") + 1);
        if (word.ends_with("**")) {
            word.remove_suffix(2);
        } else if ((word.ends_with(':') && !word.ends_with("::")) ||
                   (word.ends_with(']') && !cut(word, '[').found)) {
            word.remove_suffix(1);
        } else {
            return word;
        }
    }
}

}  // namespace hornbill::ioc
