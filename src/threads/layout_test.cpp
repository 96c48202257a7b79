#include "threads/layout.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "config/config.h"
#include "threads/control_groups.h"
#include "threads/machine.h"

namespace hornbill {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr const char* two_sockets = "package:2 [numa] core:6 pu:2";
// As Linux numbers them: the second hyperthreads come after all the first.
constexpr const char* linux_numbers = "package:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)";

Topology synthetic_topology(const std::string& description) {
    setenv("HWLOC_SYNTHETIC", description.c_str(), 1);
    const std::shared_ptr<void> restore{nullptr, [](void*) { unsetenv("HWLOC_SYNTHETIC"); }};
    return Machine{}.topology();
}

Layout plan_from(const Topology& topology, const std::string& yaml,
                 std::optional<std::size_t> workers = {}, std::string_view interface = {}) {
    return plan_layout(topology, Threading{Config{yaml}.root(), workers, interface});
}

std::string with_sets(std::string_view sets) {
    return fmt::format("threading: {{set-cpu-affinity: yes, cpu-affinity: {{{}}}}}\n", sets);
}

// "6 8:low -" is a thread on CPU 6, one with low priority on CPU 8, and one that is not pinned.
std::string places_of(const Layout& layout, Role role) {
    std::vector<std::string> places;
    for (const ThreadPlan& thread : layout.threads) {
        if (thread.role != role) continue;
        places.push_back(thread.cpus.empty() ? "-" : spell_cpus(thread.cpus));
        if (thread.priority != Priority::medium)
            places.back() += fmt::format(":{}", name_of(thread.priority));
    }
    return fmt::format("{}", fmt::join(places, " "));
}

CpuNumbers node_of(const Topology& topology, unsigned node) {
    CpuNumbers numbers;
    for (const Cpu& cpu : topology.cpus)
        if (cpu.node == node) numbers.push_back(cpu.number);
    return numbers;
}

TEST(WorkerCount, FollowsTheRatio) {
    for (const auto& [machine, ratio, workers] :
         std::to_array<std::tuple<const char*, const char*, std::size_t>>({
             {"package:2 core:6 pu:2", "0.125", 3},
             {"package:2 core:6 pu:2", "1.5", 36},
             {"package:2 core:6 pu:2", "0.01", 1},
             {"core:100 pu:1", "0.29", 29},
             {"package:4 core:32 pu:2", "1", 256},
             {"package:4 core:32 pu:2", "1e300", most_workers},
         })) {
        const Layout layout =
            plan_from(synthetic_topology(machine),
                      fmt::format("threading: {{detect_thread_ratio: {}}}", ratio));
        EXPECT_EQ(layout.count(Role::worker), workers) << machine << " x " << ratio;
    }
}

TEST(WorkerCount, CountsOnlyWhatTheProcessMayUse) {
    Topology topology = synthetic_topology(two_sockets);
    for (Cpu& cpu : topology.cpus) cpu.usable = cpu.number >= 16;
    EXPECT_EQ(plan_from(topology, "").count(Role::worker), 8U);
    EXPECT_THAT(plan_from(topology, "").reason, HasSubstr("of 24, by the affinity mask"));
    topology.quota = 2.5;
    EXPECT_EQ(plan_from(topology, "").count(Role::worker), 3U);
    EXPECT_THAT(plan_from(topology, "").reason, HasSubstr("quota is 2.5"));
    EXPECT_EQ(places_of(plan_from(topology, with_sets("")), Role::worker), "18 20 22");
}

TEST(WorkerCount, TheCommandLineBeatsTheSetWhichBeatsTheRatio) {
    const Topology topology = synthetic_topology(two_sockets);
    const std::string yaml = with_sets("worker-cpu-set: {threads: 5}");
    EXPECT_EQ(plan_from(topology, yaml).count(Role::worker), 5U);
    EXPECT_EQ(plan_from(topology, yaml, 7).count(Role::worker), 7U);
    EXPECT_EQ(plan_from(topology, yaml + "runmode: single", 7).count(Role::worker), 1U);
    const Layout off = plan_from(topology, yaml + "threading.set-cpu-affinity: no");
    EXPECT_EQ(off.count(Role::worker), 24U);
    EXPECT_THAT(off.notes, ElementsAre(HasSubstr("set-cpu-affinity is off")));
}

TEST(CpuSets, AllSpellingsMeanTheSame) {
    for (const char* sets : {
             "  cpu_affinity:\n  - detect_cpu_set:\n      cpu: [6, 8, 10]\n      mode: exclusive\n "
             "     threads: 3",
             "  cpu-affinity:\n  - worker-cpu-set:\n      cpu: [6, 8, 10]\n      mode: exclusive\n "
             "     threads: 3",
             "  cpu-affinity:\n  - worker-cpu-set:\n    cpu: [6, 8, 10]\n    mode: exclusive\n    "
             "threads: 3",
             "  cpu-affinity:\n    worker-cpu-set:\n      cpu: [6, 8, 10]\n      mode: exclusive\n "
             "     threads: 3",
         }) {
        const Topology topology = synthetic_topology("package:2 core:6 pu:2");
        Config config{std::string{"threading:\n  set_cpu_affinity: yes\n"} + sets};
        EXPECT_EQ(places_of(plan_layout(topology, Threading{config.root()}), Role::worker),
                  "6 8 10")
            << sets;
        config.set("threading.cpu-affinity.worker-cpu-set.cpu=[2,\"4-5\"]");
        EXPECT_EQ(places_of(plan_layout(topology, Threading{config.root()}), Role::worker), "2 4 5")
            << sets;
    }
}

TEST(CpuSets, PlaceAndPrioritiseWorkers) {
    struct Row {
        const char *machine, *options, *places, *warning = nullptr;
    };
    for (const Row& row : std::to_array<Row>({
             {two_sockets, "cpu: [4-7]", "4-7 4-7 4-7"},
             {two_sockets, "mode: balanced", "0-23 0-23 0-23"},
             {two_sockets, "cpu: [all], mode: exclusive", "0 1 2"},
             {two_sockets, "cpu: [9, 3], mode: exclusive", "3 9 3"},
             {two_sockets, "cpu: ['numa:1']", "12-23 12-23 12-23"},
             {two_sockets, "cpu: ['package:1'], mode: exclusive", "12 14 16"},
             {two_sockets, "cpu: ['package:1.core:4-5'], mode: exclusive", "20 22 21"},
             {two_sockets, "cpu: ['core:1-3.pu:1'], mode: exclusive", "3 5 7"},
             {linux_numbers, "cpu: ['package:1']", "2-3,6-7 2-3,6-7 2-3,6-7"},
             {linux_numbers, "cpu: ['pu:1', 'core:3'], mode: exclusive", "3 4 7"},
             {two_sockets,
              "cpu: [0-2], mode: exclusive, prio: {low: [0], medium: [0-1], default: high}",
              "0:low 1 2:high"},
             {two_sockets, "cpu: [0-2], prio: {high: [0], default: low}",
              "0-2:low 0-2:low 0-2:low"},
             {two_sockets, "cpu: [0-1], prio: {high: [all]}", "0-1:high 0-1:high 0-1:high"},
             {two_sockets, "prio: {high: [all]}", "2:high 4:high 6:high"},
             {two_sockets, "cpu: [22, 24, 25], mode: exclusive", "22 - -",
              "CPUs 24-25, which this machine lacks or this process may not use; W#02, W#03 will "
              "run unpinned"},
             {two_sockets, "cpu: [22-30]", "22-23 22-23 22-23", "its threads get the others"},
             {two_sockets, "cpu: ['package:2'], mode: exclusive", "- - -", "names package:2"},
         })) {
        SCOPED_TRACE(row.options);
        const Layout layout =
            plan_from(synthetic_topology(row.machine),
                      with_sets(fmt::format("worker-cpu-set: {{{}}}", row.options)), 3);
        EXPECT_EQ(places_of(layout, Role::worker), row.places);
        if (row.warning != nullptr) {
            EXPECT_THAT(layout.warnings, ElementsAre(HasSubstr(row.warning)));
        } else {
            EXPECT_THAT(layout.warnings, IsEmpty());
        }
    }
}

TEST(CpuSets, EachActsOnItsThreadsOrSaysThatItHasNone) {
    using enum Role;
    const Topology topology = synthetic_topology(two_sockets);
    std::string sets;
    for (const Role role : {management, receive, decode, stream, worker, verdict, reject, output})
        sets += fmt::format("{}-cpu-set: {{cpu: [{}], prio: {{default: low}}}}, ", name_of(role),
                            static_cast<int>(role));
    const auto in_mode = [&](const char* mode) {
        return plan_from(topology, with_sets(sets) + "runmode: " + mode, 1);
    };
    for (const ThreadPlan& thread : in_mode("auto").threads) {
        EXPECT_THAT(thread.cpus, ElementsAre(static_cast<unsigned>(thread.role))) << thread.name;
        EXPECT_EQ(thread.priority, Priority::low) << thread.name;
    }
    EXPECT_THAT(in_mode("auto").sets_without_thread, ElementsAre(stream, verdict, reject));
    EXPECT_THAT(in_mode("autofp").sets_without_thread,
                ElementsAre(decode, stream, verdict, reject));
    EXPECT_THAT(in_mode("single").sets_without_thread,
                ElementsAre(receive, decode, stream, verdict, reject, output));
    EXPECT_THAT(plan_from(topology, with_sets("wroker-cpu-set: {cpu: [0]}")).warnings,
                ElementsAre(HasSubstr("wroker-cpu-set")));
}

TEST(CpuSets, AnInterfaceHasItsOwnSetsAndAttractsThreads) {
    Topology topology = synthetic_topology(two_sockets);
    const std::string yaml = with_sets(
        "worker-cpu-set: {cpu: [all], mode: exclusive, interface-specific-cpu-set: [{interface: "
        "eth0, cpu: [5, 7], mode: exclusive}]}");
    EXPECT_EQ(places_of(plan_from(topology, yaml, 2, "eth0"), Role::worker), "5 7");
    EXPECT_EQ(places_of(plan_from(topology, yaml, 2), Role::worker), "0 1");
    EXPECT_THAT(plan_from(topology, yaml, 2).notes,
                ElementsAre(HasSubstr("of eth0 does not apply")));

    const std::string autopin = "threading.autopin: yes";
    EXPECT_THAT(plan_from(topology, yaml + autopin, 2).notes, Contains(HasSubstr("autopin")));
    topology.interfaces["eth1"] = node_of(topology, 1);
    EXPECT_EQ(places_of(plan_from(topology, yaml + autopin, 2, "eth1"), Role::worker), "12 13");
    EXPECT_EQ(places_of(plan_from(topology, with_sets("") + autopin, 2, "eth1"), Role::worker),
              "14 16");
}

TEST(CpuSets, MayLeaveTheAffinityMaskButNotTheCpuset) {
    Topology topology = synthetic_topology(two_sockets);
    for (Cpu& cpu : topology.cpus) {
        cpu.usable = cpu.number < 2;
        cpu.allowed = cpu.number < 8;
    }
    const auto plan = [&](std::string_view cpus) {
        return plan_from(topology, with_sets(fmt::format(
                                       "worker-cpu-set: {{cpu: [{}], mode: exclusive}}", cpus)));
    };
    EXPECT_EQ(places_of(plan("4-7"), Role::worker), "4 5 6 7");
    EXPECT_THAT(plan("4-7").warnings, IsEmpty());
    EXPECT_EQ(places_of(plan("'core:2'"), Role::worker), "4 5");
    EXPECT_EQ(places_of(plan("all"), Role::worker), "0 1 2 3 4 5 6 7");
    EXPECT_THAT(plan("6-8").warnings, ElementsAre(HasSubstr("names CPU 8,")));
    EXPECT_EQ(places_of(plan_from(topology, with_sets("")), Role::worker), "0 1");
}

// The card `a` is on the second of two nodes, and `b` on the first.
Layout plan_sensor(const std::string& yaml, std::optional<std::size_t> workers = {}) {
    Topology topology = synthetic_topology("package:2 [numa] core:16 pu:2");
    topology.interfaces = {{"a", node_of(topology, 1)}, {"b", node_of(topology, 0)}};
    const Config config{yaml};
    Threading threading{config.root(), workers};
    threading.go_live({config.root(), {&af_packet_capture, {"a", "b"}}});
    return plan_layout(topology, threading);
}

TEST(Interfaces, EachHasItsOwnWorkers) {
    struct Row {
        std::string yaml;
        std::optional<std::size_t> forced;
        std::size_t of_a, of_b, in_all;
    };
    const std::string uneven =
        "af-packet: [{interface: a, threads: 1}, {interface: b, threads: 16}]\n";
    const std::string joined = "livedev: {use-for-tracking: no}\n";
    for (const Row& row : std::to_array<Row>({
             {uneven, {}, 1, 16, 17},
             {uneven, 5, 3, 2, 5},
             {uneven, 1, 1, 1, 1},
             {uneven + "runmode: autofp", {}, 1, 1, 64},
             {"", {}, 32, 32, 64},
             {"af-packet: [{interface: b, threads: 4}]", {}, 60, 4, 64},
             {"af-packet: [{interface: b, threads: 70}]", {}, 1, 70, 71},
             {with_sets("worker-cpu-set: {interface-specific-cpu-set: [{interface: a, cpu: [2-4]}, "
                        "{interface: b, threads: 5}]}"),
              {},
              3,
              5,
              8},
             {joined, {}, 64, 64, 64},
             {joined + uneven, {}, 1, 16, 17},
         })) {
        SCOPED_TRACE(row.yaml);
        const Layout layout = plan_sensor(row.yaml, row.forced);
        EXPECT_EQ(layout.readers_of("a").size(), row.of_a);
        EXPECT_EQ(layout.readers_of("b").size(), row.of_b);
        EXPECT_EQ(layout.count(Role::worker), row.in_all);
    }
    EXPECT_THAT([] { plan_sensor("af-packet: [{interface: default, threads: 600}]"); },
                ThrowsMessage<Error>(HasSubstr("1200 workers")));
}

TEST(Interfaces, TheirWorkersRunOnTheirCardsNodes) {
    const auto places = [](std::string_view sets, std::size_t threads) {
        return places_of(plan_sensor(with_sets(sets) +
                                     fmt::format("threading.autopin: yes\n"
                                                 "af-packet: [{{interface: default, threads: {}}}]",
                                                 threads)),
                         Role::worker);
    };
    EXPECT_EQ(places("", 16),
              "32 34 36 38 40 42 44 46 48 50 52 54 56 58 60 62 "
              "0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30");
    EXPECT_EQ(places("worker-cpu-set: {cpu: [all], mode: exclusive}", 2), "32 33 0 1");
    EXPECT_EQ(places("worker-cpu-set: {cpu: [all]}", 1), "32-63 0-31");
    EXPECT_EQ(places("worker-cpu-set: {cpu: [32-36], mode: exclusive, interface-specific-cpu-set: "
                     "[{interface: b, cpu: [32, 34], mode: exclusive, prio: {default: low}}]}",
                     2),
              "33 35 32:low 34:low");
}

TEST(Threading, FaultsNameTheKey) {
    for (const auto& row : std::to_array<std::pair<std::string, const char*>>({
             {"threading: {detect-thread-ratio: plenty}",
              "threading.detect-thread-ratio: 'plenty'"},
             {"threading: {detect-thread-ratio: 0}", "threading.detect-thread-ratio"},
             {"runmode: fast", "runmode: 'fast'"},
             {"autofp-scheduler: dice", "autofp-scheduler: 'dice'"},
             {with_sets("worker-cpu-set: {mode: exclusiv}"), "worker-cpu-set.mode: 'exclusiv'"},
             {with_sets("worker-cpu-set: {cpu: [3-1]}"),
              "worker-cpu-set.cpu: the range '3-1' is reversed"},
             {with_sets("worker-cpu-set: {cpu: [first]}"), "worker-cpu-set.cpu: 'first'"},
             {with_sets("worker-cpu-set: {cpu: ['rack:1']}"), "worker-cpu-set.cpu: 'rack'"},
             {with_sets("worker-cpu-set: {threads: 0}"), "worker-cpu-set.threads"},
             {with_sets("output-cpu-set: {prio: {default: top}}"),
              "output-cpu-set.prio.default: 'top'"},
             {with_sets(
                  "worker-cpu-set: {interface-specific-cpu-set: [{interface: a, cpu: [2-1]}]}"),
              "interface-specific-cpu-set.0.cpu"},
         }))
        EXPECT_THAT([&] { return Threading{Config{row.first}.root()}; },
                    ThrowsMessage<Error>(HasSubstr(row.second)));
    EXPECT_THAT([] { synthetic_topology("nonsense"); },
                ThrowsMessage<Error>(HasSubstr("HWLOC_SYNTHETIC=nonsense")));
}

TEST(Threading, TakesAllOfSuricatasSchedulers) {
    for (const auto& [name, by_pair] : std::map<std::string, bool>{{"", false},
                                                                   {"ippair", true},
                                                                   {"ftp-hash", false},
                                                                   {"hash", false},
                                                                   {"round-robin", false},
                                                                   {"active-packets", false}})
        EXPECT_EQ(Threading{Config{"autofp-scheduler: " + name}.root()}.steer_by_pair, by_pair)
            << name;
}

TEST(Layout, GivesAFileReadersAndWritersForItsWorkers) {
    const auto counts = [](const char* sets, std::size_t workers) {
        const Layout layout = plan_from(synthetic_topology(two_sockets), with_sets(sets), workers);
        return fmt::format("{} {}", layout.count(Role::receive), layout.count(Role::output));
    };
    EXPECT_EQ(counts("", 3), "1 1");
    EXPECT_EQ(counts("", 64), "17 8");
    EXPECT_EQ(counts("receive-cpu-set: {cpu: [0-1]}, output-cpu-set: {threads: 3}", 64), "2 3");
}

TEST(Layout, LetsWorkersStandInOnlyWhereTheyFillAFewCpus) {
    const Topology four = synthetic_topology("core:4 pu:1");
    EXPECT_TRUE(plan_from(four, "").workers_stand_in);
    EXPECT_FALSE(plan_from(four, "", 3).workers_stand_in);
    EXPECT_FALSE(plan_from(four, "", 5).workers_stand_in);
    EXPECT_FALSE(plan_from(four, "runmode: auto").workers_stand_in);
    EXPECT_FALSE(plan_from(four, "threading: {set-cpu-affinity: yes}").workers_stand_in);
    EXPECT_FALSE(plan_from(synthetic_topology("core:8 pu:1"), "").workers_stand_in);
}

TEST(AutomaticPlacement, TakesWholeCoresNearTheReader) {
    struct Row {
        const char *machine, *sets;
        std::size_t workers;
        const char *reader, *places, *writer;
    };
    for (const Row& row : std::to_array<Row>({
             {two_sockets, "", 3, "0", "2 4 6", "1,3,5,7-11"},
             {two_sockets, "", 7, "0 2", "4 6 8 10 12 14 16", "1,3,5,7,9,11"},
             {two_sockets, "receive-cpu-set: {cpu: [23]}", 2, "23", "12 14", "13,15-22"},
             {two_sockets, "worker-cpu-set: {cpu: [12-15]}", 2, "16", "12-15 12-15", "17-23"},
             {two_sockets, "receive-cpu-set: {cpu: [1]}, worker-cpu-set: {cpu: [2-3]}", 2, "1",
              "2-3 2-3", "1-3"},
             {linux_numbers, "", 5, "0 1", "2 3 4 5 6", "0-1,4-5"},
             {"core:2 pu:1", "", 2, "0-1", "0 1", "0-1"},
         })) {
        SCOPED_TRACE(fmt::format("{}, {} workers, {}", row.machine, row.workers, row.sets));
        const Layout layout =
            plan_from(synthetic_topology(row.machine), with_sets(row.sets), row.workers);
        EXPECT_EQ(places_of(layout, Role::receive), row.reader);
        EXPECT_EQ(places_of(layout, Role::worker), row.places);
        EXPECT_EQ(places_of(layout, Role::output), row.writer);
    }
}

TEST(AutomaticPlacement, SharesNothingWhileSomethingIsFree) {
    for (const char* machine :
         {"core:1 pu:1", "core:4 pu:4", two_sockets, "package:2 [numa] l3:8 core:8 pu:2",
          "package:4 group:2 [numa] core:32 pu:1"}) {
        const Topology topology = synthetic_topology(machine);
        const std::size_t cpus = topology.cpus.size();
        const std::size_t cores = topology.count(&Cpu::core, topology.usable());
        for (const std::size_t workers : {std::size_t{1}, (cores + 1) / 2, cores, cpus, cpus + 3}) {
            CpuNumbers taken;
            for (const ThreadPlan& thread : plan_from(topology, with_sets(""), workers).threads)
                if (thread.role == Role::worker)
                    taken.insert(taken.end(), thread.cpus.begin(), thread.cpus.end());
            SCOPED_TRACE(fmt::format("{}, {} workers", machine, workers));
            EXPECT_EQ(taken.size(), workers);
            EXPECT_EQ(topology.count(&Cpu::core, taken), std::min(workers, cores));
            EXPECT_EQ(topology.count(&Cpu::index, taken), std::min(workers, cpus));
        }
    }
}

TEST(LayoutAdvice, NamesSharedCoresAndDistantWorkers) {
    const auto advice = [](const char* machine, std::string_view options) {
        return plan_from(synthetic_topology(machine),
                         with_sets(fmt::format(
                             "receive-cpu-set: {{cpu: [0]}}, worker-cpu-set: {{{}}}", options)),
                         3)
            .advice;
    };
    EXPECT_THAT(advice(two_sockets, "cpu: [2, 4, 6], mode: exclusive"), IsEmpty());
    EXPECT_THAT(advice(two_sockets, "cpu: [2, 3, 6], mode: exclusive"),
                ElementsAre("W#01, W#02 are busy threads that share core 1"));
    EXPECT_THAT(advice(two_sockets, "cpu: [1, 4, 6], mode: exclusive"),
                ElementsAre(HasSubstr("RX#01, W#01 are")));
    EXPECT_THAT(advice(two_sockets, "cpu: [2-5]"), ElementsAre(HasSubstr("share 2 cores")));
    EXPECT_THAT(advice(two_sockets, "cpu: [2, 4, 12], mode: exclusive"),
                ElementsAre("W#03 is far from the reader RX#01, on another package"));
    EXPECT_THAT(advice("package:1 group:2 [numa] core:4 pu:1", "cpu: [4-7]"),
                ElementsAre(HasSubstr("another NUMA node")));
}

using KernelFiles = std::map<std::string, std::string>;

template <typename Read>
auto read_from(Read read, const char* groups, const char* mount, KernelFiles files) {
    std::string root = testing::TempDir() + "groups-XXXXXX";
    EXPECT_NE(mkdtemp(root.data()), nullptr);
    files["/proc/self/cgroup"] = groups;
    files["/proc/self/mountinfo"] = mount;
    for (const auto& [path, content] : files) {
        std::filesystem::create_directories(std::filesystem::path{root + path}.parent_path());
        replace_file(root + path, content + '\n');
    }
    const auto found = read(root);
    std::filesystem::remove_all(root);
    return found;
}

TEST(UsableMemory, IsTheMachinesUnlessAGroupAllowsLess) {
    const std::uint64_t all = read_from(usable_memory, "", "", {});
    EXPECT_GT(all, 100'000'000);
    constexpr const char* version_2 = "30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw";
    EXPECT_EQ(read_from(usable_memory, "0::/a", version_2, {{"/cg/a/memory.max", "max"}}), all);
    EXPECT_EQ(read_from(usable_memory, "0::/a/b", version_2,
                        {{"/cg/a/memory.max", "5000"}, {"/cg/a/b/memory.max", "9000"}}),
              5000);
    EXPECT_EQ(
        read_from(usable_memory, "3:memory:/x", "31 1 0:27 / /cg rw - cgroup cgroup rw,memory",
                  {{"/cg/memory.limit_in_bytes", "9223372036854771712"},
                   {"/cg/x/memory.limit_in_bytes", "7000"}}),
        7000);
}

TEST(CpuQuota, IsTheLowestOfAGroupAndItsAncestors) {
    const auto quota = [](const char* groups, const char* mount, const KernelFiles& files) {
        return read_from(read_cpu_quota, groups, mount, files);
    };
    constexpr const char* version_2 = "30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw";
    EXPECT_EQ(quota("0::/a/b", version_2, {{"/cg/a/b/cpu.max", "max 100000"}}), std::nullopt);
    EXPECT_EQ(quota("0::/", version_2, {{"/cg/cpu.max", "50000 100000"}}), 0.5);
    EXPECT_EQ(quota("0::/a/b", version_2,
                    {{"/cg/a/cpu.max", "150000 100000"}, {"/cg/a/b/cpu.max", "400000 100000"}}),
              1.5);

    constexpr const char* in_container =
        "31 1 0:27 /docker/x /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct";
    constexpr const char* groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/x\n0::/";
    const KernelFiles::value_type period{"/cg/cpu/cpu.cfs_period_us", "100000"};
    EXPECT_EQ(quota(groups, in_container, {period, {"/cg/cpu/cpu.cfs_quota_us", "200000"}}), 2.0);
    EXPECT_EQ(quota(groups, in_container, {period, {"/cg/cpu/cpu.cfs_quota_us", "-1"}}),
              std::nullopt);
    EXPECT_EQ(quota("", "", {}), std::nullopt);
}

}  // namespace
}  // namespace hornbill
