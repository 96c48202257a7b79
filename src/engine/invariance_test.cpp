// What must not show in the output: the cuts between segments, the prefilter, and the workers.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "testing/dns_builder.h"
#include "testing/engine_rig.h"
#include "testing/support.h"
#include "testing/tls_builder.h"

namespace hornbill {
namespace {

// The ends take turns, the client first.
struct Script {
    std::uint16_t port;
    std::vector<std::string> turns;
    std::string rules;  // each of which alerts
};

Script http_script() {
    return {
        80,
        {"POST /a%41?b HTTP/1.1\r\nHost: a.test\r\nCookie: c=d\r\nContent-Length: "
         "8\r\n\r\nquestion",
         "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nans\r\n3\r\nwer\r\n0\r\n\r\n",
         "GET /1 HTTP/1.1\r\nHost: a.test\r\n\r\nGET /2 HTTP/1.1\r\nUser-Agent: last\r\n\r\n",
         "HTTP/1.1 404 No\r\nContent-Length: 2\r\n\r\nnoHTTP/1.0 200 OK\r\n\r\nto the end"},
        R"(alert http any any -> any any (http.uri; content:"/aA"; http.cookie; content:"c=d";)
alert http any any -> any any (http.host; content:"a.test"; bsize:6;)
alert http any any -> any any (http.request_body; content:"question";)
alert http any any -> any any (http.header_names; content:!"Host";  flow:to_server;)
alert http any any -> any any (http.stat_code; content:"200"; file.data; content:"answer";)
alert http any any -> any any (file.data; content:"the end"; endswith;)
alert http any any => any any (http.uri; content:"/1"; http.stat_code; content:"404";))"};
}

Script dns_script() {
    const auto query = [](const char* name) {
        return dns::MessageBuilder{0x0100}.ask(dns::wire_name(name)).framed();
    };
    const auto reply = [](const char* name) {
        return dns::MessageBuilder{0x8180}
            .ask(dns::wire_name(name))
            .answer(dns::Type::a, "\1\2\3\4")
            .framed();
    };
    return {53,
            {query("a.test") + query("b.test"), reply("a.test") + reply("b.test"),
             query("c.example"), reply("c.example")},
            R"(alert dns any any -> any any (dns.query; content:".test"; endswith;)
alert dns any any -> any any (dns.answers.rrname; content:"c.example";))"};
}

Script tls_script() {
    using namespace tls;
    const std::string flight =
        server_hello() + certificates({TestCertificate{}.encoded()}) + message(14, "");
    const std::string finish = record(20, "\1") + record(22, std::string(40, 'f'));
    return {443,
            {record(22, client_hello(sni("a.test"))),
             record(22, flight.substr(0, 99)) + record(22, flight.substr(99)),
             record(22, message(16, "key")) + finish, finish, record(23, "secret"),
             record(23, "secret")},
            R"(alert tls any any -> any any (tls.sni; content:"a.test";)
alert tls any any -> any any (ja3.string; content:"771,";)
alert tls any any -> any any (tls.cert_subject; content:"CN=a.test";))"};
}

// Segments are at most `longest` bytes. Some change places, are sent twice, or are acknowledged.
Traffic cut_at_random(const Script& script, Dice& dice, std::size_t longest) {
    TcpConversation tcp{{}, {.destination_port = script.port}};
    Direction direction = Direction::to_server;
    for (Bytes rest : script.turns) {
        for (bool follows_data = false; !rest.empty();) {
            const std::string part{first(rest, dice.between(1, longest))};
            rest.remove_prefix(part.size());
            tcp.send(direction, part);
            if (follows_data && dice.one_in(5)) tcp.swap_last_two();
            if (direction == Direction::to_server && dice.one_in(9))
                tcp.rewind(static_cast<std::uint32_t>(part.size())).client(part);
            follows_data = dice.one_in(2);
            if (!follows_data) tcp.send(opposite(direction), "");
        }
        direction = opposite(direction);
    }
    return tcp.close();
}

Traffic uncut(const Script& script) {
    TcpConversation tcp{{}, {.destination_port = script.port}};
    for (std::size_t turn = 0; turn < script.turns.size(); ++turn)
        tcp.send(both_directions.at(turn % 2), script.turns[turn]);
    return tcp.close();
}

std::vector<std::string> gist_of(const Inspection& result) {
    std::vector<std::string> gist = result.values("alert", "alert.signature_id");
    const std::vector<std::string> transactions = result.values("alert", "tx_id");
    for (std::size_t i = 0; i < gist.size(); ++i) gist[i] += " in " + transactions[i];
    for (const char* type : {"http", "fileinfo", "dns", "tls", "anomaly"})
        std::ranges::move(result.values(type, type), std::back_inserter(gist));
    std::ranges::sort(gist);
    return gist;
}

TEST(Invariance, RecordsAndAlertsDoNotDependOnSegments) {
    for (const Script& script : {http_script(), dns_script(), tls_script()}) {
        const Inspection whole = inspect(script.rules, uncut(script));
        const std::vector<std::string> sids = whole.values("alert", "alert.signature_id");
        ASSERT_EQ(std::ssize(std::set(sids.begin(), sids.end())),
                  std::ranges::count(script.rules, '\n') + 1)
            << whole.messages << whole.alerts();
        for (unsigned seed = 0; seed < 48; ++seed) {
            Dice dice{seed};
            const Traffic traffic = cut_at_random(script, dice, 1 + (seed * seed / 12));
            ASSERT_EQ(gist_of(inspect(script.rules, traffic,
                                      {seed % 4 == 3 ? "stream.inline: yes" : ""})),
                      gist_of(whole))
                << "port " << script.port << ", seed " << seed;
        }
    }
}

// Rules and traffic are made of the same few words, so that hits and near misses abound.
class Wordsmith {
public:
    explicit Wordsmith(unsigned seed) : dice{seed} {
        for (const std::size_t size : {1U, 2U, 3U, 4U, 4U, 5U, 7U, 10U, 11U, 17U, 60U})
            words_.push_back(dice.text("abcABC[{", size, size));
    }

    std::string text() {
        std::string all = word();
        for (std::size_t more = dice.below(dice.one_in(4) ? 20 : 4); more > 0; --more)
            all += dice.one_in(3) ? dice.text("abc.", 1, 3) : word();
        if (dice.one_in(3)) all[dice.below(all.size())] ^= ' ';
        std::ranges::replace(all, '.' ^ ' ', '.');
        return all;
    }

    std::string rule() {
        const std::string protocol =
            dice.pick({"udp", "ip", "tcp", "tcp-pkt", "http", "http", "dns"});
        std::string options = dice.pick({"", "", "flow:established;", "flow:to_server;"});
        if (protocol == "dns") options += in_buffer("dns.query;");
        if (protocol == "http")
            for (std::size_t count = dice.between(1, 2); count > 0; --count)
                options += in_buffer(
                    dice.pick({"http.uri.raw;", "http.user_agent;", "http.request_header;",
                               "http.request_body;", "file.data;", "http.cookie; dotprefix;"}));
        if (protocol != "dns" && protocol != "http") options += contents() + size_test("dsize");
        return fmt::format("alert {} any any -> any any ({})\n", protocol, options);
    }

    Dice dice;

private:
    const std::string& word() { return words_[dice.below(words_.size())]; }
    std::string in_buffer(const std::string& buffer) {
        return buffer + contents() + size_test("bsize");
    }
    std::string size_test(std::string_view keyword) {
        if (!dice.one_in(4)) return "";
        const std::string sign = dice.pick({"<", ">", "", "<="});
        return fmt::format("{}:{}{};", keyword, sign, dice.between(2, 30));
    }
    std::string contents() {
        std::string options;
        for (std::size_t count = dice.between(1, 3); count > 0; --count) {
            const std::string& pattern = word();
            options += fmt::format(R"(content:{}"{}";)", dice.one_in(8) ? "!" : "", pattern);
            const std::size_t skip = dice.below(6);
            const std::size_t length = pattern.size() + dice.below(dice.one_in(4) ? 120 : 6);
            options += fmt::format(
                fmt::runtime(
                    dice.pick({"", "", "", "startswith;", "endswith;", "offset:{0};", "depth:{1};",
                               "offset:{0};depth:{1};", "distance:{0};", "within:{1};",
                               "distance:{0};within:{1};", "distance:-{0};within:{1};"})),
                skip, length);
            if (dice.one_in(2)) options += "nocase;";
            if (dice.one_in(6))
                options += dice.pick({"fast_pattern;", R"(pcre:"/[ab]+/R";)",
                                      "isdataat:2,relative;", "byte_jump:0,3,relative;"});
        }
        return options;
    }

    std::vector<std::string> words_;
};

Traffic wordy_traffic(Wordsmith& smith) {
    Traffic traffic;
    for (std::uint16_t port = 1000; port < 1020; ++port) {
        const std::array<std::string, 8> texts{smith.text(), smith.text(), smith.text(),
                                               smith.text(), smith.text(), smith.text(),
                                               smith.text(), smith.text()};
        traffic.udp(texts[0], {}, port).udp(texts[1]).udp_reply(texts[2]);
        traffic.send(build::udp(
            {}, {port, 53,
                 dns::MessageBuilder{0}.ask(dns::wire_name(first(texts[3], 63))).datagram()}));
        traffic.then(TcpConversation{{}, {port, 9}}
                         .client(texts[0])
                         .client(texts[1])
                         .server(texts[2])
                         .close());
        traffic.then(
            TcpConversation{{}, {port, 80}}
                .client(fmt::format("POST {} HTTP/1.1\r\nUser-Agent: {}\r\n", texts[4], texts[5]))
                .server()
                .client(fmt::format("Cookie: {}\r\nContent-Length: {}\r\n\r\n", texts[6],
                                    texts[7].size()))
                .server()
                .client(texts[7])
                .server("HTTP/1.0 200 OK\r\n\r\n" + texts[0])
                .close());
    }
    return traffic;
}

// Logs are too long for a failure to print whole.
std::string first_difference(Bytes one, Bytes other) {
    if (one == other) return "";
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    const std::size_t start = first(one, same).rfind('\n') + 1;
    return fmt::format("{}\nagainst\n{}", cut(after(one, start), '\n').before,
                       cut(after(other, start), '\n').before);
}

TEST(Invariance, ThePrefilterNeverChangesTheAlerts) {
    const std::string yaml = "packet-alert-max: 999\noutputs.1.eve-log.enabled: no";
    for (unsigned seed = 0; seed < 12; ++seed) {
        Wordsmith smith{seed};
        std::string rules;
        for (int count = 0; count < 300; ++count) rules += smith.rule();
        const Traffic traffic = wordy_traffic(smith);
        const Inspection slow = inspect(rules, traffic, {.yaml = yaml, .prefilter = false});
        ASSERT_GT(slow.stats["detect.rules_loaded"], 200) << slow.messages;
        ASSERT_GT(slow.stats["detect.alert"], 500);
        for (const Vectors vectors : {Vectors::none, Vectors::avx2, Vectors::avx512}) {
            if (vectors > best_vectors()) break;
            const Inspection quick = inspect(rules, traffic, {.yaml = yaml, .vectors = vectors});
            ASSERT_EQ(first_difference(quick.files.at("fast.log"), slow.files.at("fast.log")), "")
                << "seed " << seed << ", vectors " << static_cast<int>(vectors);
        }
    }
}

// Few hosts in many pairs, so that every worker has a say in the state of each.
Traffic crowd(Dice& dice) {
    Traffic traffic;
    for (int count = 0; count < 1200; ++count) {
        const build::Ip ip{fmt::format("10.0.0.{}", dice.below(6)),
                           fmt::format("192.0.2.{}", dice.below(6))};
        const auto port = static_cast<std::uint16_t>(1000 + dice.below(50));
        const std::string word = dice.text("abcdef", 2, 2);
        if (dice.one_in(25))
            traffic.wait(static_cast<std::int64_t>(dice.below(dice.one_in(9) ? 700 : 5)));
        if (dice.one_in(6)) {
            // Left open, so that its rules match when it times out.
            traffic.then(
                TcpConversation{ip, {port, 80}}.client("GET /" + word + " HTTP/1.1\r\n\r\n"));
        } else {
            traffic.udp(word, ip, port);
        }
    }
    return traffic;
}

TEST(Invariance, StateAcrossFlowsGivesTheSameBytesWithAnyNumberOfWorkers) {
    constexpr auto rules =
        R"(alert ip any any -> any any (content:"a"; threshold:type limit, track by_src, count 2, seconds 9;)
alert ip any any -> any any (content:"b"; threshold:type threshold, track by_rule, count 7, seconds 60;)
alert ip any any -> any any (content:"c"; threshold:type both, track by_both, count 2, seconds 60;)
alert ip any any -> any any (content:"d"; detection_filter:track by_dst, count 3, seconds 9;)
alert ip any any -> any any (content:"ee"; xbits:toggle,x,track ip_src,expire 20;)
alert ip any any -> any any (content:"f"; xbits:isset,x,track ip_src; xbits:set,y,track ip_pair;)
alert ip any any -> any any (content:"e"; xbits:isset,y,track ip_pair;)
alert udp any any -> any any (content:"ab"; tag:host,4,packets,src;)
alert udp any any -> any any (content:"a"; ip.dst; dataset:set,hosts,type ipv4,save hosts;)
alert udp any any -> any any (content:"b"; ip.dst; dataset:unset,hosts;)
alert http any any -> any any (http.uri; dataset:set,uris,type string,save uris;))";
    for (unsigned seed = 0; seed < 3; ++seed) {
        Dice dice{seed};
        const Traffic traffic = crowd(dice);
        const Inspection single = inspect(rules, traffic);
        const std::vector<std::string> sids = single.values("alert", "alert.signature_id");
        ASSERT_EQ(std::set(sids.begin(), sids.end()).size(), 11) << single.messages;
        for (const std::size_t workers : {1U, 2U, 3U, 8U}) {
            const Inspection shared =
                inspect(rules, traffic,
                        {.yaml = dice.pick({"", "autofp-scheduler: hash", "runmode: auto"}),
                         .workers = workers,
                         .batch_size = dice.between(1, 300)});
            for (const char* name : {"eve.json", "fast.log", "hosts", "uris"})
                ASSERT_EQ(first_difference(shared.files.at(name), single.files.at(name)), "")
                    << name << ", seed " << seed << ", " << workers << " workers";
        }
    }
}

}  // namespace
}  // namespace hornbill
