#include "app/websocket/protocol.h"

#include <gmock/gmock.h>

#include "base/encoding.h"
#include "testing/cuts.h"
#include "testing/support.h"

namespace hornbill::websocket {
namespace {

using namespace std::string_literals;
using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;

ParserRig::Options reading(const std::string& section = "") {
    return {.section = section, .demand = {.keywords = {"websocket.payload"}}};
}

std::string pdu(unsigned first_byte, const std::string& payload) {
    ByteBuffer header;
    append_big_endian(header, first_byte, 1);
    if (payload.size() >= 126) header.append('\x7e');
    append_big_endian(header, payload.size(), payload.size() >= 126 ? 2 : 1);
    return std::string{header.view()} + payload;
}

std::vector<std::string> payloads(ParserRig& rig) {
    std::vector<std::string> all;
    for (std::size_t index = 0; index < rig.conversation.opened(); ++index)
        all.push_back(rig.buffer("websocket.payload", to_server, index).at(0));
    return all;
}

// RFC 6455, section 5.7, and RFC 7692, section 7.2.3. Each says "Hello".
const std::string masked = "\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58";
const std::string deflated = "\xf2\x48\xcd\xc9\xc9\x07\0"s;
const std::string deflated_again = "\xf2\0\x11\0\0"s;
const std::string deflated_finally = "\xf3\x48\xcd\xc9\xc9\x07\0\0"s;

TEST(WebSocket, IsRecognisedOnlyWhenAnnounced) {
    EXPECT_EQ(protocol.recognise({masked, to_server, Transport::tcp, true}), Recognition::yes);
    EXPECT_EQ(protocol.recognise({masked, to_server, Transport::tcp, false}), Recognition::no);
    EXPECT_EQ(protocol.recognise({"\xb1", to_server, Transport::tcp, true}), Recognition::no);
}

TEST(WebSocket, PayloadsAreUnmaskedJoinedAndInflated) {
    const std::string long_text(300, 'x');
    const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
        {masked, {"Hello"}},
        {pdu(0x82, long_text), {long_text}},
        {"\x82\x7f\0\0\0\0\0\0\0\2hi"s, {"hi"}},
        {pdu(0x01, "Hel") + pdu(0x89, "?") + pdu(0x80, "lo") + pdu(0x81, "!"),
         {"Hel", "?", "Hello", "!"}},
        {pdu(0xc1, deflated) + pdu(0xc1, deflated_again), {"Hello", "Hello"}},
        {pdu(0xc1, deflated_finally) + pdu(0xc1, deflated), {"Hello", "Hello"}},
        {pdu(0x41, "") + pdu(0x80, deflated), {"", "Hello"}},
        {pdu(0xc1, "\7plain") + pdu(0xc1, deflated), {"\7plain", "Hello"}},
    };
    for (const auto& [bytes, expected] : cases)
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            ParserRig rig{protocol, reading()};
            ASSERT_EQ(payloads(rig.client(first(bytes, at)).client(after(bytes, at))), expected);
        }
}

TEST(WebSocket, LimitCutsPayloads) {
    ParserRig rig{protocol, reading("max-payload-size: 8")};
    rig.client(pdu(0x81, "0123456789") + pdu(0x01, "01234") + pdu(0x80, "56789"));
    rig.client(pdu(0xc1, "\x4a\x4c\x84\x01\x00\x00"s));  // ten times "a"
    EXPECT_THAT(payloads(rig), ElementsAre("01234567", "01234", "01234567", "aaaaaaaa"));
    EXPECT_THAT(rig.events(), ElementsAre("skip_end_of_payload", "reassembly_limit_reached"));
}

TEST(WebSocket, FindsItsFramesAfterAGap) {
    ParserRig rig{protocol, reading("max-payload-size: 5")};
    rig.client("\x81\x09-----").gap(to_server, 3).client('-' + masked);
    EXPECT_THAT(payloads(rig), ElementsAre("-----", "Hello"));
    rig.client(masked.substr(0, 7)).gap(to_server, 3).client('-' + masked);
    rig.gap(to_server, 99).client("the end of a frame").client(masked + masked);
    EXPECT_THAT(payloads(rig), ElementsAre("-----", "Hello", "Hello", "Hello", "Hello"));
}

TEST(WebSocket, KeywordsFramesAndRecord) {
    ParserRig rig{protocol};
    rig.client(masked).server(pdu(0x43, ""));
    EXPECT_TRUE(rig.holds("websocket.opcode", "text", to_server));
    EXPECT_TRUE(rig.holds("websocket.flags", "fin, !comp", to_server));
    EXPECT_FALSE(rig.holds("websocket.flags", "!comp", to_client, 1));
    EXPECT_TRUE(rig.holds("websocket.flags", "&0x40=0x40", to_client, 1));
    EXPECT_TRUE(rig.holds("websocket.mask", "0x37fa213d", to_server));
    EXPECT_FALSE(rig.holds("websocket.mask", "!1", to_client, 1));
    EXPECT_THAT(error_of([&] { rig.holds("websocket.flags", "fin,!fin", to_server); }),
                HasSubstr("twice"));
    EXPECT_THAT(rig.frames(to_server), ElementsAre("header 0+6", "pdu 0+11", "data 6+5"));
    EXPECT_EQ(rig.records(), R"({"websocket":{"fin":true,"mask":939139389,"opcode":"text"}}
{"websocket":{"fin":false,"opcode":"unknown-3"}}
)");
}

TEST(WebSocket, AnyCutIsHarmless) {
    expect_any_cut_is_harmless(protocol, reading("max-payload-size: 100"),
                               {from_client(masked + masked),
                                from_server(pdu(0x82, std::string(200, 'x')) + pdu(0x88, ""))});
}

TEST(WebSocket, ABurstOfMessagesTakesBoundedMemory) {
    const auto burst_of = [](const std::string& message) {
        std::string burst;
        for (std::size_t i = 0; i < 2 * Conversation::most_transactions; ++i) burst += message;
        return burst;
    };
    EXPECT_EQ(ParserRig{protocol}.client(burst_of(pdu(0x89, ""))).conversation.opened(),
              Conversation::most_transactions + 1);

    const std::string bomb =
        decode_hex("edc13101000000c2a0aceb5fc21a1e4001000000000000000000000000000000000000f060")
            .value();  // 20 kB
    ParserRig rig{protocol, reading()};
    EXPECT_TRUE(rig.client(burst_of(pdu(0xc2, bomb))).failed);
    EXPECT_LT(rig.conversation.opened(), 1000U);
    EXPECT_THAT(rig.events(), ElementsAre("reassembly_limit_reached"));
}

}  // namespace
}  // namespace hornbill::websocket
