#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;
struct pcre2_real_match_context_8;
struct pcre2_real_jit_stack_8;

namespace hornbill {

// A compiled PCRE2 pattern, which all workers share.
class Regex {
public:
    // `flags` are letters of `ismxAEG`. Throws an Error for a faulty pattern.
    Regex(std::string_view pattern, std::string_view flags, std::uint32_t match_limit);

    // Translates it to machine code, which takes much longer than compiling did.
    void accelerate();

    // Bytes without which it cannot match, in one case or the other. There may be more.
    std::string required_bytes() const;
    std::uint32_t group_count() const;
    std::vector<std::pair<std::string, std::uint32_t>> named_groups() const;

private:
    friend class RegexMatcher;

    std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> code_;
    std::uint32_t match_limit_;
    bool has_verbs_;             // such as `(*NOTEMPTY)` or `(*NO_JIT)`, at its start
    bool skips_checks_ = false;  // its machine code is called directly
};

// One worker's scratch space for matching.
class RegexMatcher {
public:
    enum class Outcome : std::uint8_t { match, no_match, gave_up };
    struct Span {
        std::size_t start, end;
    };

    static constexpr std::uint32_t most_groups = 32;

    RegexMatcher();

    Outcome match(const Regex& regex, Bytes context, std::size_t start = 0);
    // Of the last match. Group 0 is all of it.
    std::optional<Span> group(std::uint32_t number) const;
    std::uint64_t give_ups() const { return give_ups_; }

private:
    std::unique_ptr<pcre2_real_match_data_8, void (*)(pcre2_real_match_data_8*)> data_;
    std::unique_ptr<pcre2_real_match_context_8, void (*)(pcre2_real_match_context_8*)> context_;
    std::unique_ptr<pcre2_real_jit_stack_8, void (*)(pcre2_real_jit_stack_8*)> stack_;
    std::uint32_t groups_ = 0;
    std::uint64_t give_ups_ = 0;
};

}  // namespace hornbill
