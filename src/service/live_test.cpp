// What a sensor settles before it opens a socket, and what it answers on its control socket.
#include <gmock/gmock.h>

#include "config/config.h"
#include "service/control_protocol.h"
#include "testing/support.h"
#include "threads/layout.h"

namespace hornbill {
namespace {

using testing::HasSubstr;

LiveSettings live_settings(const std::string& yaml, const LiveRequest& request) {
    return {Config{yaml}.root(), request};
}

TEST(LiveSettings, AnInterfaceFallsBackOnTheDefaultItem) {
    const LiveSettings settings = live_settings(R"(
af-packet:
  - {interface: a, bpf-filter: tcp, block-size: 32768, threads: auto}
  - {interface: default, bpf-filter: udp, ring-size: 4096, threads: 3, checksum-checks: no}
  - {interface: b}
)",
                                                {&af_packet_capture});
    ASSERT_EQ(settings.interfaces.size(), 2U);
    EXPECT_EQ(settings.interfaces[0].filter, "tcp");
    EXPECT_EQ(settings.interfaces[1].filter, "udp");
    EXPECT_GT(settings.interfaces[0].block_size, 65536U);
    EXPECT_EQ(settings.interfaces[0].buffer_size_among(64), 8U << 20U);
    const InterfaceSettings usual = live_settings("", {&af_packet_capture, {"a"}}).interfaces[0];
    EXPECT_EQ(usual.buffer_size_among(2), 32U << 20U);
    EXPECT_EQ(usual.buffer_size_among(64), 4U << 20U);
    EXPECT_EQ(settings.interfaces[1].threads, 3U);
    EXPECT_EQ(settings.checksums, Toggle::off);
    EXPECT_FALSE(settings.is_inline());
}

TEST(LiveSettings, FaultsAreNamed) {
    struct Row {
        std::string yaml;
        LiveRequest request;
        std::string complaint;
    };
    for (const Row& row : std::vector<Row>{
             {"", {&pcap_capture}, "the section pcap lists no interface"},
             {"", {&pcap_capture, {"a", "a"}}, "a is named twice"},
             {"", {&nfqueue_capture, {"0"}, "tcp"}, "no BPF filter"},
             {"nfq: {mode: repeat}", {&nfqueue_capture, {"0"}}, "nfq.mode: without repeat-mark"},
             {"af-packet: [{interface: a, cluster-type: cluster_ebpf}]",
              {&af_packet_capture},
              "cluster-type"},
             {"af-packet: [{interface: a, copy-mode: ips}]",
              {&af_packet_capture},
              "needs a copy-iface"},
             {"af-packet: [{interface: a, copy-mode: ips, copy-iface: b}]",
              {&af_packet_capture},
              "b, which is not read"},
         })
        EXPECT_THAT(error_of([&] { live_settings(row.yaml, row.request); }),
                    HasSubstr(row.complaint));
}

TEST(LiveLayout, FollowsTheWayOfCapturing) {
    const Topology topology{.cpus = {{.number = 0, .usable = true}, {.number = 1, .usable = true}}};
    const auto threads = [&](const std::string& yaml, const LiveRequest& request) {
        Threading threading{Config{yaml}.root()};
        threading.go_live(live_settings(yaml, request));
        std::string names;
        for (const ThreadPlan& thread : plan_layout(topology, threading).threads)
            if (thread.role != Role::management) names += thread.name + ' ';
        return names;
    };
    EXPECT_EQ(threads("", {&af_packet_capture, {"a"}}), "W#01 W#02 OUT#01 ");
    EXPECT_EQ(threads("af-packet: [{interface: a, threads: 1}]", {&af_packet_capture}),
              "W#01 OUT#01 ");
    EXPECT_EQ(threads("", {&pcap_capture, {"a"}}), "RX#01 W#01 W#02 TX#01 OUT#01 ");
    EXPECT_EQ(threads("runmode: workers", {&nfqueue_capture, {"0", "1", "2"}}),
              "W#01 W#02 W#03 OUT#01 ");
    EXPECT_EQ(threads("", {&nfqueue_capture, {"0"}}), "W#01 OUT#01 ");
    EXPECT_EQ(threads("", {&nfqueue_capture, {"0", "1"}}), "RX#01 W#01 W#02 TX#01 OUT#01 ");
    EXPECT_EQ(threads("runmode: single", {&nfqueue_capture, {"0", "1"}}), "W#01 OUT#01 ");
}

ControlCommands echo_command() {
    return {{"echo", [](const CommandArguments& arguments, JsonWriter& json) {
                 json.text(arguments.text("words"));
             }}};
}

TEST(ControlSession, AnswersWhereverTheBytesAreCut) {
    const ControlCommands commands = echo_command();
    const std::string requests = R"({"version": "0.2"}
{"command": "echo", "arguments": {"words": "a\"\u00e9é", "loud": true, "times": 1.5e3}}
{"command": "echo"}{"command": "other"} )";
    const std::string replies = R"({"return":"OK"}
{"message":"a\"éé","return":"OK"}
{"message":"words must be given, as a string","return":"NOK"}
{"message":"Unknown command","return":"NOK"}
)";
    for (std::size_t cut_at = 0; cut_at <= requests.size(); ++cut_at) {
        ControlSession session{commands};
        const std::string early = session.answer(first(requests, cut_at));
        EXPECT_EQ(early + session.answer(after(requests, cut_at)), replies) << cut_at;
        EXPECT_FALSE(session.is_over());
    }
}

TEST(ControlSession, EndsAtWhatIsNoRequest) {
    const ControlCommands commands = echo_command();
    for (const std::string& bytes :
         {std::string{"hello\n"}, std::string{R"({"version":"9"})"},
          std::string{R"({"command":"echo"})"}, std::string{R"({"version":"0.1"}{]} )"},
          R"({"version":")" + std::string(100000, 'x')}) {
        ControlSession session{commands};
        EXPECT_THAT(session.answer(bytes), HasSubstr(R"("return":"NOK")"));
        EXPECT_TRUE(session.is_over());
    }
}

}  // namespace
}  // namespace hornbill
