// Each limit of a protocol is hit, and is then counted and named.
#include <gmock/gmock.h>
#include <zlib.h>

#include <map>

#include "app/protocols.h"
#include "testing/ber_builder.h"
#include "testing/cuts.h"
#include "testing/engine_rig.h"
#include "testing/http2_builder.h"
#include "testing/industrial_builder.h"
#include "testing/nfs_builder.h"
#include "testing/quic_builder.h"
#include "testing/smb_builder.h"
#include "testing/warnings.h"
#include "testing/wire_builder.h"
#include "worker/tracked_flow.h"

namespace hornbill::protocol_limits {
namespace {

using namespace std::string_literals;
using std::string;
using wire::counted, wire::number;

struct Case {
    string counter;  // after `unseen.`
    string section;  // YAML, under `app-layer.protocols`
    Traffic traffic;
};

// A limit counts only where something reads what it cuts.
constexpr std::string_view readers = R"(
alert http any any -> any any (file.data; content:"needle"; sid:1;)
alert websocket any any -> any any (websocket.payload; content:"needle"; sid:2;)
alert websocket any any -> any any (frame:websocket.header; content:"needle"; sid:3;)
alert mqtt any any -> any any (mqtt.subscribe.topic; content:"needle"; sid:4;)
alert ssh any any -> any any (ssh.hassh.string; content:"needle"; sid:5;)
alert smb any any -> any any (dcerpc.opnum:99; sid:6;)
)";

// Each turn is acknowledged in segments that fit the window.
Traffic talk(std::uint16_t port, const std::vector<Turn>& turns) {
    constexpr std::size_t segment = 50'000;
    TcpConversation tcp{{}, {.destination_port = port}};
    for (const auto& [direction, bytes] : turns)
        for (std::size_t at = 0; at < bytes.size(); at += segment)
            tcp.send(direction, bytes.substr(at, segment)).send(opposite(direction), "");
    return tcp.close();
}
Traffic say(std::uint16_t port, const string& request, const string& response = "") {
    return talk(port, {from_client(request), from_server(response)});
}

string filler(std::size_t size) { return string(size, 'x'); }  // NOLINT(*-braced-init-list)

template <typename Make>
string each_of(unsigned count, Make make) {
    string all;
    for (unsigned index = 0; index < count; ++index) all += make(index);
    return all;
}
string times(unsigned count, const string& text) {
    return each_of(count, [&](unsigned) { return text; });
}

// RFC 8878: a block that repeats one byte 100,000 times; a sound block and then a faulty one.
string zstd_bomb() { return "\x28\xb5\x2f\xfd\0\x50\x03\x35\x0cx"s; }
string damaged_zstd() { return "\x28\xb5\x2f\xfd\0\x50\x28\0\0hello\x06\0\0rest"s; }

std::vector<Case> http_cases() {
    const auto config = [](const string& pairs) {
        return "http.libhtp.default-config: {" + pairs + "}";
    };
    const auto message = [](const string& start, const string& fields, const string& body = "") {
        return fmt::format("{}\r\nHost: a\r\n{}Content-Length: {}\r\n\r\n{}", start, fields,
                           body.size(), body);
    };
    const string get = "GET / HTTP/1.1", post = "POST / HTTP/1.1", ok = "HTTP/1.1 200 OK";
    const auto fetch = [&](const string& fields, const string& body) {
        return say(80, message(get, ""), message(ok, fields, body));
    };
    const auto range = [&](const string& bytes, const string& body) {
        return message(ok, "Content-Range: bytes " + bytes + "\r\n", body);
    };
    const string zstd = "Content-Encoding: zstd\r\n";
    return {
        {"http.request_body_limit", config("request-body-limit: 4"),
         say(80, message(post, "", "12345"))},
        {"http.response_body_limit", config("response-body-limit: 4"), fetch("", "12345")},
        {"http.max_tx", config("max-tx: 1"), say(80, times(2, message(get, "")))},
        {"transaction_limit", config("max-tx: 9999"), say(80, times(4200, get + "\r\n\r\n"))},
        {"http.line_length", config("meta-field-limit: 64"), say(80, get + "\r\nA: " + filler(99))},
        {"http.fields", config("headers-limit: 1"), say(80, message(get, "A: 1\r\nB: 2\r\n"))},
        {"http.repeated_fields", "", say(80, message(get, times(70, "A: 1\r\n")))},
        {"http.compression_layers", "", fetch("Content-Encoding: br, br, br\r\n", "")},
        {"http.compression_bomb", config("compression-bomb-limit: 1, response-body-limit: 0"),
         fetch(zstd, zstd_bomb())},
        {"http.decompression", "", fetch(zstd, damaged_zstd())},
        {"http.swf_depth", config("swf-decompression: {enabled: yes, compress-depth: 1}"),
         fetch("", "CWS\x0asize\x78\x9c")},
        {"http.uploads", "",
         say(80,
             message(post, "Content-Type: multipart/form-data; boundary=" + filler(300) + "\r\n",
                     "-"))},
        {"http.ranges", "http.byterange.memcap: 4",
         say(80, times(3, message(get, "")),
             range("1-3/4", "234") + range("2-3/4", "34") + range("0-1/4", "12"))},
        {"http.early_tunnel_data", "", say(80, "CONNECT a:443 HTTP/1.1\r\n\r\n" + filler(120'000))},
        {"file_name_length", "",
         say(80, message("GET /" + filler(5000) + " HTTP/1.1", ""), message(ok, "", "1"))},
    };
}

std::vector<Case> http2_cases() {
    using namespace http2::made;
    const auto send = [](const string& frames) {
        return say(80, string{http2::client_preface} + frames);
    };
    const auto upload = [&](const string& fields, const string& frames) {
        return send(headers("\x83" + fields, 0) + frames);
    };
    const string zstd = field("content-encoding", "zstd");
    const string update = frame(http2::FrameType::window_update, 0, 1, number(1, 4));
    return {
        {"http2.max_streams", "http2.max-streams: 1",
         send(headers("\x82") + headers("\x82", end_stream, 3))},
        {"http2.max_frames", "http2.max-frames: 1", upload("", update + update)},
        {"http2.header_size", "http2.max-reassembly-size: 4", upload(field("a", "12345"), "")},
        {"http2.table_size", "http2.max-table-size: 16", send(headers("\x3f\x01\x82"))},
        {"http2.compression_bomb", "http2.compression-bomb-limit: 1",
         upload(zstd, data(zstd_bomb()))},
        {"http2.decompression", "", upload(zstd, data(damaged_zstd()))},
        {"http2.dns_length", "",
         upload(field("content-type", "application/dns-message"),
                times(5, data(filler(16'000), 0)))},
    };
}

std::vector<Case> websocket_cases() {
    const auto send = [](const string& frames) {
        const string upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
        return talk(80, {from_client("GET / HTTP/1.1\r\n" + upgrade),
                         from_server("HTTP/1.1 101 Switching Protocols\r\n" + upgrade),
                         from_client(frames)});
    };
    const string plain = filler(65'000);
    string packed(125, '\0');
    uLongf size = packed.size();
    EXPECT_EQ(compress(as_octets(packed.data()), &size, as_octets(plain.data()), plain.size()),
              Z_OK);
    const string without_zlibs_wrapping = packed.substr(2, size - 6);
    return {
        {"websocket.payload_size", "websocket.max-payload-size: 4",
         send("\x81" + counted("12345", 1))},
        {"websocket.compression_bomb", "",
         send(times(300, "\xc1" + counted(without_zlibs_wrapping, 1)))},
        {"open_frames", "", send(times(300, "\x81\0"s))},
    };
}

std::vector<Case> line_cases() {
    const auto after_greeting = [](std::uint16_t port, const string& greeting) {
        return [=](const string& commands, const string& replies = "") {
            return talk(port, {from_server(greeting), from_client(commands), from_server(replies)});
        };
    };
    const auto smtp = after_greeting(25, "220 a ESMTP\r\n");
    const auto ftp = after_greeting(21, "220 FTP\r\n");
    const auto pop3 = after_greeting(110, "+OK POP3\r\n");
    const string hello = "EHLO a\r\n", mail = "MAIL FROM:<a@b>\r\n", rcpt = "RCPT TO:<c@d>\r\n";
    const string nested = each_of(33, [](unsigned depth) {
        return fmt::format("Content-Type: multipart/mixed; boundary=b{0}x\r\n\r\n--b{0}x\r\n",
                           depth);
    });
    std::vector<Turn> announcements{from_server("220 FTP\r\n"), from_client("USER a\r\n"),
                                    from_server("230 ok\r\n")};
    for (unsigned port = 1024; port <= 1024 + 16'384; ++port) {
        announcements.push_back(from_client("EPSV\r\n"));
        announcements.push_back(from_server(fmt::format("229 ok (|||{}|)\r\n", port)));
        announcements.push_back(from_client("RETR a\r\n"));
        announcements.push_back(from_server("550 no\r\n"));
    }
    return {
        {"smtp.max_tx", "smtp.max-tx: 0", smtp(hello + mail + "RSET\r\n" + mail)},
        {"smtp.unanswered_commands", "", smtp(hello + times(65'536, "NOOP\r\n"))},
        {"smtp.line_length", "", smtp(hello + filler(5000) + "\r\n")},
        {"smtp.mime_parts", "",
         talk(25, {from_server("220 a\r\n"), from_client(hello + mail + rcpt + "DATA\r\n"),
                   from_server(times(3, "250 ok\r\n") + "354 go\r\n"), from_client(nested)})},
        {"smtp.list_size", "", smtp(hello + mail + times(4097, rcpt))},
        {"ftp.max_tx", "ftp.max-tx: 1", ftp(times(4, "USER a\r\n"))},
        {"ftp.line_length", "ftp.max-line-length: 16", ftp("USER " + filler(20) + "\r\n")},
        {"ftp.reply_size", "", ftp("USER a\r\n", times(1100, "230-a\r\n"))},
        {"announced_connections", "", talk(21, announcements)},
        {"unforeseen_connections", "",
         say(2121, "USER a\r\n" + times(99, "NOOP\r\n") + "PORT 1,1,1,1,1,1\r\nLIST\r\n")},
        {"pop3.max_tx", "pop3.max-tx: 1", pop3(times(4, "USER a\r\n"))},
        {"pop3.line_length", "", pop3("USER " + filler(5000) + "\r\n")},
        {"pop3.response_size", "", pop3("LIST\r\n", "+OK\r\n" + times(300, filler(998) + "\r\n"))},
        {"sip.message_length", "",
         say(5060, "INVITE sip:a SIP/2.0\r\nContent-Length: 70000\r\n\r\n")},
        {"ssh.banner_length", "", say(22, "SSH-2.0-" + filler(300) + "\r\n")},
        {"ssh.key_exchange_length", "",
         say(22, "SSH-2.0-a\r\n" + number(70'000, 4) + number(20, 2))},
        {"rfb.text_length", "",
         talk(5900, {from_server("RFB 003.003\n"), from_client("RFB 003.003\n"),
                     from_server(number(70'000, 8))})},
    };
}

std::vector<Case> smb_cases() {
    namespace rpc = dcerpc::wire;
    namespace two = smb::wire::two;
    const auto with_file = [](const string& requests, bool is_pipe = false) {
        return talk(
            445, {from_client(two::connect(R"(\\a\b)")), from_server(two::connected(is_pipe)),
                  from_client(two::create(is_pipe ? "svcctl" : "f")), from_server(two::created()),
                  from_client(requests)});
    };
    const string binds = each_of(
        256, [](unsigned context) { return rpc::bind(static_cast<std::uint16_t>(context)); });
    return {
        {"smb.max_tx", "smb.max-tx: 1", say(445, two::compound(two::close(), two::close()))},
        {"smb.chunk_size", "smb.max-write-size: 4", with_file(two::write(0, "12345"))},
        {"smb.queue", "smb.max-write-queue-cnt: 1",
         with_file(two::write(0, "1") + two::write(5, "2") + two::write(9, "3"))},
        {"smb.stub_size", "smb.dcerpc.max-stub-size: 4",
         with_file(two::transceive(rpc::request(1, 1, "12345")), true)},
        {"smb.caches", "smb.max-read-offset-cache-size: 1",
         with_file(two::read(8, 0) + two::read(9, 0))},
        {"dcerpc.max_tx", "dcerpc.max-tx: 0",
         say(135, rpc::request(1, 1, "") + rpc::request(2, 1, ""))},
        {"dcerpc.stub_size", "dcerpc.max-stub-size: 4", say(135, rpc::request(1, 1, "12345"))},
        {"dcerpc.interfaces", "", say(135, binds)},
    };
}

std::vector<Case> nfs_cases() {
    using namespace nfs::made;
    using nfs::made::write;
    const string lookups = record(lookup(1)) + record(lookup(2));
    const string other_file = reply(2, words({0}) + opaque("other") + words({0, 0}));
    return {
        {"nfs.max_tx", "nfs.max-tx: 0", say(2049, lookups)},
        {"nfs.message_length", "", say(2049, lookups + words({20U << 20U}))},
        {"nfs.requests", "nfs.max-requests: 1", say(2049, lookups)},
        {"nfs.names", "nfs.max-names: 1", say(2049, lookups, record(found()) + record(other_file))},
        {"nfs.queue", "",
         say(2049, each_of(300, [](unsigned at) { return record(write(at, 2 * at, "x")); }))},
        {"nfs.file_versions", "",
         say(2049, each_of(20, [](unsigned at) { return record(write(at, 0, filler(at + 1))); }))},
    };
}

std::vector<Case> ber_cases() {
    using ber::element, ber::octets, ber::sequence_of, ber::tagged;
    const auto ldap = [](int id, unsigned operation, const string& fields) {
        return sequence_of(ber::number(id) + element(operation, fields));
    };
    const auto search = [&](int id) {
        return ldap(id, 0x63,
                    octets("") + times(2, ber::number(0, 10)) + times(2, ber::number(0)) +
                        element(1, "\xff") + element(0x87, "cn") + sequence_of(""));
    };
    const string entry = ldap(1, 0x64, octets("cn=a") + sequence_of(""));
    const string kerberos =
        element(0x6a, sequence_of(tagged(1, ber::number(5)) + tagged(2, ber::number(10)) +
                                  tagged(4, sequence_of(tagged(2, element(27, "A.TEST"))))));
    return {
        {"ldap.max_tx", "ldap.max-tx: 0", say(389, search(1) + search(2))},
        {"ldap.message_length", "",
         say(389, search(1) + "\x30\x84" + number(20U << 20U, 4) + ber::number(2) + "\x63")},
        {"ldap.responses", "ldap.max-responses: 1", say(389, search(1), times(3, entry))},
        {"krb5.message_length", "",
         say(88, counted(kerberos, 4) + number(2U << 20U, 4) + kerberos)},
    };
}

std::vector<Case> industrial_cases() {
    using namespace industrial;
    const auto dnp3 = [](const string& pair) { return "dnp3: {enabled: yes, " + pair + "}"; };
    return {
        {"modbus.request_flood", "modbus: {enabled: yes, request-flood: 1}",
         say(502, times(2, modbus_message("07")))},
        {"dnp3.max_tx", dnp3("max-tx: 1"), say(20000, times(2, dnp3_frame(from_master, "@ab")))},
        {"dnp3.points", dnp3("max-points: 1"), say(20000, dnp3_request("02 010100 0001 00"))},
        {"dnp3.objects", dnp3("max-objects: 1"), say(20000, dnp3_request("01 3c0206 3c0306"))},
        {"dnp3.message_length", dnp3(""), say(20000, dnp3_frames(from_master, filler(17'000)))},
        {"enip.max_tx", "enip.max-tx: 1", say(44818, times(2, enip_message(4)))},
    };
}

std::vector<Case> binary_cases() {
    const string connect =
        "\x10" + counted(counted("MQTT", 2) + "\4\2\0\x3c"s + counted("id", 2), 1);
    const auto publish = [](unsigned id) {
        return "\x34" + counted(counted("t", 2) + number(id + 1, 2) + filler(30), 1);
    };
    const string subscribe = "\x82" + counted(number(1, 2) + times(2, counted("t", 2) + "\1"), 1);
    const string received = "\x50\2" + number(1, 2);
    const string startup = number(16, 4) + number(0x30000, 4) + "user\0a\0\0"s;
    const string query = "Q" + number(6, 4) + "a\0"s;
    const string long_name = times(17, counted(filler(63), 1)) + '\0';
    const string hello = "\x16\3\1" + counted(tls::client_hello(""), 2);
    const string quic_packet = quic::made::initial(quic::made::crypto(65'535, "x"));
    return {
        {"mqtt.max_tx", "mqtt.max-tx: 1", say(1883, connect + each_of(3, publish))},
        {"mqtt.message_length", "mqtt.max-msg-length: 20", say(1883, connect + publish(0))},
        {"mqtt.messages", "mqtt.max-messages: 1", say(1883, connect + publish(0), received)},
        {"mqtt.topics", "mqtt.subscribe-topic-match-limit: 1", say(1883, connect + subscribe)},
        {"pgsql.max_tx", "pgsql: {enabled: yes, max-tx: 1}", say(5432, startup + times(4, query))},
        {"pgsql.message_length", "pgsql.enabled: yes",
         say(5432, startup + "Q" + number(2U << 20U, 4))},
        {"dns.name_length", "",
         say(53, counted(number(1, 6) + wire::zeros(6) + long_name + "\0\1\0\1"s, 2))},
        {"tls.record_length", "", say(443, hello + "\x16\3\3" + number(20'000, 2))},
        {"tls.handshake_length", "",
         say(443, hello, "\x16\3\3" + counted("\x0b" + number(300'000, 3), 2))},
        {"quic.hello_length", "", Traffic{}.send(build::udp({}, {40000, 443, quic_packet}))},
    };
}

std::vector<const CounterRow*> all_limit_rows() {
    std::vector<const CounterRow*> rows{&counter_named("unseen.transaction_limit")};
    for (const CounterRow& row : common_limit_rows) rows.push_back(&row);
    for (const Protocol* protocol : all_protocols())
        for (const CounterRow& row : protocol->limits)
            if (std::ranges::find(rows, &row) == rows.end()) rows.push_back(&row);
    return rows;
}

Inspection run(const string& section, const Traffic& traffic, std::string_view rules = readers) {
    return inspect(rules, traffic,
                   {.yaml = section.empty() ? "" : "app-layer.protocols." + section});
}

TEST(ProtocolLimits, EachIsCountedOnceForAFlowAndNamed) {
    std::map<string, Case> cases;
    for (const auto make : {http_cases, http2_cases, websocket_cases, line_cases, smb_cases,
                            nfs_cases, ber_cases, industrial_cases, binary_cases})
        for (Case& each : make()) cases["unseen." + each.counter] = std::move(each);

    const std::vector<const CounterRow*> rows = all_limit_rows();
    EXPECT_EQ(cases.size(), rows.size());
    for (const CounterRow* row : rows) {
        SCOPED_TRACE(row->name);
        const auto found = cases.find(string{row->name});
        ASSERT_NE(found, cases.end()) << "no case hits it";
        const Inspection result = run(found->second.section, found->second.traffic);
        EXPECT_EQ(result.stats.named(row->name), 1);
        EXPECT_THAT(warnings_of(result.stats), testing::HasSubstr(fmt::format("1 {}", row->help)));
        EXPECT_THAT(warnings_of(result.stats), testing::HasSubstr(string{row->cure}));
    }
}

TEST(ProtocolLimits, BodyThatFitsOrThatNothingReadsIsNoLoss) {
    const auto cuts = [](const string& body, std::string_view rules) {
        const Traffic traffic = say(80, "GET / HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n" + body);
        return run("http.libhtp.default-config.response-body-limit: 4", traffic, rules)
            .stats.named("unseen.http.response_body_limit");
    };
    EXPECT_EQ(cuts("12345", readers), 1);
    EXPECT_EQ(cuts("1234", readers), 0);
    EXPECT_EQ(cuts("12345", R"(alert http any any -> any any (http.uri; content:"a";))"), 0);
}

TEST(ProtocolCounters, HaveSuricatasNamesAndOrder) {
    const Stats stats = run("", say(80, "GET / HTTP/1.1\r\n\r\n")).stats;
    string listed;
    for (const Stats::Entry& entry : stats.entries())
        if (entry.name.starts_with("app_layer."))
            listed += fmt::format("{}={} ", after(entry.name, 10), entry.value);
    EXPECT_THAT(listed, testing::StartsWith(
                            "flow.failed_tcp=0 error.failed_tcp.gap=0 flow.http=1 tx.http=1 "
                            "error.http.gap=0 error.http.alloc=0 error.http.parser=0 "
                            "error.http.internal=0 flow.ftp=0 "));
    EXPECT_THAT(listed, testing::HasSubstr(
                            "flow.snmp=0 flow.failed_udp=0 flow.dcerpc_udp=0 tx.dcerpc_udp=0 "
                            "error.dcerpc_udp.alloc=0 "));
    EXPECT_EQ(stats["http.memuse"], 0);  // all flows have ended
}

TEST(ProtocolCounters, CountTheConnectionsThatAreStillAnnounced) {
    const Traffic traffic =
        talk(21, {from_server("220 FTP\r\n"), from_client("USER a\r\nEPSV\r\n"),
                  from_server("230 ok\r\n229 ok (|||2000|)\r\n"), from_client("RETR a\r\n")});
    EXPECT_EQ(run("", traffic).stats["app_layer.expectations"], 1);
}

TEST(ProtocolCounters, MemoryIsChargedToAProtocolWhileItsParserLasts) {
    Pool pool;
    std::int64_t total = 0;
    {
        MemoryAccount account{total};
        ByteBuffer kept{pool};
        {
            const MemoryMeter meter{pool, account};
            kept.append(filler(1000));
        }
        EXPECT_GE(total, 1000);
        EXPECT_EQ(total, static_cast<std::int64_t>(pool.bytes_in_use()));
    }
    EXPECT_EQ(total, 0);
}

TEST(ProtocolChange, LastAlertsOfTheOldProtocolNameTheExpectedOne) {
    const Traffic traffic =
        talk(25, {from_server("220 a\r\n"), from_client("EHLO a\r\n"), from_server("250 ok\r\n"),
                  from_client("STARTTLS\r\n"), from_server("220 go\r\n")});
    const Inspection result =
        run("", traffic, R"(alert tcp any any -> any any (flow:only_stream; content:"220 go";))");
    EXPECT_EQ(result.column("alert", "app_proto_expected"), "tls");
}

}  // namespace
}  // namespace hornbill::protocol_limits
