#include "detect/rule_index.h"

#include <gtest/gtest.h>

#include "config/config.h"
#include "detect/alert_queue.h"
#include "rules/rule_context.h"
#include "rules/rule_parser.h"
#include "rules/thresholds.h"
#include "testing/support.h"

namespace hornbill {
namespace {

TEST(IntervalIndex, EqualsAskingEachSet) {
    Dice dice{1};
    for (int round = 0; round < 200; ++round) {
        std::vector<NumberSet> sets(dice.between(1, 20));
        std::vector<const NumberSet*> pointers;
        for (NumberSet& set : sets) {
            for (std::size_t count = dice.between(1, 3); count > 0; --count) {
                const std::uint64_t lowest = dice.below(90);
                set = set | NumberSet{lowest, lowest + dice.below(round % 2 == 0 ? 1 : 30)};
            }
            if (dice.one_in(20)) set = ~set;
            pointers.push_back(&set);
        }
        const IntervalIndex<std::uint64_t> index{pointers};
        for (std::uint64_t value = 0; value < 125; ++value) {
            std::vector<int> found(sets.size());
            index.find(value, [&](std::size_t set) { ++found.at(set); });
            for (std::size_t set = 0; set < sets.size(); ++set)
                ASSERT_EQ(found[set], sets[set].contains(value) ? 1 : 0);
        }
    }
}

// What many rules have in common is held once.
class Sharing : public testing::Test {
protected:
    static constexpr std::size_t count = 300, listed = 500;

    static std::string large_variables() {
        std::vector<std::string> addresses, ports;
        for (std::size_t i = 0; i < listed; ++i) {
            addresses.push_back(fmt::format("10.1.{}.{}", i / 100, i % 100 * 2));
            ports.push_back(std::to_string(2 * i));
        }
        return fmt::format("vars: {{address-groups.BIG: '[{}]', port-groups.MANY: '[{}]'}}",
                           fmt::join(addresses, ","), fmt::join(ports, ","));
    }

    // {0} is a number, {1} a greater one, and {2} an address; each rule has its own.
    static std::string fill(std::string_view form, std::size_t i) {
        return fmt::format(fmt::runtime(form), 1001 + i, 1003 + count + i,
                           fmt::format("10.2.{}.{}", i / 100, i % 100 * 2));
    }

    void load(std::string_view form) {
        rules.clear();
        for (std::size_t i = 0; i < count; ++i)
            rules.push_back(std::move(parse_rule(fill(form, i), context_).front()));
    }

    void apply(const std::string& lines) {
        Messages messages;
        const ScratchDirectory directory;
        ASSERT_EQ(apply_threshold_file(directory.write("threshold.config", lines), rules,
                                       context_.variables, messages),
                  0);
    }

    template <typename T>
    void hold(const std::shared_ptr<const SharedSet<T>>& shared) {
        if (shared) shared->for_each_part([&](auto& set) { held_[&set] = set.edges().size(); });
    }
    std::size_t edges_held() {
        std::size_t edges = 0;
        for (const auto& [set, size] : std::exchange(held_, {})) edges += size;
        return edges;
    }

    std::vector<std::unique_ptr<Rule>> rules;

private:
    ProtocolList protocols_{{}, {}};
    Config config_{large_variables()};
    RuleContext context_{RuleSettings{config_.root()}, protocols_};
    std::map<const void*, std::size_t> held_;
};

TEST_F(Sharing, RulesAndTheirIndexGrowWithTheText) {
    for (const std::string_view form : {
             "alert udp any any -> any any (dsize:{0}<>{1}; sid:{0};)",
             "alert udp any any -> any {0}:{1} (sid:{0};)",
             "alert udp 10.0.0.0-{2} any -> any any (sid:{0};)",
             "alert udp $BIG any -> any any (sid:{0};)",
             "alert udp !$BIG any -> any any (sid:{0};)",
             "alert udp [$BIG,{2}] any -> any any (sid:{0};)",
             "alert udp [!$BIG,!{2}] any -> any any (sid:{0};)",
             "alert udp any any -> any $MANY (sid:{0};)",
             "alert udp any any -> any [$MANY,{0}] (sid:{0};)",
         }) {
        load(form);
        RuleIndex index;
        for (RuleId id = 0; id < count; ++id) {
            index.add(*rules[id], id);
            hold(rules[id]->header.source);
            hold(rules[id]->header.destination_ports);
        }
        index.compile();
        EXPECT_LT(edges_held(), (4 * listed) + (4 * count)) << form;
        EXPECT_LT(index.entries(), (8 * listed) + (16 * count)) << form;
    }
}

TEST_F(Sharing, ASetThatIsNearlyAnotherKeepsItsOwnValues) {
    load("alert udp [$BIG,{2},!10.1.0.4] any -> any any (sid:{0};)");
    const SharedSet<Address>& set = *rules[1]->header.source;
    ASSERT_TRUE(set.has_base());
    for (const auto& [text, is_in] : std::map<std::string, bool>{{"10.1.0.2", true},
                                                                 {"10.1.0.3", false},
                                                                 {"10.1.0.4", false},
                                                                 {"10.2.0.0", false},
                                                                 {"10.2.0.2", true}}) {
        EXPECT_EQ(set.contains(*parse_address(text)), is_in) << text;
        EXPECT_EQ(set.whole().contains(*parse_address(text)), is_in) << text;
    }
}

TEST_F(Sharing, SuppressLinesAreHeldOnceForAllTheirRules) {
    load("alert udp any any -> any any (sid:{0};)");
    std::string lines = "suppress gen_id 1, sig_id 0, track by_dst, ip 10.9.9.9\n";
    for (std::size_t i = 0; i < count; ++i)
        lines += fill(
            "suppress gen_id 0, sig_id 0, track by_src, ip {2}\n"
            "suppress gen_id 1, sig_id {0}, track by_src, ip $BIG\n"
            "suppress gen_id 1, sig_id {0}, track by_dst, ip {2}\n",
            i);
    apply(lines);
    for (const auto& rule : rules) {
        std::size_t lookups = 0;
        for (auto each = rule->suppression; each; each = each->wider) {
            lookups += each->sources.size() + each->destinations.size();
            for (const auto& set : each->sources) hold(set);
            for (const auto& set : each->destinations) hold(set);
        }
        ASSERT_EQ(lookups, 4);
    }
    EXPECT_EQ(edges_held(), (2 * listed) + (4 * count) + 2);

    for (const auto& [source, destination, expected] :
         std::initializer_list<std::tuple<std::string, std::string, bool>>{
             {"10.2.2.198", "1.1.1.1", true},
             {"10.1.0.2", "1.1.1.1", true},
             {"1.1.1.1", "10.9.9.9", true},
             {"1.1.1.1", "10.2.0.2", true},
             {"1.1.1.1", "10.2.0.4", false},
             {"10.9.9.9", "10.1.0.2", false}}) {
        Endpoints ends{};
        ends.source = *parse_address(source);
        ends.destination = *parse_address(destination);
        EXPECT_EQ(is_suppressed(*rules[1], ends), expected) << source << ' ' << destination;
    }
}

}  // namespace
}  // namespace hornbill
