// A packet's work must grow neither with the rules that cannot match it, nor with the transactions
// that it leaves alone.
#include <gtest/gtest.h>

#include <functional>

#include "testing/ber_builder.h"
#include "testing/engine_rig.h"
#include "testing/http2_builder.h"
#include "testing/industrial_builder.h"
#include "testing/smb_builder.h"
#include "testing/support.h"

namespace hornbill {
namespace {

// Each rule has its own address {0}, port {1}, word {2} and number {3}. Only the first one's are in
// the traffic.
std::string many_rules(std::string_view form) {
    std::string rules;
    for (int i = 0; i < 200; ++i)
        rules += "alert " +
                 fmt::format(fmt::runtime(form), fmt::format("192.0.2.{}", i + 1), 80 + i,
                             fmt::format("w{:02x}", i), 1000 + i) +
                 '\n';
    return rules;
}

TEST(Growth, RulesAreFoundByWhatTellsThemApart) {
    const Traffic traffic = TcpConversation{}
                                .client("GET /common/words/w00.html HTTP/1.1\r\nHost: a\r\n\r\n")
                                .server("HTTP/1.1 204 No Content\r\n\r\n")
                                .close();
    for (const std::string_view home : {"10.0.0.0/8", "10.0.0.0/24", "10.0.0.1", "any"}) {
        for (const std::string_view form : {
                 "ip $HOME_NET any -> {0} any ()",
                 "ip {0} any -> $HOME_NET any ()",
                 "ip $HOME_NET any <> {0} any ()",
                 "tcp $HOME_NET any -> !10.9.9.9 {1} (flags:S;)",
                 "tcp $HOME_NET 40000 -> {0} 80 (flags:S;)",
                 "tcp $HOME_NET any -> 192.0.2.1 80 (flags:S; seq:{3};)",
                 "tcp $HOME_NET any -> [{0},172.16.0.0/12] any (flags:S;)",
                 R"(tcp $HOME_NET any -> {0} any (content:"/common/words";))",
                 R"(tcp-pkt $HOME_NET any -> any {1} (content:"/common/words";))",
                 R"(tcp $HOME_NET any -> any 80 (content:"/common/words"; content:"{2}.h";))",
                 R"(tcp $HOME_NET any -> any 80 (content:"{2}";))",
                 R"(http $HOME_NET any -> {0} any (http.uri; content:"/common/words";))",
                 R"(http any any -> any any (http.uri; content:"/common/words"; content:"{2}";))",
                 R"(http $HOME_NET any -> {0} any (http.uri; bsize:>3;))",
                 R"(http $HOME_NET any -> {0} any (frame:http1.request; content:"GET";))",
                 R"(http any any -> any any (frame:http1.request; content:"{2}.html";))",
             }) {
            const Inspection result =
                inspect(many_rules(form), traffic,
                        {.yaml = fmt::format(
                             "vars.address-groups: {{HOME_NET: {}, EXTERNAL_NET: any}}", home),
                         .counts_tries = true});
            EXPECT_EQ(result.stats["detect.rules_loaded"], 200) << form << result.messages;
            const std::string alerts = result.column("alert", "alert.signature_id");
            EXPECT_TRUE(alerts == "1" || alerts == "1 1")
                << form << " with " << home << ": " << alerts;
            EXPECT_LE(result.tries, 20) << form << " with " << home;
        }
    }
}

TEST(Growth, TheIndexAndCrowdsNeverChangeTheAlerts) {
    Dice dice{1};
    const auto host = [&] { return fmt::format("10.0.0.{}", dice.below(6)); };
    const auto port = [&] { return static_cast<std::uint16_t>(dice.between(1, 6)); };
    const auto set = [&](auto item, std::string_view range) {
        const auto one = item(), other = item();
        return fmt::format(
            fmt::runtime(dice.pick({"any", "any", "{0}", "!{0}", "[{0},{1}]", range})), one, other);
    };
    const auto word = [&] { return dice.pick({"aaaa", "aaaa", "bbbb", "bbbb", "cccc", "dd"}); };
    Traffic traffic;
    for (int count = 0; count < 100; ++count) {
        std::string payload;
        for (std::size_t words = dice.below(4); words > 0; --words) payload += word();
        traffic.send(build::udp({host(), host()}, {port(), port(), payload}));
    }
    std::string rules;
    for (int count = 0; count < 800; ++count) {
        const std::array ends{set(host, "10.0.0.0-{0}"), set(port, "{0}:"), set(host, "$HOME_NET"),
                              set(port, ":{0}")};
        std::string options = dice.one_in(2) ? fmt::format("dsize:>{};", dice.below(8)) : "ttl:64;";
        for (std::size_t words = dice.below(4); words > 0; --words)
            options += fmt::format(R"(content:"{}";)", word());
        rules += fmt::format("alert udp {} {} -> {} {} ({})\n", ends[0], ends[1], ends[2], ends[3],
                             options);
    }
    const RigSettings rig{.yaml = "packet-alert-max: 999\noutputs.1.eve-log.enabled: no"};
    RigSettings slow = rig;
    slow.prefilter = false;
    const Inspection expected = inspect(rules, traffic, slow);
    EXPECT_GT(expected.stats["detect.alert"], 1000);
    EXPECT_TRUE(inspect(rules, traffic, rig).files.at("fast.log") == expected.files.at("fast.log"));
}

// It is asked on each visit to a transaction that is not complete.
struct VisitCounter final : Recorder {
    static inline std::size_t visits = 0;

    bool due(const Transaction& /*transaction*/) const override {
        ++visits;
        return false;
    }
    void write(const Transaction& transaction, RecordSink& sink) const override {
        sink.begin(Direction::to_server).number("id", transaction.id);
        sink.end();
    }
};

struct Multiplexed {
    using Message = std::function<std::string(unsigned)>;

    std::string_view protocol;
    std::uint16_t port;
    std::string opening;
    Message request, response;
    bool in_order = false;
};

std::vector<Multiplexed> multiplexed_protocols() {
    using wire::bytes, wire::counted, wire::number;
    static constexpr smb::Command2 smb_lock{10};
    const auto ldap = [](unsigned id, unsigned tag, const std::string& fields) {
        return ber::sequence_of(ber::number(static_cast<int>(id)) + ber::element(tag, fields));
    };
    return {
        {"http", 80, "", [](unsigned) { return "GET / HTTP/1.1\r\nHost: a\r\n\r\n"; },
         [](unsigned) { return "HTTP/1.1 204 No Content\r\n\r\n"; }, true},
        {"http2", 80, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
         [](unsigned id) { return http2::made::headers("\x82\x86\x84", 1, (2 * id) - 1); },
         [](unsigned id) { return http2::made::headers("\x88", 1, (2 * id) - 1); }},
        {"smb", 445, "",
         [](unsigned id) { return smb::wire::two::ask(smb_lock, id, wire::zeros(46)); },
         [](unsigned id) { return smb::wire::two::reply(smb_lock, id, wire::zeros(2)); }},
        {"dcerpc", 135, "", [](unsigned id) { return dcerpc::wire::request(id, 1, "stub"); },
         [](unsigned id) { return dcerpc::wire::response(id, "stub"); }},
        {"mqtt", 1883, bytes({0x10}) + counted(counted("MQTT", 2) + bytes({4, 2, 0, 9, 0, 0}), 1),
         [](unsigned id) { return bytes({0x32}) + counted(counted("t", 2) + number(id, 2), 1); },
         [](unsigned id) { return bytes({0x40, 2}) + number(id, 2); }},
        {"ldap", 389, "", [=](unsigned id) { return ldap(id, 0x4a, "cn=ann"); },
         [=](unsigned id) {
             return ldap(id, 0x6b, ber::number(0, 10) + ber::octets("") + ber::octets(""));
         }},
        {"modbus", 502, "",
         [](unsigned id) { return industrial::modbus_message("06 0063 0007", id); },
         [](unsigned id) { return industrial::modbus_message("06 0063 0007", id); }},
        {"enip", 44818, "", [](unsigned) { return industrial::enip_message(0x63); },
         [](unsigned) { return industrial::enip_identity(); }, true},
    };
}

TEST(Growth, APacketVisitsOnlyTheTransactionsThatItChanges) {
    constexpr unsigned open = 200;
    for (const Multiplexed& each : multiplexed_protocols()) {
        const std::string_view name = each.protocol;
        SCOPED_TRACE(name);
        TcpConversation tcp{{}, {.destination_port = each.port}};
        for (unsigned id = 1; id <= open; ++id)
            tcp.client((id == 1 ? each.opening : "") + each.request(id)).server();
        for (unsigned id = 1; id <= open; ++id)
            tcp.server(each.response(each.in_order ? id : (id * 7 % open) + 1)).client();
        tcp.close();

        std::vector<const Protocol*> protocols(all_protocols().begin(), all_protocols().end());
        const Protocol*& usual = *std::ranges::find(protocols, name, &Protocol::name);
        Protocol counted = *usual;
        counted.make_recorder = [](const Setting&) -> std::unique_ptr<Recorder> {
            return std::make_unique<VisitCounter>();
        };
        usual = &counted;
        const auto run = [&](bool takes_shortcuts) {
            VisitCounter::visits = 0;
            return inspect("alert ip any any -> any 9 ()", tcp,
                           {.yaml = fmt::format("app-layer.protocols.{0}.enabled: yes\n"
                                                "outputs.1.eve-log.types: [{0}]",
                                                name),
                            .prefilter = takes_shortcuts,
                            .protocols = protocols});
        };
        const Inspection slow = run(false);
        EXPECT_GT(VisitCounter::visits, open * open / 2);
        const Inspection quick = run(true);
        EXPECT_LT(VisitCounter::visits, 6 * open);
        EXPECT_EQ(quick.files.at("eve.json"), slow.files.at("eve.json"));
        // Each response has found its request. MQTT's opening is one more.
        EXPECT_EQ(std::ranges::count(quick.files.at("eve.json"), '\n'),
                  open + (name == "mqtt" ? 1 : 0));
    }
}

}  // namespace
}  // namespace hornbill
