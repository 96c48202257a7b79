#include "worker/cap_account.h"

#include <gtest/gtest.h>

#include <deque>

#include "config/config.h"
#include "flow/flow_table.h"
#include "testing/support.h"
#include "worker/tracked_flow.h"

namespace hornbill {
namespace {

// Workers that have all come to the end of a batch.
struct SharingWorkers {
    SharingWorkers(std::uint64_t limit, std::size_t workers)
        : cap{"cap", "cap", limit, workers}, gate{workers} {
        for (std::size_t worker = 0; worker < workers; ++worker) {
            accounts.emplace_back(cap, gate, worker);
            gate.rest(worker, {UINT64_MAX});
        }
    }

    std::uint64_t look(std::size_t worker, std::uint64_t use, std::uint64_t serial) {
        gate.move(worker, {serial});
        const std::uint64_t over = accounts[worker].look(use, serial);
        gate.rest(worker, {UINT64_MAX});
        return over;
    }
    bool must_give(std::size_t worker, std::uint64_t use, std::uint64_t serial,
                   const Offer& offer) {
        gate.move(worker, {serial});
        const bool must = accounts[worker].must_give(use, serial, offer);
        gate.rest(worker, {UINT64_MAX});
        return must;
    }

    SharedCap cap;
    Gate gate;
    std::deque<CapAccount> accounts;
};

TEST(CapAccount, IsNeverFullWhileTheTotalHasRoomAndIsSoSoonAfter) {
    for (const std::size_t workers : {1U, 64U, 1024U}) {
        for (const std::uint64_t limit : {10U, 1U << 24U}) {
            Dice dice{5};
            SharingWorkers all{limit, workers};
            std::vector<std::uint64_t> uses(workers);
            std::uint64_t total = 0, serial = 1;
            const auto change = [&](std::size_t worker, std::uint64_t use) {
                total += use - std::exchange(uses[worker], use);
                return all.accounts[worker].covers(use) ? 0 : all.look(worker, use, ++serial);
            };
            for (int round = 0; round < 5000; ++round) {
                const std::size_t worker = dice.below(workers);
                const std::uint64_t most = uses[worker] + (limit - total);
                ASSERT_EQ(change(worker, dice.one_in(3) ? most : dice.below(most + 1)), 0);
            }
            for (std::size_t worker = 0; change(worker, uses[worker] + 1 + (limit / 100000)) == 0;
                 worker = (worker + 1) % workers)
                ASSERT_LE(total, limit + (limit / 16));
            EXPECT_GT(total, limit);
        }
    }
}

TEST(CapAccount, IsQuietForSmallChanges) {
    SharingWorkers all{1U << 30U, 64};
    all.look(0, 5U << 20U, 1);
    EXPECT_TRUE(all.accounts[0].covers((5U << 20U) + 100'000));
    EXPECT_TRUE(all.accounts[0].covers((5U << 20U) - 100'000));
}

TEST(CapAccount, DoesNotCountWhatAWorkerAheadHoldsLater) {
    SharingWorkers all{50, 2};
    EXPECT_EQ(all.look(0, 40, 50), 0);
    EXPECT_EQ(all.look(1, 40, 10), 0);
    EXPECT_EQ(all.look(1, 45, 60), 35);
}

TEST(CapAccount, LeavesTheOverdraftToWhoeverHoldsTheLeastWorthKeeping) {
    constexpr Offer cheap{.rank = 0, .weight = 1, .bytes = 30}, dear{.rank = 1, .bytes = 10};
    SharingWorkers all{100, 2};
    all.accounts[0].rest(100, 1, cheap);
    EXPECT_FALSE(all.must_give(1, 30, 2, dear));
    EXPECT_TRUE(all.must_give(1, 31, 3, dear));
    EXPECT_TRUE(all.must_give(0, 100, 4, cheap));
    EXPECT_FALSE(all.must_give(0, 69, 5, cheap));
}

TEST(CapAccount, AdmitsAnItemUnlessWhatIsKeptFillsTheCap) {
    SharingWorkers all{100, 2};
    CapAccount newcomers{all.cap, all.gate, 1, 10};
    for (const std::uint64_t kept : {100U, 90U, 91U, 0U}) {
        all.accounts[0].rest(500, 1, {.bytes = 10, .kept = kept});
        all.gate.move(1, {2});
        EXPECT_EQ(newcomers.admits(0, 2, {}), kept <= 90) << kept;
    }
}

TEST(CapAccount, FollowsALimitThatIsSetWhileItRuns) {
    SharingWorkers all{100, 1};
    all.accounts[0].rest(80, 1, {});
    all.cap.set_limit(50);
    EXPECT_FALSE(all.accounts[0].covers(80));
    EXPECT_EQ(all.look(0, 80, 2), 30);
    all.accounts[0].rest(20, 3, {});
    EXPECT_EQ(all.cap.use(), 20);
    EXPECT_EQ(all.cap.peak(), 80);
}

TEST(MemoryBudget, FitsTheMachineWhereNoCapIsSet) {
    const Config config{"stream.reassembly.memcap: 5gb"};
    const Settings settings{config.root(), {}, {}};
    MemoryBudget server{settings, 64, std::uint64_t{7800} << 20U};
    EXPECT_GT(server.flows.limit(), 2'000'000 * FlowSettings::bytes_per_flow);
    EXPECT_GT(server.sessions.limit(), 2'000'000 * StreamSettings::bytes_per_session);
    EXPECT_EQ(server.find("stream-reassembly")->limit(), std::uint64_t{5} << 30U);
    EXPECT_EQ(server.find("flow.memcap"), &server.flows);
    EXPECT_EQ(server.find("flows"), nullptr);

    const MemoryBudget container{settings, 2, 256U << 20U};
    EXPECT_LT(container.flows.limit() + container.sessions.limit() + container.parsers.limit(),
              64U << 20U);
}

TEST(MemoryBudget, RestsOnAFlowThatTakes384Bytes) {
    const FlowSettings settings{Config{""}.root(), false};
    const Layer layer{};
    Packet packet{layer};
    packet.headers.raise("tcp");
    packet.ends.protocol = ip_protocol::tcp;
    packet.ends.source = packet.ends.destination = Address::v4(1);
    Pool pool;
    FlowTable<TrackedFlow> table{settings, pool};
    table.insert(FlowKey::of(packet, settings).value(), packet, std::uint64_t{1}, pool);
    EXPECT_EQ(pool.bytes_in_use(), 384);
}

}  // namespace
}  // namespace hornbill
