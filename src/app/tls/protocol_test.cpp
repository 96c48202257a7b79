#include "app/tls/protocol.h"

#include <gmock/gmock.h>

#include "app/tls/handshake.h"
#include "base/text.h"
#include "codec/base64.h"
#include "codec/digests.h"
#include "testing/parser_rig.h"
#include "testing/tls_builder.h"

namespace hornbill::tls {
namespace {

using namespace std::string_literals;
using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const ParserRig::Options with_ja3{.section = "ja3-fingerprints: yes"};
const std::string leaf = TestCertificate{}.encoded();
const std::string root = TestCertificate{.subject = common_name("Root")}.encoded();
const std::string offer = client_hello(
    sni("a.test") + extension(0x2a2a, "") + extension(10, sized(2, code_list({29, 23}))) +
    extension(11, sized(1, "\0"s)) + extension(13, sized(2, code_list({0x0403}))) +
    extension(16, sized(2, sized(1, "h2") + sized(1, "http/1.1"))) +
    extension(43, sized(1, code_list({0x3a3a, 0x0304, 0x0303}))));
const std::string answer_12 = server_hello() + certificates({leaf, root}) + message(14, "");
const std::string answer_13 = server_hello(extension(43, code_list({0x0304})));
const std::string change_cipher = record(20, "\1");
const std::string secret = record(23, "secret");

std::string handshake(const std::string& messages) { return record(22, messages); }

std::string hex(Bytes bytes, char separator = '\0') {
    ByteBuffer text;
    append_hex(text, bytes, separator);
    return std::string{text.view()};
}

bool is_due(ParserRig& rig) { return protocol.make_recorder({})->due(rig.transaction()); }

TEST(TlsRecognition, GoesByTheFirstRecord) {
    struct Case {
        std::string bytes;
        Direction direction;
        bool likely;
        Recognition expected;
    };
    using enum Recognition;
    const std::vector<Case> cases{
        {"\x16\x03\x01", to_server, false, yes},
        {"\x16\x03", to_server, false, undecided},
        {"\x16\x03\x04", to_server, true, no},
        {"\x15\x03\x03", to_client, false, yes},
        {"\x17\x03\x03", to_server, false, reversed},
        {"\x80\x2e\x01\0\x02"s, to_server, false, yes},
        {"\x80\x2e\x01\x03\x01", to_server, false, no},
        {"\x80\x2e\x01\x03\x01", to_server, true, yes},
        {"\x01\x03\0\x10"s, to_server, false, no},
        {"G", to_server, true, no},
    };
    for (const Case& row : cases)
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, Transport::tcp, row.likely}),
                  row.expected)
            << printable(row.bytes);
}

TEST(TlsRecord, KeepsWhatFitsOfACertificateListOverTheLimit) {
    const std::string huge(HandshakeReader::longest_message, 'x');
    for (const bool leaf_fits : {true, false}) {
        const std::string answer =
            server_hello() + (leaf_fits ? certificates({leaf, root, huge}) : certificates({huge})) +
            message(14, "");
        ParserRig rig{protocol};
        rig.client(handshake(offer));
        for (std::size_t at = 0; at < answer.size(); at += 16000)
            rig.server(handshake(answer.substr(at, 16000)));
        EXPECT_THAT(rig.events(), ElementsAre("HANDSHAKE_INVALID_LENGTH"));
        EXPECT_THAT(rig.records("extended: yes"), HasSubstr(R"("sni":"a.test")"));
        EXPECT_EQ(rig.buffer("tls.certs", to_client).size(), leaf_fits ? 2U : 0U);
    }
}

TEST(TlsRecord, MayBeAsLongAsCiphertextCanBe) {
    EXPECT_FALSE(ParserRig{protocol}.client(record(23, std::string(16384 + 2048, 'x'))).failed);
}

TEST(TlsBuffers, HoldTheHellosAndTheChain) {
    ParserRig rig{protocol, with_ja3};
    rig.client(handshake(offer)).server(handshake(answer_12));
    const std::string ja3 = "771,49199-4865,0-10-11-13-16-43,29-23,0";
    const std::string ja4 = "t13d0206h2_" + hex(first(sha256("1301,c02f").view(), 6)) + "_" +
                            hex(first(sha256("000a,000b,000d,002b_0403").view(), 6));
    EXPECT_THAT(rig.buffer("tls.sni", to_server), ElementsAre("a.test"));
    EXPECT_THAT(rig.buffer("tls.alpn", to_server), ElementsAre("h2", "http/1.1"));
    EXPECT_THAT(rig.buffer("tls.random_time", to_server), ElementsAre("time"));
    EXPECT_THAT(rig.buffer("tls.random_bytes", to_server), ElementsAre(std::string(28, 'c')));
    EXPECT_THAT(rig.buffer("tls.random", to_client), ElementsAre(std::string(32, 's')));
    EXPECT_THAT(rig.buffer("ja3.string", to_server), ElementsAre(ja3));
    EXPECT_THAT(rig.buffer("ja3.hash", to_server), ElementsAre(hex(md5(ja3).view())));
    EXPECT_THAT(rig.buffer("ja3s.string", to_client), ElementsAre("771,49199,"));
    EXPECT_THAT(rig.buffer("ja4.hash", to_server), ElementsAre(ja4));
    EXPECT_THAT(rig.buffer("tls.cert_subject", to_client), ElementsAre("CN=a.test"));
    EXPECT_THAT(rig.buffer("tls.cert_subject", to_server), IsEmpty());
    EXPECT_THAT(rig.buffer("tls.cert_fingerprint", to_client),
                ElementsAre(hex(sha1(leaf).view(), ':')));
    EXPECT_THAT(rig.buffer("tls.subjectaltname", to_client), ElementsAre("a.test", "b.test"));
    EXPECT_THAT(rig.buffer("tls.certs", to_client), ElementsAre(leaf, root));
}

TEST(TlsBuffers, Ja3IsComputedForRulesUnlessItIsSwitchedOff) {
    const auto computes = [](const ParserRig::Options& options) {
        return !ParserRig{protocol, options}
                    .client(handshake(offer))
                    .buffer("ja3.hash", to_server)
                    .empty();
    };
    EXPECT_FALSE(computes({}));
    EXPECT_TRUE(computes({.demand = {.keywords = {"ja3s.hash"}}}));
    EXPECT_FALSE(
        computes({.section = "ja3-fingerprints: no", .demand = {.keywords = {"ja3.hash"}}}));
}

TEST(TlsKeywords, TestTheServersSide) {
    struct Case {
        std::string_view keyword;
        std::string argument;
        bool holds;
    };
    const std::vector<Case> cases{
        {"tls.version", "1.2", true},
        {"tls.version", "0x0304", false},
        {"ssl_version", "sslv3, tls1.2", true},
        {"ssl_version", "!sslv3,tls1.2", false},
        {"ssl_state", "client_hello|server_hello", true},
        {"ssl_state", "!server_hello", false},
        {"tls.subject", R"("a.te")", true},
        {"tls.issuerdn", R"(!"CN=Root")", false},
        {"tls.fingerprint", hex(sha1(leaf).view(), ':'), true},
        {"tls_cert_notbefore", "1999-02-28<>1999-03", true},
        {"tls_cert_notafter", ">2030", true},
        {"tls_cert_notafter", "<2029-12-31", false},
        {"tls_cert_expired", "", true},
        {"tls_cert_valid", "", false},
        {"tls.cert_chain_len", "2", true},
    };
    ParserRig rig{protocol};
    rig.conversation.now = Time{Seconds{1'893'456'001}};
    rig.client(handshake(offer)).server(handshake(answer_12));
    for (const Case& row : cases)
        EXPECT_EQ(rig.holds(row.keyword, row.argument, to_client), row.holds)
            << row.keyword << ':' << row.argument;
    for (const char* keyword : {"tls.version", "ssl_version", "ssl_state", "tls.fingerprint",
                                "tls_cert_notafter", "tls_cert_valid"})
        EXPECT_THROW(rig.holds(keyword, "x", to_client), Error) << keyword;
}

TEST(TlsLog, DoesNotDependOnSegmentsOrRecords) {
    const auto log = [](const std::string& flight, std::size_t at) {
        ParserRig rig{protocol, with_ja3};
        const std::string request = handshake(offer);
        rig.client(first(request, at)).client(after(request, at));
        rig.server(first(flight, at)).server(after(flight, at));
        EXPECT_THAT(rig.events(), IsEmpty());
        EXPECT_TRUE(is_due(rig));
        return rig.records("extended: yes");
    };
    const std::string whole = log(handshake(answer_12), 0);
    EXPECT_THAT(whole, HasSubstr(R"({"tls":{"subject":"CN=a.test","issuerdn":"CN=Root",)"
                                 R"("subjectaltname":["a.test","b.test"],"serial":"0A:BC",)"));
    EXPECT_THAT(whole, HasSubstr(R"("sni":"a.test","version":"TLS 1.2",)"
                                 R"("notbefore":"1999-02-28T23:59:58",)"));
    for (std::size_t at = 1; at < answer_12.size(); ++at) {
        EXPECT_EQ(log(handshake(answer_12), at), whole);
        EXPECT_EQ(log(handshake(answer_12.substr(0, at)) + handshake(answer_12.substr(at)), 0),
                  whole);
    }
}

TEST(TlsLog, WaitsForARequestedClientCertificate) {
    ParserRig rig{protocol};
    rig.client(handshake(offer))
        .server(handshake(server_hello() + certificates({leaf}) + message(13, "x")));
    EXPECT_FALSE(is_due(rig));
    rig.client(handshake(certificates({root})));
    EXPECT_TRUE(is_due(rig));
    EXPECT_THAT(rig.records("custom: [client_chain]"),
                HasSubstr(R"({"tls":{"client":{"subject":"CN=Root",)"));
}

TEST(TlsLog, ShowsResumptionUnlessToldNotToOrWithoutOptions) {
    ParserRig rig{protocol};
    rig.client(handshake(client_hello("", "id"))).server(handshake(server_hello("", "id")));
    EXPECT_THAT(rig.records(), IsEmpty());
    EXPECT_EQ(rig.records("extended: no"), R"({"tls":{"session_resumed":true}})"
                                           "\n");
    EXPECT_THAT(rig.records("session-resumption: no"), IsEmpty());
}

TEST(TlsLog, WritesCustomFields) {
    ParserRig rig{protocol};
    rig.client(handshake(offer)).server(handshake(answer_13));
    EXPECT_EQ(rig.records("custom: [version, client_handshake, server_handshake]"),
              R"({"tls":{"version":"TLS 1.3","client_handshake":{"version":"TLS 1.3",)"
              R"("ciphers":[49199,4865],"exts":[0,10,11,13,16,43],"sig_algs":[1027]},)"
              R"("server_handshake":{"version":"TLS 1.2","cipher":49199,"exts":[43]}}})"
              "\n");
    EXPECT_THROW(rig.records("custom: [colour]"), Error);
}

TEST(TlsLog, NamesTheProtocolThatStartedIt) {
    ParserRig rig{protocol};
    Memory& memory = rig.conversation.memory();
    protocol.configure({}, {})(memory, {.previous_protocol = "smtp"})
        ->parse(rig.conversation, to_client, handshake(answer_12));
    EXPECT_THAT(rig.records(), HasSubstr(R"("from_proto":"smtp"})"));
}

TEST(TlsLog, NamesDrafts) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {message(2, code_list({0x7f0e}) + std::string(32, 's') + code_list({0x1301})), "<16"},
        {message(2, code_list({0x7f12}) + std::string(32, 's') + code_list({0x1301})), "18"},
        {server_hello(extension(43, code_list({0xfb1a}))), "26-fb"},
    };
    for (const auto& [hello, draft] : cases)
        EXPECT_THAT(ParserRig{protocol}
                        .client(handshake(offer))
                        .server(handshake(hello))
                        .records("extended: yes"),
                    HasSubstr("TLS 1.3 draft-" + draft + '"'));
}

TEST(TlsEncryption, IsHandledAsConfigured) {
    struct Case {
        ParserRig::Options options;
        bool stops_inspection, stops_parsing, bypasses;
    };
    const std::vector<Case> cases{
        {{}, true, true, false},
        {{.demand = {.keywords = {"tls.events"}}}, true, false, false},
        {{.section = "encryption-handling: full"}, false, true, false},
        {{.section = "encryption-handling: bypass"}, false, true, true},
    };
    for (const Case& row : cases) {
        ParserRig rig{protocol, row.options};
        rig.conversation.frames.wanted = 0;
        const Requests& requests = rig.conversation.requests;
        rig.client(handshake(offer)).server(handshake(answer_13) + change_cipher);
        EXPECT_FALSE(requests.stop_payload_inspection);
        rig.server(first(secret, 7));
        EXPECT_THAT(rig.unused(to_client), IsEmpty());
        EXPECT_EQ(requests.stop_parsing, row.bypasses);
        rig.client(change_cipher);
        EXPECT_EQ(requests.stop_payload_inspection, row.stops_inspection);
        EXPECT_EQ(requests.stop_parsing, row.stops_parsing);
        EXPECT_EQ(requests.bypass, row.bypasses);
    }
}

TEST(TlsFrames, AreMarkedToTheEndIfWanted) {
    ParserRig rig{protocol};
    rig.client(handshake(offer) + change_cipher).server(handshake(answer_13) + secret);
    EXPECT_FALSE(rig.conversation.requests.stop_parsing);
    EXPECT_THAT(ParserRig{protocol}.client(first(record(21, "\1\0"s), 6)).frames(to_server),
                ElementsAre("hdr 0+5", "pdu 0+7", "data 5+2", "alert 5+2"));
    EXPECT_THAT(ParserRig{protocol}.server("\x80\x02\x04x").frames(to_client),
                ElementsAre("ssl2.hdr 0+3", "ssl2.pdu 0+4"));
}

TEST(TlsExport, WritesTheChainAsPem) {
    ParserRig rig{protocol};
    rig.client(handshake(offer)).server(handshake(answer_12));
    ByteBuffer pem;
    ByteBuffer summary;
    EXPECT_FALSE(protocol.export_certificates(rig.transaction(), to_server, pem, summary));
    ASSERT_TRUE(protocol.export_certificates(rig.transaction(), to_client, pem, summary));
    std::vector<std::string> chain;
    std::string text;
    for (const std::string_view line : split(pem.view(), '\n')) {
        EXPECT_LE(line.size(), 64);
        if (line == "-----END CERTIFICATE-----")
            chain.push_back(decode_base64(std::exchange(text, "")).value());
        if (!line.starts_with('-')) text += line;
    }
    EXPECT_THAT(chain, ElementsAre(leaf, root));
    EXPECT_THAT(summary.view(),
                HasSubstr("TLS SUBJECT:       CN=a.test\nTLS ISSUERDN:      CN=Root\n"));
}

TEST(TlsEncryption, EarlyDataDoesNotEndInspection) {
    ParserRig rig{protocol};
    rig.client(handshake(client_hello(extension(42, ""))) + secret);
    EXPECT_FALSE(rig.conversation.requests.stop_payload_inspection);
}

TEST(Ssl2, HelloMayOpenALaterVersion) {
    const std::string hello = "\x80\x09\x01\x03\x01"s + std::string(6, '\0');
    for (std::size_t at = 0; at < hello.size(); ++at) {
        ParserRig rig{protocol};
        rig.client(first(hello, at)).client(after(hello, at));
        EXPECT_TRUE(rig.holds("ssl_version", "tls1.0", to_server));
        EXPECT_TRUE(rig.holds("ssl_state", "client_hello", to_server));
        EXPECT_THAT(rig.server(handshake(answer_12)).records(), HasSubstr("CN=a.test"));
    }
}

TEST(Ssl2, ParsingStopsOnceBothEndsEncrypt) {
    ParserRig rig{protocol};
    rig.client("\x80\x07\x01\0\x02\0\0\0\0"s).server("\x80\x02\x04x").client("\x80\x02\x03x");
    EXPECT_TRUE(rig.holds("ssl_version", "sslv2", to_client));
    EXPECT_FALSE(rig.conversation.requests.stop_parsing);
    EXPECT_TRUE(rig.server("\x80\x02\x05x").conversation.requests.stop_parsing);
}

TEST(TlsEvents, NameWhatIsWrong) {
    struct Case {
        std::string bytes;
        std::string_view event;
        bool fatal;
    };
    const std::string oversized = "\x01" + big_endian(HandshakeReader::longest_message + 1, 3);
    const std::vector<Case> cases{
        {record(25, "x"), "INVALID_RECORD_TYPE", true},
        {record(22, "x", 0x0505), "INVALID_RECORD_VERSION", true},
        {record(22, ""), "INVALID_RECORD_LENGTH", true},
        {record(23, std::string(20000, 'x')), "INVALID_RECORD_LENGTH", true},
        {record(21, "x"), "INVALID_ALERT_MESSAGE", true},
        {record(24, "\x01\x40\0"s), "OVERFLOW_HEARTBEAT_MESSAGE", true},
        {record(24, "\x01\0\x01x"s), "INVALID_HEARTBEAT_MESSAGE", true},
        {"\x80\x02\0x"s, "ERROR_MESSAGE_ENCOUNTERED", false},
        {"\x80\x02\x01x", "INVALID_SSL_RECORD", true},
        {handshake(message(99, "x")), "INVALID_HANDSHAKE_MESSAGE", false},
        {handshake(message(1, "short")), "HANDSHAKE_INVALID_LENGTH", false},
        {handshake(oversized), "HANDSHAKE_INVALID_LENGTH", false},
        {handshake(client_hello(sni("a", 1))), "INVALID_SNI_TYPE", false},
        {handshake(client_hello(sni(""))), "INVALID_SNI_LENGTH", false},
        {handshake(client_hello(sni("a") + sni("b"))), "MULTIPLE_SNI_EXTENSIONS", false},
        {handshake(message(11, sized(3, "\1\1\1"))), "INVALID_CERTIFICATE", false},
        {handshake(certificates({leaf.substr(0, 3)})), "CERTIFICATE_INVALID_LENGTH", false},
    };
    for (const Case& row : cases) {
        ParserRig rig{protocol};
        EXPECT_THAT(rig.client(row.bytes).events(), ElementsAre(row.event));
        EXPECT_EQ(rig.failed, row.fatal) << row.event;
    }
}

TEST(TlsEvents, AnEncryptedHeartbeatMustNotGrow) {
    ParserRig rig{protocol};
    rig.client(change_cipher + record(24, "ping")).server(record(24, "pong"));
    EXPECT_THAT(rig.events(), IsEmpty());
    rig.client(record(24, "ping")).server(record(24, "pong and a key"));
    EXPECT_THAT(rig.events(), ElementsAre("DATALEAK_HEARTBEAT_MISMATCH"));
}

TEST(TlsProgress, AFatalAlertFinishesBothDirections) {
    ParserRig rig{protocol};
    rig.client(handshake(offer)).server(record(21, "\2("));
    for (const Direction direction : both_directions)
        EXPECT_EQ(rig.transaction().progress[direction], protocol.complete(direction));
}

}  // namespace
}  // namespace hornbill::tls
