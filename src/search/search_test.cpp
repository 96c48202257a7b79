// The searches, with each level of vector instructions that this processor has, against naive ones.
#include <gmock/gmock.h>

#include <numeric>

#include "search/prefilter.h"
#include "testing/support.h"

namespace hornbill {
namespace {

// Letters in both cases, and bytes that differ from each other just as the cases do.
constexpr std::string_view confusable{"aabcdAB\0 [{", 11};

TEST(FindPattern, EqualsTheStandardLibrary) {
    Dice dice{1};
    int found = 0;
    for (int round = 0; round < 20'000; ++round) {
        const bool nocase = dice.one_in(2);
        const std::string bytes = dice.text(confusable, 0, dice.one_in(4) ? 600 : 200);
        std::string pattern = dice.text(confusable, 1, 4);
        if (nocase) pattern = lowercase(pattern);
        const std::size_t expected = (nocase ? lowercase(bytes) : bytes).find(pattern);
        ASSERT_EQ(find_pattern(bytes, pattern, nocase), expected) << "round " << round;
        ASSERT_EQ(find_pattern_portably(bytes, pattern, nocase), expected) << "round " << round;
        found += expected != Bytes::npos ? 1 : 0;
    }
    EXPECT_THAT(found, testing::AllOf(testing::Gt(5000), testing::Lt(15'000)));
}

Literal random_literal(Dice& dice, std::string& text) {
    text = dice.one_in(20) ? dice.text(confusable, 1, 1) + std::string(dice.below(16), '\0')
                           : dice.text(confusable, dice.one_in(10) ? 1 : 4, 16);
    const bool nocase = dice.one_in(3);
    if (nocase) text = lowercase(text);
    Literal literal{.text = text, .nocase = nocase, .at_end = dice.one_in(10)};
    if (dice.one_in(4)) literal.earliest_start = dice.below(40);
    if (dice.one_in(4))
        literal.latest_end =
            literal.earliest_start + text.size() + dice.below(dice.one_in(2) ? 4 : 200);
    return literal;
}

bool occurs(const Literal& literal, Bytes bytes) {
    for (std::size_t at = 0; at < bytes.size(); ++at)
        if (literal.is_at(bytes, at)) return true;
    return false;
}

// The counts lead to searches, to filters in registers and to filters in memory.
TEST(Prefilter, NamesEveryLiteralThatOccurs) {
    Dice dice{2};
    for (const std::size_t count : {3U, 60U, 400U, 2500U}) {
        std::vector<std::string> texts(count);
        std::vector<Literal> literals;
        for (std::string& text : texts) literals.push_back(random_literal(dice, text));
        std::vector<Prefilter> prefilters;
        for (const Vectors vectors : {Vectors::none, Vectors::avx2, Vectors::avx512})
            for (const bool long_buffers : {false, true}) {
                Prefilter& prefilter = prefilters.emplace_back();
                for (RuleId id = 0; id < count; ++id) prefilter.add(literals[id], id);
                prefilter.compile(long_buffers, std::min(vectors, best_vectors()));
            }

        std::size_t occurrences = 0;
        for (std::size_t round = 0; round < 20'000 / (count + 100); ++round) {
            std::string bytes;
            for (std::size_t pieces = dice.below(dice.one_in(8) ? 300 : 12); pieces > 0; --pieces)
                bytes += dice.text(confusable, 0, 12) + texts[dice.below(count)];
            std::vector<RuleId> expected;
            for (RuleId id = 0; id < count; ++id)
                if (occurs(literals[id], bytes)) expected.push_back(id);
            occurrences += expected.size();
            for (const Prefilter& prefilter : prefilters) {
                Candidates candidates{count};
                prefilter.scan(bytes, candidates);
                ASSERT_TRUE(std::ranges::includes(candidates.in_order(), expected))
                    << count << " literals, round " << round;
                // Only the few that are searched for are named wherever they are.
                ASSERT_LE(candidates.in_order().size(), expected.size() + 16);
            }
        }
        EXPECT_GT(occurrences, 50);
    }
}

// Long literals of ASCII are looked for only where the bytes are such.
TEST(Prefilter, FindsLongLiteralsAmidNoise) {
    Dice dice{3};
    std::string any_byte(256, '\0');
    std::iota(any_byte.begin(), any_byte.end(), '\0');
    for (const std::size_t binary : {0U, 100U, 1000U}) {
        std::vector<std::string> texts(2000);
        for (std::size_t id = 0; id < texts.size(); ++id)
            texts[id] = dice.text(first(any_byte, id < binary ? 256 : 128), 11, 20);
        for (const Vectors vectors : {Vectors::none, Vectors::avx2, Vectors::avx512}) {
            Prefilter prefilter;
            for (RuleId id = 0; id < texts.size(); ++id) prefilter.add({.text = texts[id]}, id);
            prefilter.compile(true, std::min(vectors, best_vectors()));
            for (RuleId id = 0; id < texts.size(); id += 7) {
                Candidates candidates{texts.size()};
                prefilter.scan(dice.text(any_byte, 0, 300) + texts[id] + dice.text(any_byte, 0, 99),
                               candidates);
                ASSERT_THAT(candidates.in_order(), testing::ElementsAre(id));
            }
        }
    }
}

}  // namespace
}  // namespace hornbill
