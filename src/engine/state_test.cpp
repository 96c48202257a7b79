// What rules remember, and what becomes of a match: bits, thresholds, `pass`, tags and lists.
#include <gmock/gmock.h>

#include "base/text.h"
#include "testing/engine_rig.h"
#include "testing/samples.h"

namespace hornbill {
namespace {

using testing::HasSubstr;

// A line is a rule's options, after its action and a space unless that is `alert`.
std::string udp_rules(std::initializer_list<std::string_view> lines) {
    std::string rules;
    for (const std::string_view line : lines) {
        const auto [word, rest, has_rest] = cut(line, ' ');
        const bool has_action = word == "pass" || word == "drop";
        rules.append(has_action ? word : "alert").append(" udp any any -> any any (");
        rules.append(has_action ? rest : line).append(")\n");
    }
    return rules;
}

// A datagram for each letter, which is its payload. Capitals come from a second client, `<` makes
// the next go to a second server, and `.` waits ten seconds.
Traffic datagrams(std::string_view script) {
    Traffic traffic;
    build::Ip ip;
    for (const char c : script) {
        if (c == '.') traffic.wait(10);
        if (c == '<') ip.destination = "192.0.2.2";
        if (is_upper(c)) ip.source = "10.0.0.2";
        if (is_letter(c)) traffic.udp({to_lower(c)}, std::exchange(ip, {}));
    }
    return traffic;
}

struct StateCase {
    std::string rules, script, alerts;
};

void expect_state(std::initializer_list<StateCase> cases, const RigSettings& settings = {}) {
    for (const auto& [rules, script, alerts] : cases) {
        const Inspection result = inspect(rules, datagrams(script), settings);
        EXPECT_EQ(result.messages + result.alerts(), alerts) << rules << script;
    }
}

TEST(State, OfAFlow) {
    constexpr auto set = R"(content:"s"; flowbits:set,x; flowbits:noalert;)";
    constexpr auto is_set = "flowbits:isset,x;";
    expect_state({
        {udp_rules({is_set, set}), "asaA", "1@2 1@3"},
        {udp_rules({"flowbits:isnotset,x;", set}), "asa", "1@1"},
        {udp_rules({"flowbits:isset,y|x;", set}), "as", "1@2"},
        {udp_rules({is_set, set, R"(content:"u"; flowbits:unset,x; noalert;)"}), "sua", "1@1"},
        {udp_rules({is_set, "flowbits:toggle,x; noalert;"}), "aaa", "1@1 1@3"},
        {udp_rules({is_set, set}), "s....a", "1@1"},
        {udp_rules({"flowint:n,>,2;", "flowint:n,+,1; noalert;"}), "aaAa", "1@4"},
        {udp_rules({"flowint:n,notset;", R"(content:"s"; flowint:n,=,0; noalert;)"}), "asa", "1@1"},
        {udp_rules(
             {"flowbits:isset,a,b;", "flowbits:isset,a;", "dsize:1; flowbits:set,a,b; noalert;"}),
         "a", "1@1"},
        {udp_rules({"flowint:n,== 2;", "flowint:n,+1; noalert;"}), "aaa", "1@2"},
        {udp_rules({R"(pktvar:v,"|62|";)", R"(pcre:"/([bc])/,pkt:v"; noalert;)"}), "abac", "1@2"},
        {udp_rules({"flowvar:v,b;", R"(pcre:"/([bc])/,flow:v"; noalert;)"}), "abac", "1@2 1@3"},
    });
}

TEST(State, ThatATransactionSetsIsSeenByRulesOnTheSameBytes) {
    const Traffic traffic =
        TcpConversation{}.client("GET /gate HTTP/1.1\r\nA: mark\r\n\r\n").server().close();
    for (const auto& [write, read] : std::initializer_list<std::pair<std::string, std::string>>{
             {"flowbits:set,x;", "flowbits:isset,x;"},
             {"flowint:n,+,1;", "flowint:n,==,1;"},
             {"xbits:set,x,track ip_pair;", "xbits:isset,x,track ip_pair;"},
             {"hostbits:set,x;", "hostbits:isset,x;"},
             {R"(pcre:"/(g)/,flow:v";)", "flowvar:v,g;"},
         }) {
        std::string rules = R"(alert tcp any any -> any any (content:"mark"; )" + read + ")\n";
        rules +=
            R"(alert http any any -> any any (http.uri; content:"/gate"; noalert; )" + write + ')';
        EXPECT_EQ(inspect(rules, traffic).alerts(), "1@6") << read;
        EXPECT_EQ(inspect(rules, traffic, {"stream.inline: yes"}).alerts(), "1@4") << read;
    }
}

TEST(State, OfHostsAndPairs) {
    const auto bit = [](const std::string& tracked) {
        return udp_rules({R"(content:"t"; xbits:isset,x,track )" + tracked + ';',
                          R"(content:"s"; noalert; xbits:set,x,expire 15,track )" + tracked + ';'});
    };
    expect_state({
        {bit("ip_src"), "tsT<t", "1@4"},
        {bit("ip_dst"), "tsT<t", "1@3"},
        {bit("ip_pair"), "sT<tt", "1@4"},
        {bit("ip_src"), "s.t.t", "1@2"},
        {bit("ip_src"), "a..........st", "1@3"},
        {udp_rules(
             {R"(content:"t"; hostbits:isnotset,x;)", R"(content:"s"; hostbits:set,x; noalert;)"}),
         "ts<tT", "1@1 1@4"},
    });
}

std::string every_datagram(const std::string& options) {
    return udp_rules({"dsize:1; " + options});
}

TEST(Thresholds, InRules) {
    const auto rule = [](const std::string& type, const std::string& tracked, int count) {
        return every_datagram("threshold:type " + type + ", track " + tracked +
                              ", seconds 15, count " + std::to_string(count) + ';');
    };
    expect_state({
        {rule("limit", "by_src", 2), "aaa.a.aaa", "1@1 1@2 1@5 1@6"},
        {rule("threshold", "by_src", 2), "aaaaa..aa", "1@2 1@4 1@7"},
        {rule("both", "by_src", 2), "aaaa..aaa", "1@2 1@6"},
        {rule("limit", "by_src", 1), "aA<a", "1@1 1@2"},
        {rule("limit", "by_dst", 1), "aA<a", "1@1 1@3"},
        {rule("limit", "by_both", 1), "aA<aa", "1@1 1@2 1@3"},
        {rule("limit", "by_flow", 1), "aAa", "1@1 1@2"},
        {rule("limit", "by_rule", 1), "aA<a", "1@1"},
        {every_datagram("threshold:type backoff, track by_flow, count 1, multiplier 3;"),
         "aaaaaaaaaa", "1@1 1@3 1@9"},
        {every_datagram("detection_filter:track by_src, count 2, seconds 15;"), "aaaa..a",
         "1@3 1@4"},
        {udp_rules(
             {"dsize:1; threshold:type both, track by_src, count 9, seconds 9; flowbits:set,x;",
              "flowbits:isset,x;"}),
         "a", "2@1"},
    });
}

TEST(Thresholds, InTheirFile) {
    const std::string rules =
        every_datagram("") +
        every_datagram("threshold:type threshold, track by_rule, count 3, seconds 99;");
    for (const auto& [file, alerts] : std::initializer_list<std::pair<std::string, std::string>>{
             {"# nothing", "1@1 1@2 1@3 2@3"},
             {"suppress gen_id 1, sig_id 1", "2@3"},
             {"suppress gen_id 2, sig_id 1", "1@1 1@2 1@3 2@3"},
             {"suppress gen_id 0, sig_id 0", ""},
             {"suppress gen_id 1, sig_id 1, track by_src, ip 10.0.0.2", "1@1 1@3 2@3"},
             {"suppress gen_id 1, sig_id 1, track by_src, ip\t[10.0.0.1, 10.0.0.3]", "1@2 2@3"},
             {"suppress gen_id 1, sig_id 0, track by_either, ip $EXTERNAL_NET", ""},
             {"threshold gen_id 1, sig_id 2, \\\n type limit, track by_rule, count 1, seconds 9",
              "1@1 2@1 1@2 1@3"},
             {"event_filter gen_id 0, sig_id 0, type limit, track by_rule, count 1, seconds 9",
              "1@1 2@3"},
         })
        expect_state({{rules, "aAa", alerts}}, {.files = {{"threshold.config", file}}});

    const Inspection result =
        inspect(every_datagram(""), datagrams("aaa..a"),
                {.files = {{"threshold.config",
                            "rate_filter gen_id 1, sig_id 1, track by_src, count 1, seconds 5, "
                            "new_action drop, timeout 15\n"
                            "suppress gen_id 1"}}});
    EXPECT_THAT(result.messages, HasSubstr("threshold.config:2: 'sig_id' is missing"));
    std::string dropped;
    for (const std::string_view line : split(trim(result.files.at("fast.log")), '\n'))
        dropped += line.find("[wDrop]") != std::string_view::npos ? 'y' : '.';
    EXPECT_EQ(dropped, ".yy.");
}

TEST(Actions, GoInTheirOrderAndPassEndsTheQueue) {
    const std::string with_pass = udp_rules({"dsize:1;", R"(pass content:"p";)"});
    expect_state({
        {udp_rules({"priority:2;", "priority:1;", "drop priority:3;"}), "a", "3@1 2@1 1@1"},
        {udp_rules({"flowbits:isset,x; priority:1;", "flowbits:set,x;"}), "a", "2@1 1@1"},
        {with_pass, "apa", "1@1 1@3"},
        {udp_rules({"dsize:1;", R"(pass content:"p"; alert;)"}), "p", "2@1"},
        {udp_rules({"dsize:1;"}) + "pass ip 10.0.0.1 any -> any any ()", "aaA", "1@3"},
        {udp_rules({"dsize:1;", R"(content:"b"; bypass; noalert;)"}), "abaA", "1@1 1@2 1@4"},
    });
    expect_state({{with_pass, "p", "1@1"}}, {"action-order: [alert, pass, drop, reject]"});
    expect_state({{udp_rules({"", "", ""}), "a", "1@1 2@1"}}, {"packet-alert-max: 2"});
    expect_state({{with_pass, "pa", "1@2"}},
                 {.files = {{"threshold.config", "suppress gen_id 1, sig_id 2"}}});
}

TEST(Actions, HaveTheScopeThatTheyName) {
    const std::string alert = udp_rules({"dsize:1;"});
    expect_state({
        {alert + R"(pass:flow udp any any -> any any (content:"p";))", "apaA", "1@1 1@4"},
        {alert + "pass:packet ip 10.0.0.1 any -> any any ()", "aaA", "1@2 1@3"},
    });
}

TEST(Actions, OnATransactionPassTheFlowOrSilenceItsRecord) {
    const std::string response = "HTTP/1.1 204 No\r\n\r\n";
    const Traffic traffic = TcpConversation{}
                                .client("GET /a HTTP/1.1\r\n\r\n")
                                .server()
                                .client()
                                .server(response)
                                .client("GET /b HTTP/1.1\r\n\r\n")
                                .server(response)
                                .close();
    const std::string on_uri = "http any any -> any any (http.uri; content:";
    EXPECT_EQ(inspect("pass " + on_uri + "\"a\";)\nalert " + on_uri + "\"/\";)", traffic).alerts(),
              "");
    EXPECT_EQ(
        inspect("config " + on_uri + R"("a"; config:logging disable, type tx, scope tx;))", traffic)
            .column("http", "http.url"),
        "/b");
}

TEST(Tags, LogThePacketsThatFollow) {
    for (const auto& [tag, script, packets] : std::initializer_list<StateCase>{
             {"session", "ataAa", "3 5"},
             {"session,3,packets", "taaaa", "2 3"},
             {"session,100,bytes", "taaa", "2"},
             {"session,15,seconds", "t.a.a", "2"},
             {"host,9,packets,src", "tA<a", "3"},
             {"host,9,packets,dst", "tA<a", "2"},
         })
        EXPECT_EQ(inspect(udp_rules({R"(content:"t"; tag:)" + tag + ';'}), datagrams(script))
                      .column("packet", "pcap_cnt"),
                  packets)
            << tag;
}

TEST(Lists, OfReputation) {
    expect_state(
        {
            {udp_rules({"iprep:src,Bad,>,50;"}), "aA", "1@2"},
            {udp_rules({"iprep:src,Bad,=,10;"}), "aA", "1@1"},
            {udp_rules({"iprep:both,Bad,isset;"}), "a<a", "1@2"},
            {udp_rules({"iprep:dst,Bad,isnotset;"}), "a<a", "1@1"},
            {udp_rules({"iprep:any,Good,isset;"}), "aA", ""},
            {udp_rules({"ip.src; datarep:r,>,100,load hosts.rep,type ipv4;"}), "aA", "1@2"},
        },
        {"reputation-categories-file: $DIR/kinds\ndefault-reputation-path: $DIR\nreputation-files: "
         "[scores]",
         {{"kinds", "1,Bad,Known to be bad\n2,Good,Known to be good"},
          {"scores", "10.0.0.0/8,1,10\n10.0.0.2,1,99\n192.0.2.2,1,1"},
          {"hosts.rep", "10.0.0.1,100\n10.0.0.2,101"}}});
}

TEST(Lists, OfCountries) {
    expect_state(
        {
            {udp_rules({"geoip:src,NO,SE;", "geoip:src,NO;"}), "a", "1@1"},
            {udp_rules({"geoip:dest,SE;", "geoip:both,SE;", "geoip:SE;"}), "a", "3@1"},
            {udp_rules({"geoip:src,!NO;", "geoip:src,!NO,SE;", "geoip:dest,!NO;"}), "a", "1@1"},
            {udp_rules({"geoip:SE; l3_proto:ipv6;", "geoip:SE; l3_proto:ipv4;"}), "a", "2@1"},
        },
        {"geoip-database: $DIR/countries", {{"countries", sample::one_country_database()}}});
}

TEST(Lists, OfValues) {
    expect_state(
        {
            {udp_rules({"ip.src; dataset:isset,s,type ip,load hosts;"}), "aA", "1@2"},
            {udp_rules({"ip.src; dataset:isnotset,s,type ipv4,load hosts;"}), "aA", "1@1"},
            {udp_rules({"ip.src; dataset:isset,s,type string,load base64;"}), "aA", "1@2"},
            {udp_rules({"ip.src; dataset:isset,configured;"}), "aA", "1@2"},
            {udp_rules({"ip.src; dataset:set,s,type ip;"}), "a<aA", "1@1 1@3"},
            {udp_rules({"ip.src; dataset:unset,s,type ip,load hosts;"}), "aAA", "1@2"},
            {udp_rules({"ip.src; dataset:set,s,type ip,memcap 150;"}), "aA", "1@1"},
        },
        {"datasets.configured: {type: ipv4, load: hosts}",
         {{"hosts", "10.0.0.2\r\n"}, {"base64", "CgAAAg=="}}});
}

TEST(Lists, AreSavedInTheDataDirectoryAndNameTheirFaults) {
    const auto run = [](const std::string& options, const std::string& yaml = "") {
        return inspect(udp_rules({"ip.src; dataset:" + options + ';'}), datagrams("Aa"),
                       {yaml,
                        {{"known", "10.0.0.2\n"},
                         {"faulty", "\nten"},
                         {"json", R"([{"ip":"10.0.0.2","who":"b"}])"}}});
    };
    EXPECT_EQ(run("set,s,type ipv4,save new/seen").files["new/seen"], "10.0.0.1\n10.0.0.2\n");
    EXPECT_EQ(run("set,s,type ipv4,state known").alerts(), "1@2");
    EXPECT_EQ(run("set,s,type ipv4,state first-run").alerts(), "1@1 1@2");
    EXPECT_EQ(run("isset,s,type ipv4,load json,format json,value_key ip,context_key c")
                  .column("alert", "alert.context.c.who"),
              "b");
    EXPECT_THAT(run("set,s,type ipv4,save s", "datasets.rules.allow-write: no").messages,
                HasSubstr("allow-write is off"));
    EXPECT_THAT(run("isnotset,s,type ipv4,load faulty").messages,
                HasSubstr("faulty is an IPv4 address"));
    EXPECT_THAT(run("isset,s,type ipv4,load absent").messages, HasSubstr("absent: No such file"));
}

TEST(Lists, LoseOnlyTheirBadLinesAndDoNotQuoteThem) {
    struct ListCase {
        std::string options, list, yaml{};
    };
    const std::string json = ",format ndjson,value_key ip,context_key c;";
    for (const auto& [options, list, yaml] : std::initializer_list<ListCase>{
             {"ip.src; dataset:isset,s,type ip,load list;", "10.0.0.9\nsecret\n10.0.0.2"},
             {"ip.src; dataset:isset,s,type string,load list;", "AAAA\nsecret!\nCgAAAg=="},
             {"ip.src; datarep:s,>,1,type ip,load list;", "#\n10.0.0.1,secret\n10.0.0.2,2"},
             {"ip.src; dataset:isset,s,type ip,load list" + json,
              "\n{secret\n{\"ip\":\"10.0.0.2\"}"},
             {"ip.src; dataset:isset,s;", "#\nsecret\n10.0.0.2",
              "datasets.s: {type: ip, load: list}"},
             {"iprep:src,Bad,isset;", "#\nsecret,1,1\n10.0.0.2,1,1",
              "reputation-categories-file: $DIR/kinds\nreputation-files: [$DIR/list]"},
         }) {
        const Inspection result = inspect(udp_rules({options}), datagrams("aA"),
                                          {yaml, {{"list", list}, {"kinds", "1,Bad,Bad"}}});
        EXPECT_EQ(result.alerts(), "1@2") << options;
        EXPECT_THAT(result.messages, HasSubstr("list: line 2 is skipped: expected "));
        EXPECT_THAT(result.messages, Not(HasSubstr("secret")));
    }
}

TEST(Lists, OfDigestsLoseOnlyTheirBadLinesAndSayIfTheyAreEmpty) {
    const auto run = [](const std::string& list) {
        return inspect("alert http any any -> any any (filemd5:list;)",
                       TcpConversation{}
                           .client("POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc")
                           .server()
                           .close(),
                       {.files = {{"list", list}}});
    };
    const Inspection result = run("md5,name\n900150983cd24fb0d6963f7d28e17f72,abc");
    EXPECT_EQ(result.column("alert", "alert.signature_id"), "1");
    EXPECT_THAT(result.messages, HasSubstr("list: line 1 is skipped"));
    EXPECT_THAT(run("# none yet").messages, HasSubstr("list is empty"));
}

TEST(Lists, KeepTheirBadLinesWhenTheyAreSaved) {
    EXPECT_EQ(inspect(udp_rules({"ip.src; dataset:set,s,type ip,state list;"}), datagrams("a"),
                      {.files = {{"list", "10.0.0.2O\n10.0.0.3\n"}}})
                  .files["list"],
              "10.0.0.1\n10.0.0.3\n10.0.0.2O\n");
}

}  // namespace
}  // namespace hornbill
