#include "commands/layout/card_review.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/file.h"
#include "commands/layout/view.h"
#include "config/config.h"

namespace hornbill {
namespace {

// Two nodes of four cores, whose hyperthreads are neighbours. The card is on the second.
class CardOnAServer : public testing::Test {
protected:
    CardOnAServer() {
        for (unsigned cpu = 0; cpu < 16; ++cpu)
            topology.cpus.push_back({cpu, cpu, cpu / 2, cpu / 8, cpu / 8, cpu / 8});
    }

    Card read() const {
        std::string root = testing::TempDir() + "card-XXXXXX";
        EXPECT_NE(mkdtemp(root.data()), nullptr);
        for (const auto& [path, content] : files) {
            std::filesystem::create_directories(std::filesystem::path{root + path}.parent_path());
            replace_file(root + path, content + '\n');
        }
        Card card = read_card("eth0", root);
        std::filesystem::remove_all(root);
        return card;
    }

    CardReview review(const Card& card, std::string_view cpus, std::string_view type) {
        const Config config{
            fmt::format("af-packet: [{{interface: default, threads: 3, cluster-type: {}}}]\n"
                        "threading: {{set-cpu-affinity: yes, cpu-affinity: "
                        "{{worker-cpu-set: {{cpu: [{}], mode: exclusive}}}}}}",
                        type, cpus)};
        const LiveSettings live{config.root(), {&af_packet_capture, {card.name}}};
        Threading threading{config.root()};
        threading.go_live(live);
        layout = plan_layout(topology, threading);
        return review_card(card, live.interfaces.front().fanout, layout, topology);
    }

    Topology topology;
    Layout layout{};
    std::map<std::string, std::string> files{
        {"/sys/class/net/eth0/device/numa_node", "1"},
        {"/sys/class/net/eth0/device/local_cpulist", "8-15"},
        {"/sys/class/net/eth0/device/msi_irqs/40", "msix"},
        {"/sys/class/net/eth0/device/msi_irqs/41", "msix"},
        {"/sys/class/net/eth0/device/msi_irqs/42", "msix"},
        {"/sys/class/net/eth0/device/msi_irqs/43", "msix"},
        {"/sys/class/net/eth0/queues/rx-0/rps_cpus", "0"},
        {"/sys/class/net/eth0/queues/rx-1/rps_cpus", "0"},
        {"/sys/class/net/eth0/queues/tx-0/xps_cpus", "0"},
        {"/proc/interrupts",
         "      CPU0 CPU1\n 40:  1  0  PCI-MSI 0-edge  i40e-0000:3b:00.0:misc\n"
         " 41:  9  0  PCI-MSI 1-edge  i40e-eth0-TxRx-0\n 42:  9  0  PCI-MSI 2-edge  "
         "i40e-eth0-TxRx-1\n"
         " 43:  0  0  PCI-MSI 3-edge  i40e-eth0-TxRx-2\nNMI:  0  0  Non-maskable interrupts"},
        {"/proc/irq/41/smp_affinity_list", "0-15"},
        {"/proc/irq/41/effective_affinity_list", "2"},
        {"/proc/irq/42/smp_affinity_list", "11"},
    };
};

TEST_F(CardOnAServer, ItsInterruptsAreMovedToFreeCoresOfItsNode) {
    const CardReview found = review(read(), "10, 12, 14", "cluster_flow");
    EXPECT_THAT(found.warnings, testing::ElementsAre("eth0 has interrupts on another NUMA node: 41",
                                                     "eth0 has interrupts on a worker's core: 42"));
    EXPECT_THAT(found.commands, testing::ElementsAre("systemctl stop irqbalance",
                                                     "echo 8 >/proc/irq/41/smp_affinity_list",
                                                     "echo 9 >/proc/irq/42/smp_affinity_list"));
    EXPECT_THAT(draw_layout(layout, {found}, topology),
                testing::HasSubstr("  NUMA node       1\n  receive queues  2\n"
                                   "  interrupts      41 on CPU 2; 42 on CPU 11\n"
                                   "  symmetric hash  unknown\n"));

    files["/proc/irq/41/effective_affinity_list"] = "8";
    files["/proc/irq/42/smp_affinity_list"] = "9";
    EXPECT_THAT(review(read(), "10, 12, 14", "cluster_flow").warnings, testing::IsEmpty());
    EXPECT_THAT(review(read(), "2, 12, 14", "cluster_flow").warnings,
                testing::ElementsAre("eth0 is read from another NUMA node by W#01"));
}

TEST_F(CardOnAServer, WhatItDoesNotTellIsNoFault) {
    files = {{"/sys/class/net/eth0/device/numa_node", "-1"}};
    const CardReview found = review(read(), "0, 2, 4", "cluster_qm");
    EXPECT_THAT(found.warnings, testing::IsEmpty());
    EXPECT_THAT(layout_as_json(layout, {found}, topology),
                testing::HasSubstr(R"("numa_node":null,"receive_queues":null,)"
                                   R"("symmetric_hash":null,"interrupts":[])"));
}

TEST_F(CardOnAServer, TheClusterTypeMustSuitIt) {
    Card card{.name = "a;b'", .queues = 2, .hash = {false, 4}};
    EXPECT_THAT(review(card, "0, 2, 4", "cluster_flow").commands, testing::IsEmpty());
    EXPECT_THAT(review(card, "0, 2, 4", "cluster_qm").commands,
                testing::ElementsAre(R"(ethtool -L 'a;b'\''' combined 3)",
                                     R"(ethtool -X 'a;b'\''' hkey 6d:5a:6d:5a)"));
    card = {.name = "a", .queues = 3, .interrupts = {{1, {6}}, {2, {9}}, {3, {10}}}};
    EXPECT_THAT(review(card, "0, 2, 4", "cluster_qm").warnings, testing::IsEmpty());
    EXPECT_THAT(review(card, "0, 2, 4", "cluster_cpu").warnings,
                testing::ElementsAre(testing::HasSubstr("feed 2 of 3 workers")));
}

TEST(ReceiveHash, IsSymmetricByItsKeyOrItsFunction) {
    EXPECT_EQ(ReceiveHash::judge(1, 0, "mZmZmZmZ").is_symmetric, true);
    EXPECT_EQ(ReceiveHash::judge(1, 0, "mZmZmZmA").is_symmetric, false);
    EXPECT_EQ(ReceiveHash::judge(1, 1, "mZmZmZmA").is_symmetric, true);
    EXPECT_EQ(ReceiveHash::judge(2, 0, "").is_symmetric, true);
    EXPECT_EQ(ReceiveHash::judge(4, 0, "mZmZmZmZ").is_symmetric, std::nullopt);
    EXPECT_EQ(ReceiveHash::judge(1, 0, std::string(40, '\0')).is_symmetric, std::nullopt);
}

}  // namespace
}  // namespace hornbill
