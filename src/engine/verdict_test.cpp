// Actions and exception policies, with and without IPS mode.
#include <gmock/gmock.h>

#include "base/error.h"
#include "testing/engine_rig.h"

namespace hornbill {
namespace {

RigSettings with_verdicts(bool ips, const std::string& yaml = "",
                          const std::string& flows = "all") {
    return {
        fmt::format("simulate-ips: {}\n{}\noutputs.1.eve-log: {{enabled: yes, types: [flow, "
                    "{{alert: {{verdict: yes}}}}, "
                    "{{drop: {{alerts: yes, flows: {}}}}}]}}",
                    ips, yaml, flows)};
}

Traffic one_bad_segment() {
    return TcpConversation{}.client("bad").server("ok").client("fine").server("ok");
}

Traffic without_handshake() {
    return TcpConversation{}.client("bad").server("ok").without_first(3);
}

TEST(Verdicts, OfAStreamRuleDropTheRestOfTheFlow) {
    constexpr auto rule = R"(drop tcp any any -> any any (content:"bad";))";
    const Inspection all = inspect(rule, one_bad_segment(), with_verdicts(true));
    EXPECT_EQ(all.column("drop", "pcap_cnt"), "4 5 6 7");
    EXPECT_EQ(all.column("drop", "drop.reason"), "rules flow drop flow drop flow drop");
    EXPECT_EQ(all.column("drop", "alert.signature_id"), "1 - - -");
    EXPECT_EQ(all.column("alert", "alert.action"), "blocked");
    EXPECT_EQ(all.column("flow", "flow.action"), "drop");
    EXPECT_EQ(all.stats["ips.accepted"], 3);
    EXPECT_EQ(all.stats["ips.blocked"], 4);
    EXPECT_THAT(all.files.at("fast.log"), testing::HasSubstr("[Drop]"));
    EXPECT_EQ(inspect(rule, one_bad_segment(), with_verdicts(true, "", "start"))
                  .column("drop", "pcap_cnt"),
              "4 5");

    const Inspection passive = inspect(rule, one_bad_segment(), with_verdicts(false));
    EXPECT_EQ(passive.column("drop", "pcap_cnt"), "");
    EXPECT_EQ(passive.column("alert", "alert.action"), "allowed");
}

TEST(Verdicts, OfAPacketRuleDropThatPacketEvenWithoutAnAlert) {
    const Inspection result = inspect("drop tcp any any -> any any (dsize:3; noalert;)",
                                      one_bad_segment(), with_verdicts(true));
    EXPECT_EQ(result.alerts(), "");
    EXPECT_EQ(result.column("drop", "pcap_cnt"), "4");
    EXPECT_EQ(result.column("drop", "alert.signature_id"), "1");
    EXPECT_EQ(result.column("flow", "flow.action"), "-");
}

TEST(Verdicts, NameWhoIsRejected) {
    for (const auto& [action, target] :
         {std::pair{"reject", "to_client"}, {"rejectdst", "to_server"}, {"rejectboth", "both"}}) {
        const std::string rule = fmt::format("{} udp any any -> any any (dsize:1;)", action);
        const Inspection result = inspect(rule, Traffic{}.udp("a"), with_verdicts(true));
        EXPECT_EQ(
            result.column("alert", "verdict"),
            fmt::format(R"({{"action":"drop","reject-target":"{}","reject":["icmp-prohib"]}})",
                        target));
        EXPECT_EQ(result.stats["ips.rejected"], 1);
    }
}

TEST(Verdicts, DropASegmentThatDoesNotFitItsConnection) {
    const Traffic traffic =
        TcpConversation{}.client("a").edit_last([](build::Tcp& tcp) { tcp.sequence += 1U << 30U; });
    EXPECT_EQ(inspect("", traffic, with_verdicts(true)).column("drop", "drop.reason"),
              "stream error");
    EXPECT_EQ(inspect("", traffic, with_verdicts(true, "stream.drop-invalid: no"))
                  .column("drop", "drop.reason"),
              "");
}

TEST(ExceptionPolicies, DecideOnFlowsWithoutAHandshake) {
    struct Case {
        bool ips;
        std::string yaml, policy, alerts, drops;
    };
    for (const auto& [ips, yaml, policy, alerts, drops] : std::initializer_list<Case>{
             {false, "", "ignore", "1@1", ""},
             {false, "exception-policy: drop-flow", "ignore", "1@1", ""},
             {false, "exception-policy: pass-flow", "pass_flow", "", ""},
             {true, "", "drop_flow", "", "1 2"},
             {true, "exception-policy: ignore", "ignore", "1@1", ""},
             {true, "stream.midstream: yes", "ignore", "1@1", ""},
             {true, "exception-policy: ignore\nstream.midstream-policy: bypass", "bypass", "", ""},
         }) {
        const Inspection result = inspect("alert tcp any any -> any any (dsize:3;)",
                                          without_handshake(), with_verdicts(ips, yaml));
        EXPECT_EQ(result.column("flow", "flow.exception_policy"),
                  fmt::format(R"([{{"target":"stream_midstream","policy":"{}"}}])", policy))
            << yaml;
        EXPECT_EQ(result.alerts(), alerts) << yaml;
        EXPECT_EQ(result.column("drop", "pcap_cnt"), drops) << yaml;
    }
}

TEST(ExceptionPolicies, FailClosedWhenReassemblyIsOutOfMemory) {
    const Inspection result =
        inspect("", one_bad_segment(), with_verdicts(true, "stream.reassembly.memcap: 1"));
    EXPECT_EQ(result.values("drop", "drop.reason").at(0), "stream reassembly");
    EXPECT_EQ(result.stats.named("exception_policy.tcp.reassembly.drop_flow"), 1);
    EXPECT_EQ(result.stats["ips.drop_reason.exception_policy_flow_drop"], 3);
}

TEST(ExceptionPolicies, ThatCannotApplyAreRefused) {
    for (const auto* yaml :
         {"stream.midstream-policy: drop-flow", "stream.midstream-policy: pass-packet",
          "stream: {midstream: yes, midstream-policy: bypass}", "exception-policy: drop"})
        EXPECT_THROW(inspect("", without_handshake(), with_verdicts(false, yaml)), Error) << yaml;
}

}  // namespace
}  // namespace hornbill
