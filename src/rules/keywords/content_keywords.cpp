// Keywords that look for text in a buffer, or at the buffer as a whole.
#include <algorithm>
#include <cmath>

#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

constexpr std::int64_t farthest_content = 1 << 20U;

void append_hex_run(std::string_view digits, std::string& pattern) {
    unsigned value = 0;
    bool half = false;
    for (const char c : digits) {
        if (c == ' ' || c == ',') continue;
        const auto digit = hex_value(c);
        if (!digit) throw Error{"'{}' is not a hexadecimal digit, in |{}|", c, digits};
        value = value << 4U | *digit;
        if (half) pattern += static_cast<char>(value);
        half = !half;
    }
    if (half) throw Error{"|{}| has an odd number of digits", digits};
}

std::string content_pattern(std::string_view text) {
    std::string pattern;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '|') {
            const auto [digits, rest, closed] = cut(text.substr(at + 1), '|');
            if (!closed) throw Error{"a | is not closed"};
            append_hex_run(digits, pattern);
            at += digits.size() + 1;
        } else if (text[at] == '\\') {
            if (++at == text.size()) break;
            if (std::string_view{"\"\\;:"}.find(text[at]) == std::string_view::npos)
                throw Error{R"(only \", \\, \; and \: are escapes; write other bytes as |5c|)"};
            pattern += text[at];
        } else if (text[at] == '"') {
            throw Error{R"(a " inside the value must be written \" or |22|)"};
        } else {
            pattern += text[at];
        }
    }
    if (pattern.empty() || pattern.size() > UINT16_MAX)
        throw Error{"it must have 1 to {} bytes", UINT16_MAX};
    return pattern;
}

void parse_content(RuleBuilder& builder, std::string_view text) {
    builder.add_step(read_content(text));
}

void parse_uri_content(RuleBuilder& builder, std::string_view text) {
    const Buffer* uri = builder.context.vocabulary.buffer_of_pcre_flag('U');
    if (uri == nullptr) throw Error{"no protocol has a URI"};
    parse_content(builder, text);
    builder.move_last_content(*uri);
}

void parse_nocase(RuleBuilder& builder, std::string_view /*text*/) {
    Content& content = builder.modify_last_content();
    if (std::exchange(content.nocase, true)) throw Error{"the content has it already"};
    content.pattern = lowercase(content.pattern);
}

void set_bound(Content& content, std::optional<Operand> Content::* bound, Operand value) {
    if (content.*bound) throw Error{"the content has it already"};
    content.*bound = value;
    if (content.is_relative() && (content.offset || content.depth))
        throw Error{
            "distance and within cannot go with offset, depth or startswith on one content"};
    const bool is_length = bound == &Content::depth || bound == &Content::within;
    if (is_length && !value.is_variable && value.value < std::ssize(content.pattern))
        throw Error{"{} is less than the content's {} bytes", std::int64_t{value.value},
                    content.pattern.size()};
}

template <std::optional<Operand> Content::* bound, std::int64_t lowest, std::int64_t highest>
void parse_bound(RuleBuilder& builder, std::string_view text) {
    set_bound(builder.modify_last_content(), bound, builder.operand(text, lowest, highest));
}

template <std::optional<Operand> Content::* bound>
void parse_relative_bound(RuleBuilder& builder, std::string_view text) {
    parse_bound<bound, -farthest_content, farthest_content>(builder, builder.number_in(text));
}

void parse_starts_with(RuleBuilder& builder, std::string_view /*text*/) {
    Content& content = builder.modify_last_content();
    if (content.offset) throw Error{"it cannot go with offset"};
    set_bound(content, &Content::depth, {std::ssize(content.pattern)});
}

// The whole content is always checked, so `only` and a part's offset and length change nothing.
void parse_fast_pattern(RuleBuilder& builder, std::string_view text) {
    Content& content = builder.last_content();
    if (std::exchange(builder.traits.has_fast_pattern, true))
        throw Error{"the rule has one already"};
    content.fast_pattern = true;
    if (text.empty() || text == "only") return;
    const auto [offset, length, has_length] = cut(text, ',');
    if (parse_number(offset, UINT16_MAX) + parse_number(length, UINT16_MAX) >
        content.pattern.size())
        throw Error{"the part reaches past the content"};
}

void parse_is_data_at(RuleBuilder& builder, std::string_view text) {
    const bool negated = consume(text, "!");
    Arguments arguments{text};
    const IsDataAt step{
        builder.operand(arguments.next("the position"), 0, UINT16_MAX, LeadingZero::decimal),
        arguments.flag("relative"), negated};
    arguments.flag("rawbytes");
    arguments.finish();
    // The old way to write `endswith`.
    Step* last = builder.last_step();
    auto* content = std::get_if<Content>(last);
    if (content != nullptr && step.relative && negated && !step.position.is_variable &&
        step.position.value == 1) {
        content->ends_with = true;
        last->origin.add(builder.option);
    } else {
        builder.add_step(step, step.relative);
    }
}

void parse_buffer_size(RuleBuilder& builder, std::string_view text) {
    builder.selected_check();
    builder.add_step(BufferSize{Comparison{text, UINT64_MAX}});
}

void parse_absent(RuleBuilder& builder, std::string_view text) {
    using enum Check::Absence;
    Check& check = builder.selected_check();
    if (!check.steps.empty() || check.absence != fails)
        throw Error{"it must come first in its buffer"};
    check.absence = one_of<Check::Absence>(text, {{"or_else", passes}, {"", is_required}});
    check.origin.add(builder.option);
}

void parse_base64_decode(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text, {"bytes", "offset", "relative"}};
    const std::size_t size = arguments.number("bytes", 0, UINT16_MAX);
    const Base64Decode step{{},
                            size == 0 ? UINT16_MAX : size,
                            arguments.number("offset", 0),
                            arguments.flag("relative")};
    arguments.finish();
    builder.add_step(step, true);
}

double entropy_value(std::string_view text) {
    text = trim(text);
    double value = -1;
    if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() ||
        !(value >= 0 && value <= 8))
        throw Error{"'{}' is not a number from 0 to 8", text};
    return value;
}

void parse_entropy(RuleBuilder& builder, std::string_view text) {
    std::string name{builder.selected_name().empty() ? "content" : builder.selected_name()};
    std::ranges::replace(name, '.', '_');
    Arguments arguments{text};
    Entropy step{builder.context.name(VariableName::Kind::entropy, name),
                 arguments.number("bytes", 0), arguments.number("offset", 0)};
    std::string_view test = arguments.required("value");
    arguments.finish();
    step.negated = consume(test, "!");
    const bool below = consume(test, "<");
    const bool above = consume(test, ">");
    const bool or_equal = consume(test, "=");
    const std::size_t arrows = test.find("<>");
    const auto [low, high, is_range] =
        arrows == std::string_view::npos
            ? cut(test, '-')
            : Halves{first(test, arrows), after(test, arrows + 2), true};
    step.low = below ? -1 : entropy_value(low);
    step.high = above ? 9 : entropy_value(is_range ? high : low);
    step.ends_included = or_equal || !(below || above || is_range);
    builder.add_step(step);
}

void parse_asn1(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text,
                        {"bitstring_overflow", "double_overflow", "oversize_length",
                         "relative_offset", "absolute_offset"}};
    Asn1 step;
    step.bitstring_overflow = arguments.flag("bitstring_overflow");
    step.double_overflow = arguments.flag("double_overflow");
    if (const auto length = arguments.value("oversize_length"))
        step.oversize_length = parse_number(*length, UINT32_MAX);
    const auto relative = arguments.value("relative_offset");
    step.relative = relative.has_value();
    step.offset = parse_signed(relative.value_or(arguments.value("absolute_offset").value_or("0")),
                               INT32_MIN, INT32_MAX);
    arguments.finish();
    builder.add_step(step);
    builder.traits.needs_packet = true;
}

constexpr auto content_keywords = std::to_array<Keyword>({
    {"content", Argument::required, parse_content,
     "Bytes to find, with others in hexadecimal between bars; ! negates"},
    {"uricontent", Argument::required, parse_uri_content, "A content in http.uri"},
    {"nocase", Argument::none, parse_nocase, "The content matches in any case"},
    {"offset", Argument::required, parse_bound<&Content::offset, 0, UINT16_MAX>,
     "The content starts no earlier than this"},
    {"depth", Argument::required, parse_bound<&Content::depth, 0, UINT16_MAX>,
     "The content ends within this many bytes of its offset"},
    {"distance", Argument::required, parse_relative_bound<&Content::distance>,
     "The content starts at least this far after the last match"},
    {"within", Argument::required, parse_relative_bound<&Content::within>,
     "The content ends within this many bytes of its distance"},
    {"startswith", Argument::none, parse_starts_with, "The buffer starts with the content"},
    {"endswith", Argument::none,
     [](RuleBuilder& builder, std::string_view) { builder.modify_last_content().ends_with = true; },
     "The buffer ends with the content"},
    {"rawbytes", Argument::none,
     [](RuleBuilder& builder, std::string_view) { builder.last_content(); },
     "Accepted for Snort's rules; the payload is always raw"},
    {"fast_pattern", Argument::optional, parse_fast_pattern,
     "The prefilter looks for this content"},
    {"isdataat", Argument::required, parse_is_data_at, "The buffer reaches this position"},
    {"bsize", Argument::required, parse_buffer_size, "The size of the sticky buffer"},
    {"absent", Argument::optional, parse_absent,
     "The sticky buffer does not exist; with or_else, or what follows matches"},
    {"entropy", Argument::required, parse_entropy,
     "The Shannon entropy of the buffer, from 0 to 8"},
    {"asn1", Argument::required, parse_asn1, "Oversized or overflowing ASN.1 elements in a packet"},
    {"base64_decode", Argument::optional, parse_base64_decode,
     "Decode a part of the buffer, for base64_data"},
    {"base64_data", Argument::none,
     [](RuleBuilder& builder, std::string_view) { builder.select_decoded_base64(); },
     "Match what base64_decode gave"},
    {"pkt_data", Argument::none,
     [](RuleBuilder& builder, std::string_view) { builder.select_payload(); },
     "Leave the sticky buffer, and match the raw payload"},
});

}  // namespace

QuotedPattern quoted_pattern(std::string_view text, Quotes quotes) {
    const bool negated = consume(text, "!");
    text = trim(text);
    if (quotes == Quotes::optional && !text.starts_with('"')) return {text, negated};
    if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"'))
        throw Error{"the value must be in double quotes"};
    return {text.substr(1, text.size() - 2), negated};
}

Content read_content(std::string_view text, Quotes quotes) {
    const auto [inside, negated] = quoted_pattern(text, quotes);
    Content content;
    content.pattern = content_pattern(inside);
    content.negated = negated;
    return content;
}

void add_content_keywords(Vocabulary& vocabulary) {
    vocabulary.add_copying(content_keywords, "Payload");
}

}  // namespace hornbill
