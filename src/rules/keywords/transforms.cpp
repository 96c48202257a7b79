// Keywords that change a sticky buffer before it is matched.
#include <libpsl.h>

#include <algorithm>

#include "base/encoding.h"
#include "codec/base64.h"
#include "codec/inflate.h"
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

void dot_prefix(Bytes in, ByteBuffer& out) {
    out.append('.');
    out.append(in);
}

void strip_whitespace(Bytes in, ByteBuffer& out) {
    for (const char c : in)
        if (!is_space(c)) out.append(c);
}

void compress_whitespace(Bytes in, ByteBuffer& out) {
    bool after_space = false;
    for (const char c : in)
        if (!std::exchange(after_space, is_space(c)) || !is_space(c)) out.append(c);
}

template <char (*change)(char)>
void change_each(Bytes in, ByteBuffer& out) {
    std::ranges::transform(in, out.room(in.size()).begin(), change);
    out.commit(in.size());
}

template <auto digest>
void digest_of_buffer(Bytes in, ByteBuffer& out) {
    out.append(digest(in).view());
}

void url_decode(Bytes in, ByteBuffer& out) {
    for (std::size_t at = 0; at < in.size(); ++at) {
        const auto high =
            in[at] == '%' && at + 2 < in.size() ? hex_value(in[at + 1]) : std::nullopt;
        const auto low = high ? hex_value(in[at + 2]) : std::nullopt;
        if (high && low) {
            out.append(static_cast<char>(*high << 4U | *low));
            at += 2;
        } else {
            out.append(in[at] == '+' ? ' ' : in[at]);
        }
    }
}

void header_lowercase(Bytes in, ByteBuffer& out) {
    bool in_value = false;
    for (const char c : in) {
        out.append(in_value ? c : to_lower(c));
        in_value = c != '\n' && (in_value || c == ':');
    }
}

void strip_pseudo_headers(Bytes in, ByteBuffer& out) {
    while (!in.empty()) {
        const Bytes line = first(in, cut(in, '\n').before.size() + 1);
        if (!line.starts_with(':')) out.append(line);
        in.remove_prefix(line.size());
    }
}

template <bool (*is_impossible)(char)>
void refuse_content_with(Bytes pattern, bool nocase) {
    const auto found = std::ranges::find_if(
        pattern, [&](char c) { return is_impossible(c) && !(nocase && is_letter(c)); });
    if (found != pattern.end())
        throw Error{"a content has '{}', which its transform leaves none of", *found};
}

void refuse_content_with_two_spaces(Bytes pattern, bool /*nocase*/) {
    if (std::ranges::adjacent_find(
            pattern, [](char a, char b) { return is_space(a) && is_space(b); }) != pattern.end())
        throw Error{"a content has two spaces in a row, which compress_whitespace leaves none of"};
}

struct PlainTransform {
    std::string_view name;
    void (*apply)(Bytes, ByteBuffer&);
    std::string_view help;
    void (*check_content)(Bytes, bool) = nullptr;
};

constexpr auto plain_transforms = std::to_array<PlainTransform>({
    {"dotprefix", dot_prefix, "Put a dot in front"},
    {"strip_whitespace", strip_whitespace, "Remove white space", refuse_content_with<is_space>},
    {"compress_whitespace", compress_whitespace, "Keep the first of each run of white space",
     refuse_content_with_two_spaces},
    {"to_lowercase", change_each<to_lower>, "Change to lower case", refuse_content_with<is_upper>},
    {"to_uppercase", change_each<to_upper>, "Change to upper case", refuse_content_with<is_lower>},
    {"to_md5", digest_of_buffer<md5>, "The MD5 digest, as bytes"},
    {"to_sha1", digest_of_buffer<sha1>, "The SHA-1 digest, as bytes"},
    {"to_sha256", digest_of_buffer<sha256>, "The SHA-256 digest, as bytes"},
    {"url_decode", url_decode, "Decode %XX and +"},
    {"header_lowercase", header_lowercase, "Change header names to lower case"},
    {"strip_pseudo_headers", strip_pseudo_headers, "Remove lines that start with a colon"},
});

void parse_pcre_transform(RuleBuilder& builder, std::string_view text) {
    if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"'))
        throw Error{"the pattern must be in double quotes"};
    const Regex* regex = builder.context.regex(text.substr(1, text.size() - 2), "", false);
    if (regex->group_count() != 1) throw Error{"the pattern must have exactly one group"};
    builder.add_transform(
        [regex](Bytes in, ByteBuffer& out, Toolbox& tools) {
            RegexMatcher& matcher = tools.regex;
            const auto group = matcher.match(*regex, in) == RegexMatcher::Outcome::match
                                   ? matcher.group(1)
                                   : std::nullopt;
            if (group) out.append(in.substr(group->start, group->end - group->start));
            return group.has_value();
        },
        fmt::format("pcrexform:{}", text));
}

// The library returns the end of the name that it is given, or null. A name without a registered
// domain, such as `localhost`, has no suffix either.
template <const char* (*find)(const psl_ctx_t*, const char*)>
void parse_suffix_part(RuleBuilder& builder, std::string_view /*text*/) {
    builder.add_transform(
        [list = builder.context.public_suffixes()](Bytes in, ByteBuffer& out, Toolbox&) {
            for (const char c : in) out.append(c == '\0' ? '_' : c);  // NUL must not end the name
            out.append('\0');
            const char* domain = psl_registrable_domain(list.get(), out.view().data());
            const char* part = domain != nullptr ? find(list.get(), domain) : nullptr;
            out.assign(last(in, part != nullptr ? Bytes{part}.size() : 0));
            return true;
        },
        builder.keyword);
}

void parse_xor(RuleBuilder& builder, std::string_view text) {
    const std::string key = decode_hex(parse_quoted(text).text).value_or("");
    if (key.empty() || key.size() > UINT8_MAX)
        throw Error{"the key must be 1 to 255 bytes in hexadecimal"};
    builder.add_transform(
        [key](Bytes in, ByteBuffer& out, Toolbox&) {
            for (std::size_t at = 0; at < in.size(); ++at)
                out.append(static_cast<char>(octet(in[at]) ^ octet(key[at % key.size()])));
            return true;
        },
        fmt::format("xor:{}", text));
}

void parse_from_base64(RuleBuilder& builder, std::string_view text) {
    using enum Base64Mode;
    Arguments arguments{text};
    const std::size_t size = arguments.number("bytes", 0, UINT16_MAX);
    const std::size_t offset = arguments.number("offset", 0, UINT16_MAX);
    const auto mode =
        one_of<Base64Mode>(arguments.value("mode").value_or("rfc4648"),
                           {{"rfc4648", rfc4648}, {"rfc2045", rfc2045}, {"strict", strict}});
    arguments.finish();
    builder.add_transform(
        [=](Bytes in, ByteBuffer& out, Toolbox&) {
            if (offset + size > in.size()) return false;
            append_lenient_base64(out, in.substr(offset, size == 0 ? Bytes::npos : size), mode);
            return !out.empty();
        },
        fmt::format("from_base64:{}", text));
}

template <Inflater::Format format>
void parse_inflate(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    const std::size_t most = arguments.number("max-size", 1024, 16U << 20U);
    arguments.finish();
    if (most == 0) throw Error{"max-size must not be 0"};
    builder.add_transform(
        [most](Bytes in, ByteBuffer& out, Toolbox&) {
            Inflater{out.memory(), format}.inflate(in, out, most);
            return true;
        },
        fmt::format("inflate{}:{}", static_cast<int>(format), most));
}

constexpr auto transform_keywords = std::to_array<Keyword>({
    {"domain", Argument::none, parse_suffix_part<psl_registrable_domain>,
     "Keep the registered domain, by the system's Public Suffix List or public-suffix-file"},
    {"tld", Argument::none, parse_suffix_part<psl_unregistrable_domain>, "Keep the public suffix"},
    {"pcrexform", Argument::required, parse_pcre_transform,
     "Keep what a regular expression's group captures"},
    {"xor", Argument::required, parse_xor, "Exclusive-or with a repeated key"},
    {"from_base64", Argument::optional, parse_from_base64, "Decode base64"},
    {"gunzip", Argument::optional, parse_inflate<Inflater::Format::gzip>,
     "Decompress gzip, up to max-size (1024) bytes"},
    {"zlib_deflate", Argument::optional, parse_inflate<Inflater::Format::zlib>,
     "Decompress zlib, up to max-size (1024) bytes"},
});

}  // namespace

void add_transforms(Vocabulary& vocabulary) {
    for (const PlainTransform& row : plain_transforms)
        vocabulary.add({std::string{row.name},
                        row.help,
                        "Transforms",
                        "transform",
                        {},
                        Argument::none,
                        [&row](RuleBuilder& builder, std::string_view) {
                            builder.add_transform(
                                [&row](Bytes in, ByteBuffer& out, Toolbox&) {
                                    row.apply(in, out);
                                    return true;
                                },
                                row.name, row.check_content);
                        }});
    vocabulary.add(transform_keywords, "Transforms", "transform");
}

}  // namespace hornbill
