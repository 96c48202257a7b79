#include "detect/step_matcher.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "rules/rule_context.h"
#include "rules/rule_parser.h"
#include "testing/support.h"

namespace hornbill {
namespace {

// A keyword as the user guide defines it: from one cursor, every cursor that it can leave.
struct NaiveStep {
    std::string text;
    std::function<std::vector<int>(const std::string& bytes, int cursor)> cursors;
};

int size_of(const std::string& text) { return static_cast<int>(text.size()); }

int number_between(Dice& dice, int lowest, int highest) {
    return lowest + static_cast<int>(dice.below(static_cast<std::size_t>(highest - lowest) + 1));
}

NaiveStep random_content(Dice& dice) {
    const std::string pattern = dice.text("aabbA", 1, 3);
    const bool negated = dice.one_in(5);
    const bool nocase = dice.one_in(3);
    const bool at_end = dice.one_in(12);
    const bool wants_relative = !dice.one_in(3);
    const bool has_skip = dice.one_in(2);
    const bool has_length = dice.one_in(2);
    const bool relative = wants_relative && (has_skip || has_length);
    const int skip = has_skip ? number_between(dice, relative ? -4 : 0, 6) : 0;
    const int length = has_length ? size_of(pattern) + number_between(dice, 0, 4) : 999;

    std::string text = fmt::format(R"(content:{}"{}"; {}{})", negated ? "!" : "", pattern,
                                   nocase ? "nocase; " : "", at_end ? "endswith; " : "");
    if (has_skip) text += fmt::format("{}:{}; ", relative ? "distance" : "offset", skip);
    if (has_length) text += fmt::format("{}:{}; ", relative ? "within" : "depth", length);
    return {text, [=](const std::string& bytes, int cursor) {
                const int from = (relative ? cursor : 0) + skip;
                std::vector<int> ends;
                for (std::size_t at = 0; at + pattern.size() <= bytes.size(); ++at) {
                    const std::string here = bytes.substr(at, pattern.size());
                    const int end = static_cast<int>(at + pattern.size());
                    if (static_cast<int>(at) >= from && end <= from + length &&
                        (!at_end || end == size_of(bytes)) &&
                        (nocase ? equals_nocase(here, pattern) : here == pattern))
                        ends.push_back(end);
                }
                if (!negated) return ends;
                return ends.empty() ? std::vector{cursor} : std::vector<int>{};
            }};
}

NaiveStep random_relative_test(Dice& dice) {
    const int distance = number_between(dice, 2, 6);
    const auto stay_if = [](bool passes, int cursor) {
        return passes ? std::vector{cursor} : std::vector<int>{};
    };
    if (dice.one_in(2))
        return {fmt::format("byte_test:1,=,97,{},relative; ", distance),
                [=](const std::string& bytes, int cursor) {
                    const int at = cursor + distance;
                    return stay_if(after(bytes, static_cast<std::size_t>(at)).starts_with('a'),
                                   cursor);
                }};
    const bool negated = dice.one_in(2);
    return {fmt::format("isdataat:{}{},relative; ", negated ? "!" : "", distance),
            [=](const std::string& bytes, int cursor) {
                return stay_if((cursor + distance <= size_of(bytes)) != negated, cursor);
            }};
}

bool matches_somehow(std::span<const NaiveStep> steps, const std::string& bytes, int cursor) {
    return steps.empty() || std::ranges::any_of(steps[0].cursors(bytes, cursor), [&](int next) {
               return matches_somehow(steps.subspan(1), bytes, next);
           });
}

class StepMatching : public testing::Test {
protected:
    Steps parse(const std::string& options) {
        return parse_rule("alert udp any any -> any any (" + options + "sid:1;)", context_)
            .front()
            ->payload;
    }

    DetectCounters counters;
    SharedState shared{0, 1};
    HostState hosts{shared, 0, counters};

private:
    ProtocolList protocols_{{}, {}};
    RuleContext context_{RuleSettings{}, protocols_};
};

TEST_F(StepMatching, EqualsTryingEveryOccurrence) {
    Dice dice{5};
    StepMatcher matcher{0, hosts, counters};
    std::array<int, 2> outcomes{};
    for (int round = 0; round < 3000; ++round) {
        std::vector<NaiveStep> chain{random_content(dice)};
        for (std::size_t more = dice.below(4); more > 0; --more)
            chain.push_back(dice.one_in(5) ? random_relative_test(dice) : random_content(dice));
        std::string options;
        for (const NaiveStep& step : chain) options += step.text;
        const Steps steps = parse(options);
        for (int sample = 0; sample < 12; ++sample) {
            const std::string bytes = dice.text("aabbAB", 1, 40);
            const bool expected = matches_somehow(chain, bytes, 0);
            ASSERT_EQ(matcher.matches(steps, {bytes}), expected) << options << "on " << bytes;
            ++outcomes.at(expected ? 1 : 0);
        }
    }
    EXPECT_GT(std::ranges::min(outcomes), 5000);
}

TEST_F(StepMatching, GivesUpAtItsLimitAndCountsThat) {
    const Steps steps = parse(R"(content:"a"; content:"a"; within:99; content:"b"; within:1; )");
    const std::string bytes = std::string(1000, 'a') + 'b';
    Rule rule;
    rule.label.sid = 7;
    StepMatcher limited{3000, hosts, counters};
    limited.begin_rule(rule, nullptr);
    EXPECT_FALSE(limited.matches(steps, {bytes}));
    EXPECT_TRUE(StepMatcher(0, hosts, counters).matches(steps, {bytes}));
    Stats stats;
    counters.report_with_rules(stats);
    EXPECT_EQ(stats["unseen.recursion_limit"], 1);
    EXPECT_EQ(stats.named("unseen.recursion_limit_by_sid.7"), 1);
}

}  // namespace
}  // namespace hornbill
