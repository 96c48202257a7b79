#include "rules/regex.h"

#include <pcre2.h>

#include <array>
#include <span>

#include "base/cursor.h"
#include "base/error.h"

namespace hornbill {
namespace {

std::uint32_t regex_option(char flag) {
    switch (flag) {
        case 'i': return PCRE2_CASELESS;
        case 's': return PCRE2_DOTALL;
        case 'm': return PCRE2_MULTILINE;
        case 'x': return PCRE2_EXTENDED;
        case 'A': return PCRE2_ANCHORED;
        case 'E': return PCRE2_DOLLAR_ENDONLY;
        case 'G': return PCRE2_UNGREEDY;
        default: throw Error{"'{}' is not a flag of regular expressions", flag};
    }
}

template <typename T>
T pattern_info(const pcre2_code* code, std::uint32_t what) {
    T value{};
    pcre2_pattern_info(code, what, static_cast<void*>(&value));
    return value;
}

}  // namespace

Regex::Regex(std::string_view pattern, std::string_view flags, std::uint32_t match_limit)
    : code_{nullptr, pcre2_code_free},
      match_limit_{match_limit},
      has_verbs_{pattern.starts_with("(*")} {
    std::uint32_t options = 0;
    for (const char flag : flags) options |= regex_option(flag);
    int error = 0;
    std::size_t at = 0;
    const auto compile = [&](std::uint32_t with) {
        code_.reset(
            pcre2_compile(as_octets(pattern.data()), pattern.size(), with, &error, &at, nullptr));
    };
    compile(options);
    // After `(*UTF)`, one stray byte of traffic must not hide the text around it.
    if (code_ && (pattern_info<std::uint32_t>(code_.get(), PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF) != 0)
        compile(options | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C);
    if (code_) return;
    std::array<char, 256> message{};
    pcre2_get_error_message(error, as_octets(message.data()), message.size());
    throw Error{"{} at offset {} of the regular expression", message.data(), at};
}

// A pattern that the translator declines is matched by the interpreter. Only `pcre2_match` heeds
// verbs, and it too uses machine code where there is some.
void Regex::accelerate() {
    skips_checks_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0 && !has_verbs_;
}

std::string Regex::required_bytes() const {
    const auto info = [&](std::uint32_t what) {
        return pattern_info<std::uint32_t>(code_.get(), what);
    };
    std::string bytes;
    if (info(PCRE2_INFO_FIRSTCODETYPE) == 1)
        bytes += static_cast<char>(info(PCRE2_INFO_FIRSTCODEUNIT));
    if (info(PCRE2_INFO_LASTCODETYPE) == 1)
        bytes += static_cast<char>(info(PCRE2_INFO_LASTCODEUNIT));
    return bytes;
}

std::uint32_t Regex::group_count() const {
    return pattern_info<std::uint32_t>(code_.get(), PCRE2_INFO_CAPTURECOUNT);
}

std::vector<std::pair<std::string, std::uint32_t>> Regex::named_groups() const {
    const std::size_t count = pattern_info<std::uint32_t>(code_.get(), PCRE2_INFO_NAMECOUNT);
    const std::size_t size = pattern_info<std::uint32_t>(code_.get(), PCRE2_INFO_NAMEENTRYSIZE);
    Cursor table{
        as_bytes(pattern_info<PCRE2_SPTR>(code_.get(), PCRE2_INFO_NAMETABLE), count * size)};
    std::vector<std::pair<std::string, std::uint32_t>> groups;
    while (!table.empty()) {
        const std::uint32_t number = table.be16();
        const Bytes name = table.take(size - 2);
        groups.emplace_back(name.substr(0, name.find('\0')), number);
    }
    return groups;
}

RegexMatcher::RegexMatcher()
    : data_{pcre2_match_data_create(most_groups, nullptr), pcre2_match_data_free},
      context_{pcre2_match_context_create(nullptr), pcre2_match_context_free},
      stack_{pcre2_jit_stack_create(std::size_t{32} << 10U, std::size_t{4} << 20U, nullptr),
             pcre2_jit_stack_free} {
    if (!data_ || !context_) throw std::bad_alloc{};
    pcre2_jit_stack_assign(context_.get(), nullptr, stack_.get());
}

RegexMatcher::Outcome RegexMatcher::match(const Regex& regex, Bytes context, std::size_t start) {
    pcre2_set_match_limit(context_.get(), regex.match_limit_);
    const auto run = regex.skips_checks_ ? pcre2_jit_match : pcre2_match;
    const int groups = run(regex.code_.get(), as_octets(context.empty() ? "" : context.data()),
                           context.size(), start, 0, data_.get(), context_.get());
    if (groups == PCRE2_ERROR_NOMATCH) return Outcome::no_match;
    if (groups < 0) {
        ++give_ups_;
        return Outcome::gave_up;
    }
    groups_ = groups == 0 ? most_groups : static_cast<std::uint32_t>(groups);
    return Outcome::match;
}

std::optional<RegexMatcher::Span> RegexMatcher::group(std::uint32_t number) const {
    const std::span offsets{pcre2_get_ovector_pointer(data_.get()), std::size_t{2} * groups_};
    const std::size_t at = std::size_t{2} * number;
    if (number >= groups_ || offsets[at] == PCRE2_UNSET) return std::nullopt;
    return Span{std::min(offsets[at], offsets[at + 1]), offsets[at + 1]};
}

}  // namespace hornbill
