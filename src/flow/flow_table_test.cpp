#include "flow/flow_table.h"

#include <gtest/gtest.h>

#include <map>

#include "config/config.h"
#include "flow/capture_clock.h"
#include "testing/support.h"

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
        Config{"flow-timeouts.tcp: {new: 9, established: 40, closed: 2, bypassed: 20}"}.root(),
        false};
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
        ASSERT_EQ(flow->first_serial, number);
        flow->state = static_cast<FlowState>(dice.below(4));
        flows.table.touch(*flow);
        deadlines[number] = now + flows.settings.timeouts.at(static_cast<std::size_t>(flow->state));
        if (dice.one_in(4)) {
            flows.table.erase(*flow);
            deadlines.erase(number);
        }
        if (round % 500 != 0) continue;

        ASSERT_EQ(flows.table.size(), deadlines.size());
        Seconds first_unconnected = Seconds::max();
        flows.table.for_each([&](const Flow& each) {
            if (each.state == FlowState::fresh || each.state == FlowState::closed)
                first_unconnected = std::min(first_unconnected, deadlines.at(each.first_serial));
        });
        const Flow* worst = flows.table.least_worth_keeping(Among::all, false, 4000).flow;
        ASSERT_EQ(deadlines.at(worst->first_serial), first_unconnected);
        now += Seconds{dice.below(4)};
        std::vector<Flow*> expired;
        flows.table.advance({Time{now}, now}, expired);
        std::vector<std::size_t> found;
        std::vector<std::size_t> overdue;
        for (Flow* each : expired) {
            found.push_back(each->first_serial);
            flows.table.erase(*each);
        }
        for (const auto& [each, deadline] : deadlines)
            if (deadline < now) overdue.push_back(each);
        ASSERT_EQ(found, overdue);
        for (const std::size_t each : overdue) deadlines.erase(each);
    }
}

TEST(CaptureClock, NeverRunsBackAndBelievesAPauseOnlyIfTheTimeBeforeItDoesNotGoOn) {
    struct Row {
        std::string name;
        std::vector<int> seconds;
        std::string ticks;  // what has elapsed, and what may have besides; "-" for no tick
    };
    for (const auto& [name, seconds, expected] : std::initializer_list<Row>{
             {"Steady", {1000, 1000, 1001, 1031}, "0 - 1 31 "},
             {"Jitter", {1000, 1002, 1001, 1003}, "0 2 - 3 "},
             {"WildDate", {1000, 9000, 1001}, "0 0+8000 1 "},
             {"Pause", {1000, 9000, 9000, 9030, 9060}, "0 0+8000 - 30+8000 8060 "},
             {"JumpBack", {1000, 5, 5, 6}, "0 - - 1 "},
             {"TwoClocks", {1000, 1090, 1090, 1000, 1091, 1001, 1092}, "0 0+90 - 0 1 - 2 "},
             {"TwoClocksPause",
              {1000, 1090, 1000, 5000, 5090, 5001},
              "0 0+90 0 0+3910 0+4000 1+3910 "},
             {"Sparse",
              {0, 100, 200, 300, 400, 500, 600, 700, 800, 900},
              "0 0+100 0+200 0+300 0+400 0+500 0+600 0+700 0+800 100+800 "},
         }) {
        CaptureClock clock;
        std::string ticks;
        for (const int second : seconds) {
            const std::optional<Tick> tick = clock.advance(Time{Seconds{second}});
            ticks += tick ? std::to_string(tick->elapsed.count()) : "-";
            if (tick && tick->doubtful > Seconds{})
                ticks += '+' + std::to_string(tick->doubtful.count());
            ticks += ' ';
        }
        EXPECT_EQ(ticks, expected) << name;
    }
}

TEST(CaptureClock, BelievesAPauseFromEnoughPackets) {
    CaptureClock clock;
    clock.advance(Time{Seconds{1000}});
    Seconds elapsed{};
    for (std::uint64_t count = 0; count < CaptureClock::packets_to_believe; ++count) {
        ASSERT_EQ(elapsed, Seconds{});
        elapsed = clock.advance(Time{Seconds{9000}}).value_or(Tick{}).elapsed;
    }
    EXPECT_EQ(elapsed, Seconds{8000});
}

}  // namespace
}  // namespace hornbill
