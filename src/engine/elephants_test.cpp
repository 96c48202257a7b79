#include <gtest/gtest.h>

#include <string>

#include "testing/engine_rig.h"

namespace hornbill {
namespace {

// Three such datagrams reach the rate.
const std::string third_of_rate(58, 'x');

Inspection inspect_rates(const std::string& rules, const Traffic& traffic, int interval = 10) {
    return inspect(rules, traffic,
                   {.yaml = "flow.rate-tracking: {bytes: 300, interval: " +
                            std::to_string(interval) + "}\nflow-timeouts.udp.new: 999\n"});
}

TEST(Elephants, EachEndReachesTheRateByItself) {
    Traffic traffic;
    for (int round = 0; round < 3; ++round) traffic.udp(third_of_rate).udp_reply(third_of_rate);
    for (const auto& [sides, alerts] : {std::pair{"toserver", "1@5 1@6"},
                                        {"either", "1@5 1@6"},
                                        {"toclient", "1@6"},
                                        {"both", "1@6"}}) {
        const Inspection result = inspect_rates(
            "alert udp any any -> any any (flow.elephant:" + std::string{sides} + ";)", traffic);
        EXPECT_EQ(result.alerts(), alerts) << sides;
        EXPECT_EQ(result.stats["flow.elephant"], 1U);
        EXPECT_EQ(result.stats["flow.elephant_toclient"], 1U);
    }
}

TEST(Elephants, OnlyTheLatestIntervalCounts) {
    struct Case {
        int interval, pause;
        std::string elephant;
    };
    for (const auto& [interval, pause, elephant] :
         {Case{10, 4, "true"}, {10, 5, "-"}, {10, 20, "-"}, {160, 70, "true"}, {160, 80, "-"}}) {
        Traffic traffic;
        for (int round = 0; round < 3; ++round) traffic.udp(third_of_rate).wait(pause);
        EXPECT_EQ(inspect_rates("", traffic, interval).column("flow", "flow.elephant"), elephant)
            << interval << ' ' << pause;
    }
}

}  // namespace
}  // namespace hornbill
