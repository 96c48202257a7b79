#include "worker/expectations.h"

#include <gtest/gtest.h>

namespace hornbill {
namespace {

// Two workers' views of one table. With one seat at the gate, neither waits.
struct ExpectationsRig {
    static Flow flow_to(std::uint16_t port, std::uint32_t client = 1) {
        const Layer layer{};
        Packet packet{layer};
        packet.ends = {Address::v4(client), Address::v4(99), 5000, port, ip_protocol::tcp};
        packet.headers.raise("ipv4");
        packet.headers.raise("tcp");
        return Flow{FlowKey::of(packet, FlowSettings{{}, false}).value(), packet, 0};
    }
    void hint(std::uint16_t port, std::uint32_t client = 1) {
        for (Expectations* each : {&own, &other}) each->note({{flow_to(21, client).ends, port}});
    }
    void advance(int seconds) {
        for (Expectations* each : {&own, &other}) each->advance({{}, Seconds{seconds}});
    }
    // Returns whether no limit was hit.
    bool announce(std::uint16_t port) {
        Conversation conversation{pool};
        own.add(flow_to(21), ProtocolId{}, conversation, {"", port, {pool, "note"}});
        shared.gate.move(0, {});
        return conversation.limits_hit.rows().empty();
    }
    bool finds(std::uint16_t port) {
        const auto found = other.take(flow_to(port));
        shared.gate.move(0, {});
        return found && found->note == "note";
    }
    bool waits(std::uint16_t port, std::uint32_t client = 1) const {
        return other.may_await(flow_to(port, client));
    }

    Pool pool;
    SharedState shared{1 << 20, 1};
    Expectations own{pool, shared, 0}, other{pool, shared, 0};
};

TEST(Expectations, OnlyAHintedFlowWaitsAndOnlyAHintedAnnouncementCounts) {
    ExpectationsRig rig;
    rig.hint(2000);
    EXPECT_TRUE(rig.waits(2000));
    EXPECT_FALSE(rig.waits(80));
    EXPECT_FALSE(rig.waits(2000, 2));
    EXPECT_FALSE(rig.announce(2001));
    EXPECT_TRUE(rig.announce(2000));
    EXPECT_TRUE(rig.finds(2000));
    EXPECT_FALSE(rig.finds(2000));
}

TEST(Expectations, AHintOutlastsWhatItCovers) {
    for (const int seconds : {600, 601}) {
        ExpectationsRig rig;
        rig.hint(2000);
        rig.advance(300);
        EXPECT_TRUE(rig.announce(2000));
        rig.advance(301);
        EXPECT_FALSE(rig.announce(2000));
        rig.advance(seconds);
        EXPECT_EQ(rig.waits(2000), seconds == 600);
        EXPECT_EQ(rig.finds(2000), seconds == 600);
    }
}

TEST(Expectations, AHintForAnyPortCostsOneTurnUnlessItIsVouchedFor) {
    ExpectationsRig rig;
    rig.hint(Protocol::any_port);
    EXPECT_FALSE(rig.announce(2000));
    EXPECT_TRUE(rig.waits(80));
    EXPECT_FALSE(rig.finds(80));
    EXPECT_FALSE(rig.waits(80));

    rig.hint(Protocol::any_port);
    rig.own.vouch_for(ExpectationsRig::flow_to(21));
    EXPECT_FALSE(rig.finds(80));
    EXPECT_TRUE(rig.announce(2000));
    EXPECT_TRUE(rig.finds(2000));
}

TEST(Expectations, AFloodOfHintsHidesNothing) {
    ExpectationsRig rig;
    for (std::uint32_t client = 100; client < 33'000; ++client) rig.hint(2000, client);
    rig.hint(2000);
    EXPECT_TRUE(rig.announce(2000));
    EXPECT_TRUE(rig.finds(2000));
    rig.advance(601);
    EXPECT_FALSE(rig.waits(80));
}

TEST(Expectations, WithoutOrderTheyNeedNoHint) {
    ExpectationsRig rig;
    rig.shared.gate.give_up_order();
    EXPECT_FALSE(rig.waits(2000));
    EXPECT_TRUE(rig.announce(2000));
    EXPECT_FALSE(rig.waits(80));
    EXPECT_TRUE(rig.finds(2000));
    EXPECT_FALSE(rig.waits(2000));
}

}  // namespace
}  // namespace hornbill
