// Each family of keywords, against what Suricata's user guide says of it.
#include <gmock/gmock.h>

#include "base/encoding.h"
#include "testing/engine_rig.h"

namespace hornbill {
namespace {

using namespace std::string_literals;

struct KeywordCase {
    std::string options, hit, miss;
};

// `carry` makes a flow of its own for each payload, told apart by the client's port.
template <typename Carry>
void expect_hit_and_miss(const std::string& protocol, Carry carry,
                         std::initializer_list<KeywordCase> cases) {
    for (const auto& [options, hit, miss] : cases) {
        const Inspection result =
            inspect("alert " + protocol + " any any -> any any (" + options + ")",
                    carry(hit, 1).then(carry(miss, 2)));
        EXPECT_EQ(result.messages + result.column("alert", "src_port"), "1") << options;
    }
}

Traffic in_datagram(const std::string& payload, std::uint16_t port) {
    return Traffic{}.udp(payload, {}, port);
}

Traffic in_request(const std::string& request, std::uint16_t port) {
    return TcpConversation{{}, {.source_port = port}}.client(request).server().close();
}

Traffic in_headers(const std::string& headers, std::uint16_t port) {
    return in_request("GET /path HTTP/1.1\r\n" + headers + "\r\n\r\n", port);
}

Traffic in_body(const std::string& body, std::uint16_t port) {
    return in_request(
        "POST / HTTP/1.1\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body,
        port);
}

TEST(Keywords, Content) {
    expect_hit_and_miss(
        "udp", in_datagram,
        {
            {R"(content:"a|00 3B|\;\"";)", "a\0;;\""s, "a;;\""},
            {R"(content:"aB";)", "aB", "ab"},
            {R"(content:"a[B"; nocase;)", "A[b", "A{b"},
            {R"(content:!"a";)", "b", "ba"},
            {R"(content:"c"; offset:2; depth:2;)", "...c", ".c..c"},
            {R"(content:"a"; startswith;)", "ab", "ba"},
            {R"(content:"a"; endswith;)", "aba", "ab"},
            {R"(content:"a"; content:"b"; distance:1; within:2;)", "a....a..b", "ab..b"},
            {R"(content:"b"; content:"a"; distance:-2; within:1;)", "ab", "ba"},
            {R"(content:"a"; content:!"b"; within:2;)", "ab a..b", "a.b"},
            {R"(content:"abc"; fast_pattern:1,2;)", "abc", "xbc"},
            {"isdataat:3;", "1234", "123"},
            {R"(content:"a"; isdataat:2,relative;)", "a12", "a1"},
            {R"(content:"a"; isdataat:!1,relative;)", "1a", "a1"},
            {"dsize:2<>4;", "123", "1234"},
            {"dsize:!2;", "1", "12"},
            {"entropy:value >= 2;", "abcd", "aabc"},
            {"entropy:offset 1, bytes 2, value 0;", "abbc", "aabb"},
            {"entropy:value 1<>2;", "aabc", "abcd"},
            {R"(content:"a"; isdataat:010,relative;)", "a1234567890", "a123456789"},
            {"asn1:bitstring_overflow oversize_length 2;", "\x04\x03...", "\x04\x02.."},
            {"asn1:oversize_length 2;", "\x04\x03...", "\x04\x02.."},
            {"rpc:7,*,1;", "xid.\0\0\0\0\0\0\0\2\0\0\0\7....\0\0\0\1"s,
             "xid.\0\0\0\0\0\0\0\2\0\0\0\7....\0\0\0\2"s},
            {R"(content:"="; base64_decode:bytes 4,offset 1,relative; base64_data; content:"foo";)",
             "=.Zm9v", "=Zm9v"},
        });
}

TEST(Keywords, RegularExpressions) {
    expect_hit_and_miss("udp", in_datagram,
                        {
                            {R"(pcre:"/^a\d+$/i";)", "A12", "A12b"},
                            {R"(pcre:"/a.b/s";)", "a\nb", "ab"},
                            {R"(pcre:"/^b/m";)", "a\nb", "ab"},
                            {R"(pcre:"/a$/E";)", "a", "a\n"},
                            {R"(pcre:"m/a/";)", "a", "m"},
                            {R"(pcre:"/(a)\/b/i, flow:x/y";)", "A/b", "ab"},
                            {R"(pcre:"/(*NO_JIT)a/";)", "a", "b"},
                            {R"(pcre:"/(*NOTEMPTY)a?/";)", "a", "b"},
                            {R"(pcre:"/(*UTF)<.>/";)", "\xff<\u00e9>", "<ab>"},
                            {R"(pcre:!"/a/";)", "b", "a"},
                            {R"(content:"a"; pcre:"/^b/R";)", "a.ab", "ba.b"},
                            {R"(pcre:"/a\d/"; content:"b"; within:1;)", "a1.a2b", "a1.b"},
                        });
}

TEST(Keywords, NumbersInThePayload) {
    expect_hit_and_miss(
        "udp", in_datagram,
        {
            {"byte_test:2,=,0x0102,1;", ".\1\2", ".\2\1"},
            {"byte_test:2,=,0x0102,0,little;", "\2\1", "\1\2"},
            {"byte_test:8,>,0x8000000000000000,0;", "\x80.......", "\x7f......."},
            {"byte_test:1,!&,0x80,0;", "\x7f", "\x80"},
            {"byte_test:2,!=,1,0;", "..", "."},
            {"byte_test:1,=,3,0,bitmask 0x30;", "\x3f", "\x2f"},
            {"byte_test:3,>=,100,0,string,dec;", "100", "099"},
            {"byte_test:2,=,255,0,string,hex;", "fF", "zz"},
            {R"(content:"a"; byte_test:1,<,5,-2,relative;)", "\4a", "\5a"},
            {R"(byte_jump:1,0; content:"x"; within:1;)", "\2..x", "\1..x"},
            {R"(byte_jump:1,0,multiplier 2,post_offset -1; content:"x"; within:1;)", "\2...x",
             "\2....x"},
            {R"(byte_jump:1,0,align; content:"x"; within:1;)", "\1....x", "\1.x..."},
            {R"(byte_jump:1,1,from_beginning; content:"x"; within:1;)", ".\3.x", ".\3...x"},
            {R"(byte_jump:0,0,from_end,post_offset -2; content:"x"; within:1;)", "..x.", ".x.."},
            {R"(byte_extract:1,0,n; content:"x"; offset:n; depth:1;)", "\2.x", "\1.x"},
            {"byte_extract:1,0,n,multiplier 2; byte_test:1,=,n,1;", "\2\4", "\2\2"},
            {"byte_test:8,=,-1,0;", std::string(8, '\xff'), "........"},
            {"byte_extract:1,010,n; byte_test:1,=,n,0;", "a.........a", "a.......a.."},
            {"byte_math:bytes 1,offset 0,oper +,rvalue 0,result n,bitmask 30; byte_test:1,=,n,1;",
             "\x3f\3", "\x3f\x0f"},
            {"byte_extract:1,0,n; isdataat:n,relative;", "\2..", "\3.."},
            {"byte_math:bytes 1,offset 0,oper +,rvalue 3,result n; byte_test:1,=,n,1;", "\2\5",
             "\2\2"},
            {"byte_math:bytes 1,offset 0,oper <<,rvalue 2,result n; byte_test:1,=,n,1;", "\1\4",
             "\1\2"},
            {"byte_extract:1,0,d; byte_math:bytes 1,offset 1,oper /,rvalue d,result n;", "\1.",
             "\0."s},
        });
}

// Only the second `=` gives the value that fits.
TEST(Keywords, EachOccurrenceGivesAVariableItsValue) {
    const std::string extract = R"(content:"="; byte_extract:1,0,n,relative; )";
    expect_hit_and_miss(
        "udp", in_datagram,
        {
            {extract + R"(content:"x"; offset:n;)", "=\77=\4x", "=\77=\5x"},
            {extract + R"(content:"x"; depth:n;)", "=\1=\5x", "=\1=\4x"},
            {extract + R"(content:"y"; content:"x"; offset:n;)", "=\77=\4xy", "=\77=\5xy"},
            {extract + R"(content:"y"; byte_test:1,=,n,0;)", "\2=\1=\2y", "\3=\1=\2y"},
            {extract + R"(content:"x"; offset:n; content:"y"; distance:0;)", "=\6=\4xyx",
             "=\6=\5xyx"},
        });
}

TEST(Keywords, AVariableLastsUntilALaterBufferOfItsOwnFlow) {
    const auto request = [](std::uint16_t port, const std::string& path) {
        return Traffic{TcpConversation{{}, {.source_port = port}}
                           .client("POST /" + path + " HTTP/1.1\r\nContent-Length: 1\r\n\r\n")
                           .server()
                           .client()
                           .client("a")
                           .server()
                           .close()};
    };
    // The second flow sets the variable while the first waits for its body.
    Traffic traffic = request(1, "a");
    const Traffic other = request(2, "b");
    traffic.frames.insert(traffic.frames.begin() + 6, other.frames.begin(), other.frames.end());
    EXPECT_EQ(inspect(R"(alert http any any -> any any (http.uri; content:"/"; )"
                      "byte_extract:1,1,n; http.request_body; byte_test:1,=,n,0;)",
                      traffic)
                  .column("alert", "src_port"),
              "1");
}

TEST(Keywords, Buffers) {
    expect_hit_and_miss(
        "http", in_headers,
        {
            {R"(http.user_agent; content:"a"; bsize:2;)", "User-Agent: ab", "User-Agent: abc"},
            {R"(content:"a"; http_user_agent; content:"b"; distance:0; http_user_agent;)",
             "User-Agent: ab", "User-Agent: ba"},
            {R"(pcre:"/^a$/V";)", "User-Agent: a", "Cookie: a"},
            {R"(http.user_agent; content:!"a";)", "User-Agent: b", "Cookie: b"},
            {"urilen:5<>5; http.referer; absent;", "Cookie: a", "Referer: a"},
            {"http.referer; absent;", "Cookie: a", "Referer: a"},
            {R"(http.referer; absent:or_else; content:"a";)", "Cookie: b", "Referer: b"},
            {R"(http.request_header; content:"A"; content:"2";)", "A: 2", "A: 1\r\nB: 2"},
            {R"(http.request_header; content:"A"; http.request_header; content:"2";)",
             "A: 1\r\nB: 2", "A: 1"},
            {R"(http.uri; content:"path"; pkt_data; content:"raw";)", "A: raw", "A: cooked"},
        });
}

TEST(Keywords, Transforms) {
    const auto bytes = [](Bytes digits) { return decode_hex(digits).value(); };
    const std::string body = "http.request_body; ";
    expect_hit_and_miss(
        "http", in_body,
        {
            {body + R"(dotprefix; content:".a.test";)", "a.test", "ba.test"},
            {body + R"(domain; content:"b.co.uk"; bsize:7;)", "a.b.co.uk", "b.co.uk.com"},
            {body + R"(domain; content:"b.com"; bsize:5;)", "a\0.b.com"s, "b.com\0.c.com"s},
            {body + R"(tld; bsize:>0;)", "a.lan", "localhost"},
            {body + R"(from_base64:mode rfc2045; content:"foo"; endswith;)", "Zm9vYg", "Zm9vYg=="},
            {body + R"(tld; content:"co.uk"; bsize:5;)", "a.b.co.uk", "co.uk.com"},
            {body + R"(strip_whitespace; content:"ab";)", "a \t\r\nb", "a_b"},
            {body + R"(compress_whitespace; content:"a b";)", "a \t b", "ab"},
            {body + R"(to_lowercase; content:"a[";)", "A[", "A{"},
            {body + R"(to_lowercase; content:"a"; content:!"A";)", "A", "B"},
            {body + R"(to_uppercase; content:"A{";)", "a{", "a["},
            {body + R"(to_md5; content:"|90 01 50 98 3c d2 4f b0|"; bsize:16;)", "abc", "abd"},
            {body + R"(to_sha1; content:"|a9 99 3e 36 47 06 81 6a|"; bsize:20;)", "abc", "abd"},
            {body + R"(to_sha256; content:"|ba 78 16 bf 8f 01 cf ea|"; bsize:32;)", "abc", "abd"},
            {body + R"(url_decode; content:"a b%zA";)", "a+b%z%41", "a%2bb%z%41"},
            {body + R"(header_lowercase; content:"|0a|b: C";)", "A: x\nB: C", "A: x\nB: c"},
            {body + R"(strip_pseudo_headers; content:"b"; startswith;)", ":a\r\nb", "a\r\nb"},
            {body + R"x(pcrexform:"=(\w+)"; content:"b"; bsize:1;)x", "a=b&c", "b=a&b"},
            {body + R"(xor:"0102"; content:"```";)", "aba", "aaa"},
            {body + R"(from_base64; content:"foo";)", "Zm9v", "Zm 9v"},
            {body + R"(from_base64:offset 1,mode rfc2045; content:"foo";)", "xZm 9v", "Zm9v"},
            {body + R"(zlib_deflate; content:"abc";)", bytes("789c4b4c4a0600024d0127"), "abc"},
            {body + R"(gunzip; content:"abc";)",
             bytes("1f8b08000000000000034b4c4a0600c241243503000000"), "abc"},
            {body + R"(url_decode; strip_whitespace; to_lowercase; content:"ab";)", "A%20B",
             "A%21B"},
        });
}

TEST(Keywords, SuffixesComeFromTheFileThatASettingNames) {
    const std::string rule =
        R"(alert http any any -> any any (http.request_body; domain; content:"a.b.test";))";
    const auto run = [&](const std::string& name) {
        return inspect(rule, in_body("www.a.b.test", 1),
                       {"public-suffix-file: $DIR/" + name, {{"list", "test\nb.test\n"}}});
    };
    EXPECT_EQ(run("list").column("alert", "src_port"), "1");
    EXPECT_EQ(inspect(rule, in_body("www.a.b.test", 1)).alerts(), "");
    EXPECT_THAT(run("absent").messages, testing::HasSubstr("public-suffix-file: cannot read"));
}

TEST(Keywords, Headers) {
    using namespace build;
    using namespace tcp_flag;
    const auto flagged = [](unsigned flags) {
        return tcp({}, {.flags = static_cast<std::uint8_t>(flags)});
    };
    const std::string plain = udp({}, {});
    const std::string v6 = udp({"fd00::1", "fd00::2"}, {});
    std::string corrupt = udp({}, {.payload = "a"});
    corrupt.back() = 'b';
    for (const auto& [options, hit, miss] : std::initializer_list<KeywordCase>{
             {"ttl:<64;", udp({.ttl = 63}, {}), plain},
             {"ttl:62-64;", udp({.ttl = 63}, {}), plain},
             {"id:7;", udp({.id = 7}, {}), plain},
             {"tos:x08;", udp({.tos = 8}, {}), plain},
             {"sameip;", udp({"10.0.0.1", "10.0.0.1"}, {}), plain},
             {"ip_proto:ICMP;", icmp({}, {}), plain},
             {"ipopts:rr;", udp({.options = "\7\3\4\0"s}, {}), plain},
             {"fragbits:D;", udp({.dont_fragment = true}, {}), plain},
             {"fragbits:M; fragoffset:>0;", fragment({}, {.offset = 8, .content = "12345678"}),
              fragment({.id = 2}, {.content = "12345678"})},
             {"fragoffset:2;", fragment({}, {.offset = 16, .content = "12345678"}), plain},
             {"flags:S;", flagged(syn), flagged(syn | ack)},
             {"flags:S,CE;", flagged(syn | ece | cwr), flagged(syn | psh)},
             {"flags:SA+;", flagged(syn | ack | psh), flagged(syn)},
             {"flags:*FR;", flagged(rst | ack), flagged(ack)},
             {"flags:!A;", flagged(syn), flagged(ack)},
             {"flags:0;", flagged(0), plain},
             {"seq:5; ack:6; window:7;",
              tcp({}, {.sequence = 5, .acknowledgement = 6, .window = 7}), tcp({}, {})},
             {"tcp.mss:!536;", tcp({}, {.options = "\2\4\5\xb4"}), plain},
             {"tcp.wscale:>10;", tcp({}, {.options = "\3\3\x0b"}),
              tcp({}, {.options = "\3\3\x0a"})},
             {"itype:8; icode:0; icmp_id:3; icmp_seq:4;", icmp({}, {8, 0, 3, 4}),
              icmp({}, {8, 0, 4, 3})},
             {R"(ipv4.hdr; content:"|11|"; offset:9; depth:1;)", plain, icmp({}, {})},
             {"ipv6.hdr; bsize:40;", v6, plain},
             {R"(udp.hdr; content:"|00 08|"; offset:4; depth:2;)", plain, corrupt},
             {R"(ip.dst; content:"|c0 00 02 01|";)", plain, udp(Ip{}.reversed(), {})},
             {"udpv4-csum:invalid;", corrupt, plain},
             {"decode-event:udp.hlen_too_small;", datagram({}, ip_protocol::udp, "1234"), plain},
         }) {
        const Inspection result = inspect("alert ip any any -> any any (" + options + ")",
                                          Traffic{}.send(hit).send(miss));
        EXPECT_EQ(result.messages + result.alerts(), "1@1") << options;
    }
    EXPECT_EQ(inspect("alert ip any any -> any any (fragbits:M+D;)",
                      Traffic{}.send(fragment({}, {.content = "12345678"})))
                  .alerts(),
              "1@1");
}

struct RuleCase {
    std::string rule, alerts;
};

TEST(Keywords, AddressesPortsAndVlans) {
    const Traffic traffic =
        Traffic{}.udp("").udp_reply("").send(build::udp({"fd00::1", "fd00::2"}, {}), {{5, 6}});
    for (const auto& [rule, alerts] : std::initializer_list<RuleCase>{
             {"alert udp $HOME_NET any -> $EXTERNAL_NET 7 ()", "1@1"},
             {"alert udp $HOME_NET any <> any 7 ()", "1@1 1@2"},
             {"alert udp [10.0.0.1,192.0.2.1] any <> [192.0.2.1,10.0.0.1] 0: ()", "1@1 1@2"},
             {"alert udp !$HOME_NET any -> any any (dsize:0;)", "1@2"},
             {"alert udp any !7 -> any [1:100,!53] ()", "1@1"},
             {"alert ipv6 any any -> any any ()", "1@3"},
             {"alert tcp any any -> any any ()", ""},
             {"alert ip any any -> any any (vlan.id:6;)", "1@3"},
             {"alert ip any any -> any any (vlan.id:6,0;)", ""},
             {"alert ip any any -> any any (vlan.id:6,-1; vlan.layers:2;)", "1@3"},
         })
        EXPECT_EQ(inspect(rule, traffic).alerts(), alerts) << rule;
}

TEST(Keywords, Flows) {
    const Traffic traffic =
        TcpConversation{}.client("GET / HTTP/1.1\r\n\r\n").server().wait(5).client();
    for (const auto& [options, alerts] : std::initializer_list<RuleCase>{
             {"flow:to_client;", "1@2 1@5"},
             {"flow:established,from_client; dsize:>0;", "1@4"},
             {"flow:to_server; flow:not_established;", "1@1 1@3"},
             {"tcp.session:setup;", "1@1 1@2 1@3"},
             {"flow.pkts:both,>1;", "1@5 1@6"},
             {"flow.age:>4;", "1@6"},
             {"flow.pkts:toclient,2;", "1@5 1@6"},
             {"flow.pkts_toserver:1;", "1@1 1@2"},
             {"flow.bytes:either,<55;", "1@1 1@2 1@3 1@4"},
             {"stream_size:client,>,10; dsize:0;", "1@5 1@6"},
             {"app-layer-protocol:http; flow:to_server;", "1@6"},
             {"app-layer-protocol:!http; flow:to_server;", ""},
         })
        EXPECT_EQ(inspect("alert tcp any any -> any any (" + options + ")", traffic).alerts(),
                  alerts)
            << options;
    EXPECT_EQ(inspect("alert http:request_complete any any -> any any ()", traffic).alerts(),
              "1@6");
}

TEST(Keywords, APacketWithoutAFlowGoesToTheServer) {
    Traffic traffic = Traffic{}.send(build::datagram({}, 89, "ospf")).udp("");
    traffic.frames.back().bytes.replace(12, 2, "\x88\xb5");  // and one without IP goes nowhere
    for (const auto& [options, alerts] : std::initializer_list<RuleCase>{
             {"flow:to_server;", "1@1"},
             {"flow:from_client,no_stream; ttl:>0;", "1@1"},
             {"flowint:n,+,1;", "1@1"},
             {"flow:to_client;", ""},
             {"flow:to_server,stateless;", ""},
             {"flow:not_established;", ""},
             {"flow:no_frag;", ""},
         })
        EXPECT_EQ(inspect("alert ip any any -> any any (" + options + ")", traffic).alerts(),
                  alerts)
            << options;
}

TEST(RuleFiles, ThatCanNeverMatchAreRefused) {
    for (const auto& [rule, cause] : std::initializer_list<RuleCase>{
             {"alert dns any any -> any any (http.uri; bsize:1;)", "another protocol"},
             {"alert tcp any any -> any any (http.uri; bsize:1; dns.opcode:0;)",
              "another protocol"},
             {R"(alert http any any -> any any (urilen:3; http.uri; content:"/abc";))",
              "too short"},
             {"alert ip any any -> any any (ttl:&1=2;)", "no value can be"},
             {R"(alert http any any -> any any (pcre:"/^Evil/W";))", "lower case"},
         })
        EXPECT_THAT(inspect(rule, Traffic{}.udp("")).messages, testing::HasSubstr(cause)) << rule;
    EXPECT_EQ(inspect("alert doh2 any any -> any any (http.uri; bsize:1; dns.opcode:0;)",
                      Traffic{}.udp(""))
                  .messages,
              "");
}

TEST(RuleFiles, FindTheirClassesInTheConfiguredFileThenBesideThemThenBuiltIn) {
    std::string rules;
    for (const std::string name : {"own", "local", "coin-mining", "Trojan-Activity", "novel"})
        rules += "alert udp any any -> any any (classtype:" + name + ";)\n";
    const Inspection result = inspect(rules, Traffic{}.udp(""),
                                      {"classification-file: $DIR/named",
                                       {{"named", "config classification: own,Named,5"},
                                        {"classification.config",
                                         "config classification: own,Beside,6\n"
                                         "config classification: local,Beside,7\n"
                                         "config classification: coin-mining,Beside,8"}}});
    EXPECT_EQ(result.column("alert", "alert.severity"), "1 3 5 7 8");
    EXPECT_THAT(result.values("alert", "alert.category"),
                testing::ElementsAre("Trojan or other malware activity", "novel", "Named", "Beside",
                                     "Beside"));
    EXPECT_THAT(result.messages,
                testing::HasSubstr("defines 1 of the classes that rules name, such as 'novel'"));
}

TEST(RuleFiles, AreReadAsPeopleSaveThemAndEachFaultHasItsLine) {
    const Inspection result = inspect(
        "\xef\xbb\xbf# saved on Windows\r\n"
        "\t alert\tudp any any -> any [6, 7] (sid:1;)\r\n"
        "alert udp any any -> any any \\\r\n   (sid:2;)\r\n"
        "alert udp any any -> any any (ttl:1; sid:3; rev:1;)\r\n"
        "alert udp any any -> any any (sid:3; rev:2;)\r\n"
        "alert udp any any -> any any (sid:3; rev:2;)\r\n"
        "alert tls any any -> any any (http.uri; bsize:1; sid:4;)\r\n"
        "alert http any any -> any any (http.uri; bsize:1; http.stat_code; bsize:1; sid:5;)\r\n"
        "alert http any any -> any any (http.uri; bsize:1; dsize:1; sid:6;)\r\n"
        "alert http any any -> any any (http.uri; to_lowercase; content:\"A\"; sid:7;)\r\n",
        Traffic{}.udp(""));
    EXPECT_EQ(result.alerts(), "1@1 2@1 3@1");
    for (const char* message :
         {":7: sid 3 is loaded already", ":8: bsize: it belongs to another protocol",
          ":9: the rule mixes", ":10: keywords for single packets", ":11: a content has 'A'"})
        EXPECT_NE(result.messages.find(message), std::string::npos) << result.messages;
}

}  // namespace
}  // namespace hornbill
