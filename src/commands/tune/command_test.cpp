#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "commands/tune/chart.h"
#include "commands/tune/report.h"

namespace hornbill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Topology regular_machine(unsigned packages, unsigned cores_each, unsigned threads_each) {
    Topology topology;
    for (unsigned cpu = 0; cpu < packages * cores_each * threads_each; ++cpu) {
        const unsigned package = cpu / threads_each / cores_each;
        topology.cpus.push_back({cpu, cpu, cpu / threads_each, package, package, package});
    }
    return topology;
}

std::set<std::string_view> placements_on(const Topology& topology,
                                         const ContenderLimits& limits = {}) {
    std::set<std::string_view> names;
    for (const Contender& contender : list_contenders(topology, limits))
        names.insert(contender.placement);
    return names;
}

class Tune : public testing::Test {
protected:
    const Contender& named(std::string_view title) const {
        return contenders.at(static_cast<std::size_t>(
            std::ranges::find(contenders, title, &Contender::title) - contenders.begin()));
    }
    CpuNumbers workers_of(std::string_view title) const {
        CpuNumbers cpus;
        for (const ThreadPlan& thread : named(title).layout.threads)
            if (thread.role == Role::worker) cpus.push_back(thread.cpus.at(0));
        return cpus;
    }
    Score score(std::string_view title, const std::vector<std::uint64_t>& rates,
                const Load& load = {}) const {
        std::vector<Timing> timings;
        timings.reserve(rates.size());
        for (const std::uint64_t rate : rates) timings.push_back({rate, 1, load});
        return {named(title), timings, topology};
    }

    Topology topology = regular_machine(2, 6, 2);
    std::vector<Contender> contenders = list_contenders(topology, {});
};

TEST_F(Tune, TriesThePlacementsThatTheMachineHas) {
    EXPECT_THAT(placements_on(topology), ElementsAre("across sockets", "hyperthreads", "one socket",
                                                     "unpinned", "whole cores"));
    EXPECT_THAT(placements_on(regular_machine(1, 4, 2)),
                ElementsAre("hyperthreads", "unpinned", "whole cores"));
    EXPECT_THAT(placements_on(regular_machine(1, 2, 1)), ElementsAre("unpinned", "whole cores"));
    EXPECT_THAT(placements_on(regular_machine(1, 1, 1)), ElementsAre("unpinned"));
    EXPECT_THAT(placements_on(topology, {.can_pin = false}), ElementsAre("unpinned"));

    EXPECT_THAT(workers_of("autofp, 3 workers, whole cores"), ElementsAre(2, 4, 6));
    EXPECT_THAT(workers_of("auto, 3 workers, whole cores"), ElementsAre(4, 6, 8));
    EXPECT_THAT(workers_of("autofp, 3 workers, hyperthreads"), ElementsAre(1, 2, 3));
    EXPECT_THAT(workers_of("autofp, 3 workers, across sockets"), ElementsAre(2, 12, 14));
    EXPECT_THAT(workers_of("autofp, 8 workers, one socket"), ElementsAre(1, 2, 3, 4, 5, 6, 8, 10));
}

TEST_F(Tune, SettingsGiveTheIntendedNumberOfWorkers) {
    const auto counts = [](const Topology& machine, const ContenderLimits& limits) {
        std::set<std::size_t> found;
        for (const Contender& contender : list_contenders(machine, limits)) {
            EXPECT_TRUE(contender.layout.warnings.empty()) << contender.title();
            found.insert(contender.workers());
        }
        return found;
    };
    EXPECT_THAT(counts(topology, {}), ElementsAre(1, 2, 3, 4, 5, 8, 11, 16, 24));
    EXPECT_THAT(counts(topology, {.most_workers = 2}), ElementsAre(1, 2));
    EXPECT_THAT(counts(regular_machine(2, 64, 2), {}),
                ElementsAre(1, 2, 3, 4, 8, 16, 32, 63, 64, 127, 128, 256));
}

TEST_F(Tune, TheSpreadIsAConfidenceInterval) {
    const Score measured = score("single, 1 worker, unpinned", {90, 100, 110});
    EXPECT_NEAR(measured.mean, 100, 0.01);
    EXPECT_NEAR(measured.margin, 24.84, 0.01);
}

TEST_F(Tune, NamesAWinnerOnlyBeyondTheNoise) {
    const Ranking clear{{score("single, 1 worker, unpinned", {99, 100, 101}),
                         score("autofp, 4 workers, whole cores", {199, 200, 201})}};
    const TuneReport won{clear, topology, "x.pcap", 1000};
    EXPECT_EQ(won.headline(), "The fastest is autofp, 4 workers, whole cores");
    EXPECT_THAT(won.as_yaml(), testing::EndsWith(named("autofp, 4 workers, whole cores").yaml));

    const Ranking close{{score("single, 1 worker, unpinned", {50, 100, 150}),
                         score("autofp, 8 workers, whole cores", {195, 200, 205}),
                         score("autofp, 4 workers, unpinned", {193, 198, 203})}};
    const TuneReport tied{close, topology, "x.pcap", 1000};
    EXPECT_THAT(tied.as_text(), HasSubstr("No winner: 3 layouts are within the noise"));
    EXPECT_THAT(tied.as_json(), HasSubstr(R"("winner":null)"));
    EXPECT_THAT(draw_chart(tied), HasSubstr("No winner"));
    EXPECT_EQ(close.scores[close.chosen].contender->title(), "autofp, 4 workers, unpinned");
}

TEST_F(Tune, FindsTheStageThatLimits) {
    topology.quota = 2;
    for (const auto& [load, stage] : std::to_array<std::pair<Load, std::string_view>>({
             {{.reader = 0.98, .busiest_worker = 0.5, .all_workers = 1}, "reader"},
             {{.decode = 0.98, .busiest_worker = 0.5, .all_workers = 1}, "decode"},
             {{.busiest_worker = 0.5, .all_workers = 1, .writer = 0.9}, "writer"},
             {{.busiest_worker = 0.95, .all_workers = 1.8}, "workers"},
             {{.busiest_worker = 0.95, .all_workers = 1.1}, "one worker"},
             {{.reader = 0.4, .busiest_worker = 0.8, .all_workers = 1.5}, "CPUs"},
             {{.reader = 0.1, .busiest_worker = 0.3, .all_workers = 0.6}, "waiting"},
         }))
        EXPECT_EQ(score("auto, 2 workers, unpinned", {1, 1}, load).limit.stage, stage);
}

}  // namespace
}  // namespace hornbill
