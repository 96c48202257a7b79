#include "detect/literal_choice.h"

#include <algorithm>
#include <bitset>

namespace hornbill {
namespace {

bool is_constant(const std::optional<Operand>& operand) {
    return !operand || !operand->is_variable;
}

std::int64_t constant_or_zero(const std::optional<Operand>& operand) {
    return operand && !operand->is_variable ? operand->value : 0;
}

// `cursor_limit` is the furthest that the steps before it can have left the cursor.
Literal literal_of(const Content& content, std::size_t cursor_limit) {
    Literal literal{.text = content.pattern, .nocase = content.nocase, .at_end = content.ends_with};
    literal.earliest_start = static_cast<std::size_t>(constant_or_zero(content.offset));
    if (content.depth && is_constant(content.depth) && is_constant(content.offset))
        literal.latest_end =
            literal.earliest_start + static_cast<std::size_t>(content.depth->value);
    if (content.within && is_constant(content.within) && is_constant(content.distance) &&
        cursor_limit != Literal::anywhere)
        literal.latest_end =
            cursor_limit +
            static_cast<std::size_t>(content.within->value +
                                     std::max<std::int64_t>(constant_or_zero(content.distance), 0));
    return literal;
}

// Roughly how rare the literal is. Repeats and zeros say little, and a fixed place says much.
std::size_t rarity(const Literal& literal) {
    std::bitset<256> seen;
    std::size_t score = 0;
    for (const char byte : literal.text) {
        score += seen[octet(byte)] || byte == '\0' ? 1U : 3U;
        seen[octet(byte)] = true;
    }
    const bool fixed =
        literal.at_end || literal.latest_end - literal.earliest_start == literal.text.size();
    return score + (fixed ? 4U : 0U);
}

}  // namespace

std::size_t highest_of(const NumberSet& sizes) {
    return sizes.empty() || sizes.edges().size() % 2 == 1 ? Literal::anywhere
                                                          : sizes.edges().back() - 1;
}

std::optional<Literal> choose_literal(const Steps& steps, std::size_t size_limit) {
    return choose_literal(steps, size_limit, [](const Literal&) { return true; });
}

std::optional<Literal> choose_literal(const Steps& steps, std::size_t size_limit,
                                      const std::function<bool(const Literal&)>& wanted) {
    for (const Step& step : steps)
        if (const auto* size = std::get_if<BufferSize>(&step))
            size_limit = std::min(size_limit, highest_of(size->size.possible_values()));

    std::optional<Literal> best;
    std::size_t best_score = 0;
    std::size_t cursor_limit = 0;
    for (const Step& step : steps) {
        const auto* content = std::get_if<Content>(&step);
        if (std::holds_alternative<Pcre>(step) || std::holds_alternative<ByteJump>(step) ||
            std::holds_alternative<ByteMath>(step))
            cursor_limit = Literal::anywhere;
        if (content == nullptr || content->negated) continue;
        Literal literal = literal_of(*content, cursor_limit);
        cursor_limit = literal.latest_end = std::min(literal.latest_end, size_limit);
        // The author knows better than any formula what is common in traffic.
        const std::size_t score = std::min<std::size_t>(rarity(literal), 999) +
                                  (content->fast_pattern && !literal.is_short() ? 1000U : 0U);
        if (score <= best_score || !wanted(literal)) continue;
        best = literal;
        best_score = score;
    }
    return best;
}

}  // namespace hornbill
