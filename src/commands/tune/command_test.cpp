#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "commands/tune/chart.h"
#include "commands/tune/report.h"
#include "config/config.h"
#include "testing/support.h"

namespace hornbill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Topology regular_machine(unsigned packages, unsigned cores_each, unsigned threads_each) {
    Topology topology;
    for (unsigned cpu = 0; cpu < packages * cores_each * threads_each; ++cpu) {
        const unsigned package = cpu / threads_each / cores_each;
        topology.cpus.push_back({cpu, cpu, cpu / threads_each, package, package, package});
    }
    return topology;
}

std::vector<Contender> contenders_of(const Topology& topology, const ContenderLimits& limits = {},
                                     const std::string& yaml = "") {
    return list_contenders({Config{yaml}.root(), std::nullopt, false}, topology, limits);
}

std::set<std::string_view> placements_on(const Topology& topology,
                                         const ContenderLimits& limits = {}) {
    std::set<std::string_view> names;
    for (const Contender& contender : contenders_of(topology, limits))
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

    TuneReport report_of(const Ranking& ranking) const {
        return {subject, topology, ranking, {}, sizing, "x.pcap", 1000, 1250};
    }

    Topology topology = regular_machine(2, 6, 2);
    std::vector<Contender> contenders = contenders_of(topology);
    Subject subject{Setting{}, std::nullopt, false};
    Sizing sizing;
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
    EXPECT_THAT(workers_of("autofp, 8 workers, one socket"), ElementsAre(1, 3, 5, 6, 7, 8, 9, 10));
}

TEST_F(Tune, SettingsGiveTheIntendedNumberOfWorkers) {
    const auto counts = [](const Topology& machine, const ContenderLimits& limits) {
        std::set<std::size_t> found;
        for (const Contender& contender : contenders_of(machine, limits)) {
            EXPECT_TRUE(contender.layout.warnings.empty()) << contender.title();
            found.insert(contender.workers());
        }
        return found;
    };
    EXPECT_THAT(counts(topology, {}), ElementsAre(1, 2, 3, 4, 5, 8, 11, 16, 24));
    EXPECT_THAT(counts(topology, {.most_workers = 2}), ElementsAre(1, 2, 24));
    EXPECT_THAT(counts(regular_machine(2, 64, 2), {}),
                ElementsAre(1, 2, 3, 4, 8, 16, 32, 63, 64, 127, 128, 256));
}

TEST_F(Tune, TheSpreadIsAConfidenceInterval) {
    const Score measured = score("single, 1 worker, unpinned", {90, 100, 110});
    EXPECT_NEAR(measured.mean, 100, 0.01);
    EXPECT_NEAR(measured.margin, 24.84, 0.01);
}

TEST_F(Tune, ChangesTheLayoutOnlyForOneThatBeatsItBeyondTheNoise) {
    const Ranking clear{{score("autofp, 24 workers, unpinned", {99, 100, 101}),
                         score("autofp, 8 workers, whole cores", {199, 200, 201}),
                         score("autofp, 4 workers, unpinned", {197, 198, 199})}};
    EXPECT_EQ(report_of(clear).headline(),
              "The plainest that beats yours is autofp, 4 workers, unpinned");
    EXPECT_THAT(report_of(clear).as_yaml(),
                testing::EndsWith("%.\nthreading.detect-thread-ratio: 0.1667\n"));

    const Ranking close{{score("autofp, 24 workers, unpinned", {50, 100, 150}),
                         score("single, 1 worker, unpinned", {195, 200, 205})}};
    const TuneReport tied = report_of(close);
    EXPECT_THAT(tied.as_text(), HasSubstr("No winner: 2 layouts are within the noise"));
    EXPECT_THAT(tied.as_json(), HasSubstr(R"("winner":null)"));
    EXPECT_TRUE(Config{tied.as_yaml()}.root().children().empty());
}

TEST_F(Tune, ASensorKeepsItsModeAndItsProportions) {
    const std::string yaml =
        "af-packet: [{interface: default}, {interface: a, threads: 2}, {interface: b, threads: 6}]";
    contenders = contenders_of(topology, {}, yaml);
    for (const Contender& contender : contenders) {
        EXPECT_EQ(contender.layout.mode, RunMode::workers);
        EXPECT_FALSE(contender.changes.contains("runmode"));
    }
    EXPECT_EQ(as_yaml(named("workers, 16 workers, unpinned").changes),
              "af-packet.1.threads: 4\naf-packet.2.threads: 12\n");
}

TEST_F(Tune, AnotherModeThatWinsIsNamedAndNotWritten) {
    const Ranking ranking{{score("autofp, 24 workers, unpinned", {100, 100}),
                           score("autofp, 4 workers, unpinned", {200, 200}),
                           score("single, 1 worker, unpinned", {300, 300})}};
    EXPECT_EQ(report_of(ranking).headline(), "The fastest is single, 1 worker, unpinned");
    EXPECT_THAT(report_of(ranking).as_text(), HasSubstr("with --runmode single"));
    EXPECT_THAT(report_of(ranking).as_yaml(),
                testing::EndsWith("%.\nthreading.detect-thread-ratio: 0.1667\n"));
}

TEST_F(Tune, TheChartHasATrueAxisAndShowsWhatIsCutOff) {
    const auto chart = [&](const std::vector<std::uint64_t>& rates) {
        return draw_chart(report_of(Ranking{{score("autofp, 24 workers, unpinned", rates),
                                             score("autofp, 1 worker, unpinned", {9, 9})}}));
    };
    const auto arrows = [](std::string_view svg) {
        std::size_t count = 0;
        for (const std::string_view element : split(svg, '<'))
            count += element.find(R"(class="cut")") != std::string_view::npos ? 1U : 0U;
        return count;
    };
    // The axis runs from 80 to 630, for 0 to 25 workers.
    EXPECT_THAT(chart({99, 99}),
                testing::AllOf(HasSubstr(R"(cx="102.0")"), HasSubstr(R"(cx="608.0")")));
    EXPECT_EQ(arrows(chart({50, 150})), arrows(chart({99, 99})) + 2);
}

TEST_F(Tune, SaysWhatARateNeeds) {
    // 10,000 bits in a packet
    const Ranking ranking{{score("autofp, 24 workers, unpinned", {2'000'000, 2'000'000}),
                           score("autofp, 16 workers, unpinned", {1'600'000, 1'600'000}),
                           score("autofp, 8 workers, unpinned", {800'000, 800'000})}};
    for (const auto& [rate, answer] : std::map<std::string, std::string>{
             {"10G", "10 Gbit/s needs 15 workers"},
             {"500 Mbit/s", "500 Mbit/s needs 1 worker,"},
             {"18g", "cannot reach 18 Gbit/s with headroom: its most is 20 Gbit/s"},
             {"0.1T", "cannot reach 100 Gbit/s: its most"}}) {
        sizing.rate = parse_rate(rate);
        EXPECT_THAT(report_of(ranking).as_text(), HasSubstr(answer));
    }
    for (const char* faulty : {"", "10", "G", "-1G", "0G", "10GiB", "nanG", "10 packets"})
        EXPECT_THAT(error_of([&] { parse_rate(faulty); }), HasSubstr("--rate")) << faulty;

    sizing.caps.emplace_back("flow.memcap", 1U << 20U, 10U << 20U, 3);
    EXPECT_THAT(report_of(ranking).as_yaml(), HasSubstr("\nflow.memcap: 60 MiB\n"));
    sizing.machine_memory = 59U << 20U;
    EXPECT_THAT(report_of(ranking).as_yaml(),
                testing::AllOf(HasSubstr("cannot hold"), Not(HasSubstr("flow.memcap"))));
}

TEST(TuneSizing, HasHeadroomAndLowersNoCapOnLittleEvidence) {
    constexpr std::uint64_t mib = 1U << 20U;
    EXPECT_EQ(CapSize("", 1000 * mib, 10 * mib, 1).size, 20 * mib);
    EXPECT_TRUE(CapSize("", 1000 * mib, 10 * mib, 1).is_advised);
    EXPECT_FALSE(CapSize("", 1000 * mib, 2 * mib, 1).is_advised);
    EXPECT_FALSE(CapSize("", 1000 * mib, mib / 2, 100).is_advised);
    EXPECT_TRUE(CapSize("", 99 * mib, mib / 2, 100).is_advised);

    Backlogs backlogs{2, 1000};
    backlogs.add(0, 0, 3000);
    backlogs.add(1, 0, 3500);
    backlogs.add(0, 1, 2000);
    backlogs.add(0, 60, 100);
    EXPECT_DOUBLE_EQ(backlogs.worst(), 4000);
    EXPECT_EQ(ring_size_for(40 * mib, 100 * mib), 80 * mib);
    EXPECT_EQ(ring_size_for(mib, 95 * mib), 19 * mib);

    TrafficTally traffic;
    for (const int second : {100, 102, 101, 90'000, 103, 104})
        traffic.add({.time = Time{Seconds{second}}, .wire_size = 1300});
    EXPECT_EQ(traffic.rate(), 6 * 1300 * 8 / 13);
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
