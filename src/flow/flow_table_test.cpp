#include "flow/flow_table.h"

#include <gtest/gtest.h>

#include <map>

#include "base/test_support.h"
#include "config/config.h"
#include "flow/capture_clock.h"

namespace hornbill {
namespace {

// A TCP flow for each number, whose first step it also is.
class NumberedFlows {
public:
    FlowKey key(std::size_t number, bool reversed = false) {
        packet_.headers.raise("tcp");
        packet_.ends.protocol = ip_protocol::tcp;
        packet_.ends.source = Address::v4(static_cast<std::uint32_t>(number / 7));
        packet_.ends.destination = Address::v4(100);
        packet_.ends.source_port = static_cast<std::uint16_t>(number % 7);
        packet_.ends.destination_port = 80;
        if (reversed) packet_.ends = packet_.ends.reversed();
        return FlowKey::of(packet_, settings).value();
    }
    Flow& insert(std::size_t number) { return table.insert(key(number), packet_, number); }

    const FlowSettings settings{
        Config{"flow-timeouts.tcp: {new: 9, established: 40, closed: 2, bypassed: 20}"}.root()};
    Pool pool;
    FlowTable<Flow> table{settings, pool};

private:
    Layer layer_;
    Packet packet_{layer_};
};

TEST(FlowTable, EqualsAMapOfDeadlines) {
    Dice dice{4};
    NumberedFlows flows;
    std::map<std::size_t, Seconds> deadlines;
    Seconds now{};
    for (int round = 1; round <= 60000; ++round) {
        const std::size_t number = dice.below(4000);
        Flow* flow = flows.table.find(flows.key(number, dice.one_in(2)));
        ASSERT_EQ(flow != nullptr, deadlines.contains(number));
        if (flow == nullptr) flow = &flows.insert(number);
        ASSERT_EQ(flow->first_step, number);
        flow->state = static_cast<FlowState>(dice.below(4));
        flows.table.touch(*flow);
        deadlines[number] = now + flows.settings.timeouts.at(static_cast<std::size_t>(flow->state));
        if (dice.one_in(4)) {
            flows.table.erase(*flow);
            deadlines.erase(number);
        }
        if (round % 500 != 0) continue;

        ASSERT_EQ(flows.table.size(), deadlines.size());
        ASSERT_EQ(deadlines.at(flows.table.least_worth_keeping().first_step),
                  std::ranges::min_element(deadlines, {}, [](const auto& each) {
                      return each.second;
                  })->second);
        now += Seconds{dice.below(4)};
        std::vector<Flow*> expired;
        flows.table.advance({Time{now}, now}, expired);
        std::vector<std::size_t> found;
        std::vector<std::size_t> overdue;
        for (Flow* each : expired) {
            found.push_back(each->first_step);
            flows.table.erase(*each);
        }
        for (const auto& [each, deadline] : deadlines)
            if (deadline < now) overdue.push_back(each);
        ASSERT_EQ(found, overdue);
        for (const std::size_t each : overdue) deadlines.erase(each);
    }
}

TEST(CaptureClock, NeverRunsBackAndBelievesAJumpOnlyFromTwoPackets) {
    struct Row {
        std::vector<int> seconds;
        std::string elapsed;  // at each packet's tick, or "-" without one
    };
    for (const auto& [seconds, elapsed] : std::initializer_list<Row>{
             {{1000, 1000, 1001, 1031}, "0 - 1 31 "},
             {{1000, 1002, 1001, 1003}, "0 2 - 3 "},
             {{1000, 9000, 1001}, "0 - 1 "},
             {{1000, 9000, 9000, 9001}, "0 - 8000 8001 "},
             {{1000, 5, 5, 6}, "0 - 0 1 "},
             {{1000, 1100, 1200}, "0 - 200 "},
         }) {
        CaptureClock clock;
        std::string ticks;
        for (const int second : seconds) {
            const std::optional<Tick> tick = clock.advance(Time{Seconds{second}});
            ticks += tick ? std::to_string(tick->elapsed.count()) + ' ' : "- ";
        }
        EXPECT_EQ(ticks, elapsed);
    }
}

}  // namespace
}  // namespace hornbill
