// Captures that pause, have wild dates, or mix two clocks.
#include "testing/tcp_cases.h"

namespace hornbill {
namespace {

using namespace tcp_cases;

// Some packets of another capture point, whose clock is so many seconds ahead.
Traffic from_other_clock(std::int64_t ahead) {
    Traffic traffic;
    traffic.wait(ahead);
    for (int count = 0; count < 3; ++count) traffic.udp("", {"10.9.9.9", "10.9.9.8"});
    return traffic;
}

Traffic amid_other_clock(const Traffic& traffic, std::int64_t ahead) {
    Traffic mixed;
    for (const Traffic::Frame& frame : traffic.frames) {
        mixed.frames.push_back(frame);
        if (mixed.frames.size() > 1) mixed.frames.back().delay -= Seconds{ahead};
        mixed.then(from_other_clock(ahead));
    }
    return mixed;
}

TEST(Flows, SurviveJumpsOfTheClock) {
    constexpr std::int64_t years = 100'000'000;
    expect_flows("flow.pkts_toserver",
                 {
                     {"OneWildDateAhead",
                      Traffic{}.udp("").wait(years).udp("", {}, 1).wait(-years).udp(""), "2 1"},
                     {"OneWildDateBehind",
                      Traffic{}.udp("").wait(-years).udp("", {}, 1).wait(years).udp(""), "2 1"},
                 });
    expect_flows(
        "flow.reason",
        {
            {"ExpiryGoesOnAfterAJumpBack",
             Traffic{}.udp("").wait(-years).udp("", {}, 1).udp("", {}, 1).wait(40).udp("", {}, 2),
             "timeout timeout shutdown"},
        });
}

TEST(Flows, OneThatStartsAfterAPauseIsNotTakenForOld) {
    expect_alerts(
        uri_rule,
        {{"AfterAPause",
          Traffic{}.udp("").wait(100).then(Tcp{}.client(get_needle).server().client()), "1@7"}});
}

TEST(TwoClocks, ExpireNothingOfEachOther) {
    constexpr auto rules =
        R"(alert udp any any -> any any (content:"set"; xbits:set,step,track ip_src,expire 30; noalert;)
alert udp any any -> any any (content:"test"; xbits:isset,step,track ip_src;)
alert udp any any -> any any (content:"try"; threshold:type both,track by_src,count 3,seconds 10;)
alert http any any -> any any (http.uri; content:"/needle";))";
    const Traffic traffic = Traffic{}.udp("set").udp("try").udp("try").udp("try").udp("test").then(
        Tcp{}.client("GET /nee").client("dle HTTP/1.1\r\n\r\n").close());
    for (const std::int64_t ahead : {-86400, -90, 90, 3600, 1'000'000'000})
        for (const std::size_t workers : {0U, 3U})
            EXPECT_EQ(inspect(rules, amid_other_clock(traffic, ahead), {.workers = workers})
                          .column("alert", "alert.signature_id"),
                      "3 2 4")
                << ahead;
}

TEST(TwoClocks, MayEachHaveOneDirectionOfAConnection) {
    Traffic traffic = Tcp{}.client(get_needle).server().client();
    for (const std::size_t index : {1U, 4U}) {  // the server's
        traffic.frames[index].delay += Seconds{90};
        traffic.frames[index + 1].delay -= Seconds{90};
    }
    expect_alerts(uri_rule, {{"ServersAhead", traffic, "1@6"}});
}

TEST(TwoClocks, KeepEachOthersFragments) {
    const auto halves = [](const build::Ip& ip) {
        return build::fragments(ip, build::udp(ip, {40000, 7, "........needle"}), 16);
    };
    const Traffic traffic = Traffic{}
                                .send(halves({})[0])
                                .wait(90)
                                .send(halves({.id = 2})[0])
                                .wait(-90)
                                .send(halves({})[1]);
    expect_alerts(R"(alert udp any any -> any any (content:"needle";))",
                  {{"Interleaved", traffic, "1@3"}});
}

}  // namespace
}  // namespace hornbill
