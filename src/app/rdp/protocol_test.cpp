#include "app/rdp/protocol.h"

#include <gmock/gmock.h>

#include "testing/ber_builder.h"
#include "testing/cuts.h"

namespace hornbill::rdp {
namespace {

using std::string;
using testing::HasSubstr;

string big_endian(std::size_t value, std::size_t size) {
    ByteBuffer bytes;
    append_big_endian(bytes, value, size);
    return string{bytes.view()};
}
string little_endian(std::size_t value, std::size_t size) {
    const string bytes = big_endian(value, size);
    return {bytes.rbegin(), bytes.rend()};
}
string le16(std::size_t value) { return little_endian(value, 2); }
string le32(std::size_t value) { return little_endian(value, 4); }
string padded(string bytes, std::size_t size) {
    bytes.resize(size);
    return bytes;
}
string sized(const string& bytes, std::size_t size) {
    return big_endian(bytes.size(), size) + bytes;
}

string packet(const string& content) {
    return le16(3) + big_endian(content.size() + 4, 2) + content;
}
string greeting(const char* code, const string& rest) {
    return packet(sized(padded(code, 6) + rest, 1));
}
string negotiation(char type, char flags, unsigned value) {
    return string{type, flags} + le16(8) + le32(value);
}
string request() { return greeting("\xe0", "Cookie: mstshash=ann\r\n" + negotiation(1, 9, 3)); }
string response() { return greeting("\xd0", negotiation(2, 0x0b, 2)); }

string block(unsigned type, const string& content) {
    return le16(type) + le16(content.size() + 4) + content;
}
string core_start() {
    const string name = le16('P') + le16(0xe9) + le16(0xd83d) + le16(0xde00);
    return le32(0x80004) + le16(800) + le16(600) + le16(0xca01) + le16(0xaa03) + le32(0x407) +
           le32(7601) + padded(name, 32) + le32(4) + le32(0) + le32(12) + padded("", 64);
}
string core_end() {
    return le16(0xca01) + le16(1) + le32(0) + le16(24) + le16(7) + le16(0x821) + padded("7", 64) +
           le16(6) + le32(0) + le32(300) + le32(200) + le16(90) + le32(150) + le32(120);
}
string connect_request(const string& blocks) {
    return packet("\x02\xf0\x80\x7f\x65 parameters Duca" + big_endian(0x8000 + blocks.size(), 2) +
                  blocks);
}
string tls_handshake(const string& messages) { return "\x16\x03\x03" + sized(messages, 2); }
string certificates() {
    using namespace ber;
    const string certificate = sequence_of(sequence_of(tagged(0, number(2)) + number(0xabc)));
    return tls_handshake('\2' + sized("hello", 3) + '\x0b' +
                         sized(sized(sized(certificate, 3), 3), 3));
}

TEST(RdpRecognition, NeedsALikelyPortAndATpktHeader) {
    const auto answer = [](const string& bytes, bool likely) {
        return protocol.recognise({bytes, Direction::to_server, Transport::tcp, likely});
    };
    EXPECT_EQ(answer(request(), true), Recognition::yes);
    EXPECT_EQ(answer(request(), false), Recognition::no);
    EXPECT_EQ(answer(certificates(), true), Recognition::no);
}

TEST(RdpRecord, DescribesEachKindOfMessage) {
    const string channels = block(0xc003, le32(9) + padded("rdpdr", 12) + padded("cliprdr", 12));
    const std::vector<std::pair<Turn, string>> cases{
        {from_client(request()),
         R"("initial_request","cookie":"ann",)"
         R"("flags":["restricted_admin_mode_required","correlation_info_present"])"},
        {from_server(response()),
         R"("initial_response",)"
         R"("server_supports":["extended_client_data","dynvc_gfx","restricted_admin"],)"
         R"("protocol":"hybrid")"},
        {from_server(greeting("\xd0", negotiation(3, 0, 5))),
         R"("initial_response","error_code":5,"reason":"hybrid required by server")"},
        {from_client(connect_request(block(0xc001, core_start() + core_end()) +
                                     block(0xc004, "other") + channels)),
         R"("connect_request","client":{"version":"v5","desktop_width":800,"desktop_height":600,)"
         R"("color_depth":24,"keyboard_layout":"de-DE","build":"Windows 7 SP1",)"
         "\"client_name\":\"P\u00e9\U0001f600\","
         R"("keyboard_type":"enhanced","function_keys":12,"product_id":1,)"
         R"("capabilities":["support_errinfo_pdf","valid_connection_type"],"id":"7",)"
         R"("connection_hint":"lan","physical_width":300,"physical_height":200,)"
         R"("desktop_orientation":90,"scale_factor":150},"channels":["rdpdr","cliprdr"])"},
        {from_server(packet("\x02\xf0\x80\x7f\x66")), R"("connect_response")"},
        {from_server(certificates()), R"("tls_handshake","x509_serials":["abc"])"},
    };
    for (const auto& [turn, expected] : cases)
        EXPECT_EQ(ParserRig{protocol}.send(turn.direction, turn.bytes).records(),
                  R"({"rdp":{"tx_id":1,"event_type":)" + expected + "}}\n");
}

TEST(RdpRecord, LeavesOutWhatAnOldClientDoesNotSend) {
    const string record =
        ParserRig{protocol}.client(connect_request(block(0xc001, core_start()))).records();
    EXPECT_THAT(record, HasSubstr(R"("color_depth":8,)"));
    EXPECT_THAT(record, HasSubstr(R"("function_keys":12}}})"));
}

TEST(RdpParser, StopsOnceNothingMoreCanBeRead) {
    for (const string& last : {certificates(), "\x17\x03\x03" + sized("secret", 2)}) {
        ParserRig rig{protocol};
        rig.client(request()).server(response()).client(tls_handshake("hello"));
        EXPECT_FALSE(rig.conversation.requests.stop_parsing);
        EXPECT_TRUE(rig.server(last).conversation.requests.stop_parsing);
        EXPECT_FALSE(rig.failed);
    }
}

TEST(RdpParser, ReadsAStreamWhereverItIsCut) {
    expect_any_cut_is_harmless(
        protocol, {},
        {from_client(request()), from_server(response()),
         from_client(connect_request(block(0xc001, core_start()))), from_server(certificates())});
}

}  // namespace
}  // namespace hornbill::rdp
