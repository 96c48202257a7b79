// fast.log, and the options of EVE's records.
#include <gmock/gmock.h>

#include "testing/engine_rig.h"

namespace hornbill {
namespace {

constexpr auto described_rule =
    R"(alert udp any any -> any any (msg:"a\"b"; dsize:>0; classtype:trojan; reference:cve,1; )"
    R"(metadata:k one, k two; target:dest_ip; flowbits:set,seen; gid:3; sid:4; rev:5;))";

struct FieldCase {
    std::string options, path, expected;
};

RigSettings eve_with(const std::string& options, const std::string& types) {
    return {"outputs.1.eve-log: {enabled: yes, types: [" + types + "], " + options +
            "}\n"
            "sensor-name: probe"};
}

TEST(FrameRecord, CallsAStreamCompleteAtItsEnd) {
    const Inspection result = inspect("", TcpConversation{}.client("USER a\r\n").close(),
                                      eve_with("filename: eve.json", "frame"));
    EXPECT_THAT(result.column("frame", "frame.complete"), testing::StartsWith("true"));
}

TEST(FastLog, HasSuricatasLayoutAndNoControlCharacters) {
    // The time is left out, since it is in the local zone.
    const auto line = [](const std::string& rule, const Traffic& traffic) {
        const std::string text = inspect(rule, traffic).files.at("fast.log");
        EXPECT_THAT(text, testing::ContainsRegex(R"(^../../202.-..:..:00\.001000  )"));
        return text.substr(28);
    };
    EXPECT_EQ(line(described_rule, Traffic{}.udp("a")),
              "[**] [3:4:5] a\"b [**] [Classification: A Trojan] [Priority: 1] "
              "{UDP} 10.0.0.1:40000 -> 192.0.2.1:7\n");
    EXPECT_EQ(line("drop icmp any any -> any any (msg:\"\x1b[2J\";)",
                   Traffic{}.send(build::icmp({}, {}))),
              "[wDrop] [**] [1:1:0] \\x1b[2J [**] [Classification: (null)] [Priority: 3] "
              "{ICMP} 10.0.0.1:8 -> 192.0.2.1:0\n");
}

TEST(Eve, AlertsFollowTheirOptions) {
    for (const auto& [options, path, expected] : std::initializer_list<FieldCase>{
             {"", "alert.signature", "a\"b"},
             {"", "alert.category", "A Trojan"},
             {"", "alert.severity", "1"},
             {"", "alert.action", "allowed"},
             {"", "alert.target", R"({"ip":"192.0.2.1","port":7})"},
             {"", "alert.metadata", R"({"k":["one","two"]})"},
             {"", "metadata.flowbits", R"(["seen"])"},
             {"", "flow.bytes_toserver", "45"},
             {"", "direction", "to_server"},
             {"", "host", "probe"},
             {"", "payload", "-"},
             {"payload: yes", "payload", "Yf8K"},
             {"payload-printable: yes", "payload_printable", "a.\n"},
             {"payload-length: yes", "payload_length", "3"},
             {"packet: yes", "packet_info.linktype", "1"},
             {"verdict: yes", "verdict.action", "alert"},
             {"metadata: no", "flow", "-"},
             {"metadata: {rule: {metadata: no}}", "alert.metadata", "-"},
             {"metadata: {rule: {raw: yes}}", "alert.rule", described_rule},
             {"metadata: {rule: {reference: yes}}", "alert.references",
              R"(["https://cve.test/1"])"},
         })
        EXPECT_EQ(inspect(described_rule, Traffic{}.udp("a\xff\n"),
                          eve_with("", "alert: {" + options + '}'))
                      .column("alert", path),
                  expected)
            << options << ' ' << path;
}

TEST(Eve, CommonOptionsApplyToAlertsAndFlows) {
    // A pair of the Community ID specification's own examples.
    const Traffic traffic =
        Traffic{}.send(build::tcp({"128.232.110.120", "66.35.250.204"}, {34855, 80}));
    for (const auto& [options, path, expected] : std::initializer_list<FieldCase>{
             {"", "community_id", "-"},
             {"community-id: yes", "community_id", "1:LQU9qZlK+B5F3KDmev6m5PMibrg="},
             {"community-id: yes, community-id-seed: 1", "community_id",
              "1:3V71V58M3Ksw/yuFALMcW0LAHvc="},
             {"pcap-file: yes", "pcap_filename", "test.pcap"},
             {"", "metadata.flowbits.0", "x"},
             {"metadata: no", "metadata", "-"},
         }) {
        const Inspection result = inspect("alert ip any any -> any any (flowbits:set,x;)", traffic,
                                          eve_with(options, "alert, flow"));
        EXPECT_EQ(result.column("alert", path), expected) << options;
        EXPECT_EQ(result.column("flow", path), expected) << options;
        EXPECT_EQ(result.column("alert", "flow_id"), result.column("flow", "flow_id"));
        EXPECT_LT(std::stoull(result.column("flow", "flow_id")), std::uint64_t{1} << 51U);
    }
}

TEST(Eve, TheForwardedClientKeepsItsSpelling) {
    const auto traffic = TcpConversation{}
                             .client("GET / HTTP/1.1\r\nX-Forwarded-For: [2001:DB8::7]:80\r\n\r\n")
                             .server()
                             .client();
    const auto logged = [&](const std::string& mode, const char* type, const char* path) {
        return inspect("alert http any any -> any any (http.uri; bsize:1;)", traffic,
                       eve_with("xff: {enabled: yes, mode: " + mode + "}", "alert, http"))
            .column(type, path);
    };
    EXPECT_EQ(logged("extra-data", "alert", "alert.xff"), "2001:DB8::7");
    EXPECT_EQ(logged("extra-data", "http", "xff"), "2001:DB8::7");
    EXPECT_EQ(logged("overwrite", "http", "src_ip"), "2001:DB8::7");
}

TEST(Eve, Http2ShowsTheFieldsThatHttpAsksFor) {
    using namespace std::string_literals;
    const auto traffic = TcpConversation{}
                             .client("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\5\1\5\0\0\0\1\x57\3key"s)
                             .server()
                             .client();
    for (const auto& [types, shows] :
         {std::pair{"http, http2", false}, {"http: {custom: [Authorization]}, http2", true}}) {
        const std::string fields =
            inspect("", traffic, eve_with("", types)).column("http", "http.request_headers");
        EXPECT_EQ(fields.find("key") != std::string::npos, shows) << fields;
    }
}

TEST(Eve, AlertsOnTransactionsShowThemAndTheForwardedClient) {
    const std::string request = "GET /a HTTP/1.1\r\nX-Forwarded-For: 1.1.1.1, 2.2.2.2\r\n\r\n";
    for (const auto& [options, path, expected] : std::initializer_list<FieldCase>{
             {"", "http.url", "/a"},
             {"", "tx_id", "0"},
             {"", "app_proto", "http"},
             {"", "payload_printable", request},
             {"", "stream", "1"},
             {"ethernet: yes", "ether.src_mac", "02:00:00:00:00:01"},
             {"xff: {enabled: yes}", "alert.xff", "2.2.2.2"},
             {"xff: {enabled: yes, deployment: forward}", "alert.xff", "1.1.1.1"},
             {"xff: {enabled: yes, mode: overwrite}", "src_ip", "2.2.2.2"},
             {"xff: {enabled: yes, header: X-Real-IP}", "alert.xff", "-"},
         })
        EXPECT_EQ(inspect("alert http any any -> any any (http.uri; bsize:2;)",
                          TcpConversation{}.client(request).server().client(),
                          eve_with(options, "alert: {payload-printable: yes}"))
                      .column("alert", path),
                  expected)
            << options << ' ' << path;
}

TEST(Eve, AnomaliesAreLoggedByType) {
    const Traffic traffic = Traffic{}
                                .send(build::datagram({}, ip_protocol::udp, "1234"))
                                .then(TcpConversation{}.reset().without_first(3));
    for (const auto& [options, path, expected] : std::initializer_list<FieldCase>{
             {"", "anomaly.event", ""},
             {"decode: yes", "anomaly.event", "decoder.udp.hlen_too_small"},
             {"stream: yes", "anomaly.event", "stream.rst_but_no_session"},
         })
        EXPECT_EQ(inspect("", traffic, eve_with("", "anomaly: {types: {" + options + "}}"))
                      .column("anomaly", path),
                  expected);
}

TEST(Eve, EachOutputGetsItsOwnTypes) {
    const Inspection result = inspect(described_rule, Traffic{}.udp("a").udp_reply(""), {R"(
outputs:
  - eve-log: {enabled: yes, types: [flow, stats]}
  - eve-log: {enabled: yes, filename: alerts.json, types: [alert]}
  - stats: {enabled: yes})"});
    EXPECT_EQ(result.alerts(), "");
    EXPECT_EQ(result.column("flow", "flow.alerted"), "true");
    EXPECT_EQ(result.column("flow", "flow.state"), "established");
    EXPECT_EQ(result.values("stats", "stats.decoder.pkts").back(), "2");
    EXPECT_EQ(std::ranges::count(result.files.at("alerts.json"), '\n'), 1);
    EXPECT_THAT(result.files.at("stats.log"),
                testing::ContainsRegex(R"(detect\.alert +\| Total +\| 1)"));
}

}  // namespace
}  // namespace hornbill
