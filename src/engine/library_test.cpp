#include <gmock/gmock.h>
#include <hornbill.h>

#include <stdexcept>
#include <thread>

#include "testing/support.h"
#include "testing/traffic.h"

namespace hornbill {
namespace {

class Library : public testing::Test {
protected:
    Inspector inspector_of(const std::string& rules, std::vector<std::string> settings = {}) {
        return Inspector{{.rule_files = directory.write("test.rules", rules),
                          .settings = std::move(settings),
                          .on_warning = [this](std::string_view text) { warnings += text; }}};
    }
    // All its packets are in one buffer, one after the other.
    std::optional<Inspector::Packet> next_packet() {
        if (packets_given == traffic.frames.size()) return std::nullopt;
        buffer = traffic.frames[packets_given++].bytes;
        return Inspector::Packet{buffer, std::chrono::sys_days{std::chrono::year{2024} / 1 / 1}};
    }
    Inspector::Counters run(Inspector& inspector,
                            const std::function<void(const Inspector::Alert&)>& on_alert) {
        packets_given = 0;
        return inspector.run([this] { return next_packet(); }, on_alert);
    }

    const std::string needle_rule =
        R"(alert tcp any any -> any any (msg:"a \"needle\""; content:"needle"; priority:2; sid:7; rev:3;))";
    const Traffic traffic = TcpConversation{}.client("nee").client("dle").server("thanks").close();
    const ScratchDirectory directory;
    std::string warnings, buffer;
    std::size_t packets_given = 0;
};

TEST_F(Library, GivesAlertsAtOnceAndOnTheCallersThreadInEveryRun) {
    Inspector inspector = inspector_of(needle_rule);
    std::vector<std::string> alerts;
    const auto note = [&, caller = std::this_thread::get_id()](const Inspector::Alert& alert) {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        EXPECT_THAT(alert.json, testing::HasSubstr(fmt::format("\"pcap_cnt\":{},", packets_given)));
        alerts.push_back(fmt::format("{}:{}:{} {} {}", alert.gid, alert.sid, alert.rev,
                                     alert.severity, alert.signature));
    };
    for (int round = 0; round < 2; ++round)
        EXPECT_EQ(run(inspector, note).at("decoder.pkts"), traffic.frames.size());
    EXPECT_EQ(alerts, std::vector<std::string>(2, "1:7:3 2 a \"needle\""));
    EXPECT_EQ(warnings, "");
}

TEST_F(Library, WhatTheCallerThrowsComesOut) {
    Inspector inspector = inspector_of(needle_rule);
    EXPECT_THROW(run(inspector, [](const Inspector::Alert&) { throw std::out_of_range{"mine"}; }),
                 std::out_of_range);
    EXPECT_THROW(
        inspector.run([]() -> std::optional<Inspector::Packet> { throw std::out_of_range{"mine"}; },
                      [](const Inspector::Alert&) {}),
        std::out_of_range);
}

TEST_F(Library, ChecksItsSettings) {
    EXPECT_THROW(inspector_of(needle_rule, {"defrag.memcap=lots"}), std::runtime_error);
    inspector_of(needle_rule, {"run-as.user=someone", "stream.midsteam=yes"});
    EXPECT_THAT(warnings, testing::AllOf(testing::HasSubstr("midsteam"),
                                         testing::Not(testing::HasSubstr("run-as"))));
}

}  // namespace
}  // namespace hornbill
