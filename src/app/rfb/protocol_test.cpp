#include "app/rfb/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/secrets.h"
#include "testing/wire_builder.h"

namespace hornbill::rfb {
namespace {

using enum Direction;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;
using wire::bytes, wire::counted, wire::number, wire::zeros;

// The turns after the versions alternate, starting with the server's.
std::vector<Turn> handshake(const std::string& version, const std::vector<std::string>& rest) {
    std::vector<Turn> turns{from_server("RFB 003.008\n"), from_client("RFB " + version + "\n")};
    for (const std::string& each : rest) turns.push_back({opposite(turns.back().direction), each});
    return turns;
}

std::string server_init() {
    return number(640, 2) + number(480, 2) +
           bytes({32, 24, 0, 1, 0, 255, 0, 254, 0, 253, 16, 8, 0}) + zeros(3) + counted("desk", 4);
}

std::vector<Turn> with_password() {
    return handshake("003.008", {"\2\1\2", "\2", std::string(16, 'A'), std::string(16, 'B'),
                                 zeros(4), "\1", server_init()});
}

TEST(RfbRecognition, GoesByTheVersionOnAnyPort) {
    using enum Recognition;
    for (const auto& [line, expected] :
         std::vector<std::pair<Bytes, Recognition>>{{"RFB 003.008\n", yes},
                                                    {"RFB 003", undecided},
                                                    {"RFB is a protocol\n", no},
                                                    {"RFC 003", no}})
        EXPECT_EQ(protocol.recognise({line, to_client, Transport::tcp, false}), expected) << line;
}

TEST(RfbLog, LeavesTheResponseOutOfAlerts) {
    ParserRig rig{protocol};
    for (const Turn& turn : with_password()) rig.send(turn.direction, turn.bytes);
    EXPECT_THAT(alert_objects(protocol, rig), HasSubstr(R"(4141"},"security_result")"));
}

TEST(RfbLog, HasTheWholeHandshake) {
    EXPECT_EQ(outcome_of(protocol, {}, with_password()),
              R"({"rfb":{"server_protocol_version":{"major":"003","minor":"008"},)"
              R"("client_protocol_version":{"major":"003","minor":"008"},"authentication":)"
              R"({"security_type":2,"vnc":{"challenge":"41414141414141414141414141414141",)"
              R"("response":"42424242424242424242424242424242"},"security_result":"OK"},)"
              R"("screen_shared":true,"framebuffer":{"width":640,"height":480,"name":"desk",)"
              R"("pixel_format":{"bits_per_pixel":32,"depth":24,"big_endian":false,)"
              R"("true_color":true,"red_max":255,"green_max":254,"blue_max":253,)"
              R"("red_shift":16,"green_shift":8,"blue_shift":0}}}})"
              "\n");
}

TEST(RfbParser, FollowsEachVersionAndOutcome) {
    const std::string challenge = number(2, 4) + zeros(16);
    const std::vector<std::pair<std::vector<Turn>, std::string>> cases{
        {handshake("003.003", {number(1, 4), "\1", server_init()}), R"("name":"desk")"},
        {handshake("003.007", {"\1\1", "\1\1", server_init()}), R"("name":"desk")"},
        {handshake("003.008", {"\1\1", "\1", zeros(4), "\1", server_init()}), R"("name":"desk")"},
        {handshake("003.008", {zeros(1) + counted("busy", 4)}),
         R"("server_security_failure_reason":"busy")"},
        {handshake("003.003", {challenge, zeros(16), number(1, 4)}), R"("security_result":"FAIL")"},
        {handshake("003.003", {challenge, zeros(16), number(7, 4)}), "\nunknown_security_result\n"},
        {handshake("003.008", {"\1\x1e", "\x1e"}), "\nunimplemented_security_type\n"},
        {handshake("003.003", {zeros(4) + number(1U << 20U, 4)}), "\nmalformed_message\n"},
        {handshake("003.008", {"\1\2\2"}), "\nconfused_state\n"},
    };
    for (const auto& [turns, expected] : cases)
        EXPECT_THAT(outcome_of(protocol, {}, turns), HasSubstr(expected));
    EXPECT_TRUE(ParserRig{protocol}.server("RFB is no version").failed);
}

TEST(RfbKeywords, ReadTheHandshake) {
    ParserRig rig{protocol};
    for (const Turn& turn : with_password()) rig.send(turn.direction, turn.bytes);
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_THAT(rig.buffer("rfb.name", to_client), ElementsAre("desk"));
    EXPECT_TRUE(rig.holds("rfb.sectype", "2", to_server));
    EXPECT_TRUE(rig.holds("rfb.secresult", "ok", to_client));
    EXPECT_FALSE(rig.holds("rfb.secresult", "fail", to_client));
    EXPECT_THAT(rig.frames(to_server),
                ElementsAre("pdu 0+12", "pdu 12+1", "pdu 13+16", "pdu 29+1"));
    EXPECT_TRUE(rig.conversation.requests.stop_parsing);
}

TEST(RfbParser, IsNotUpsetByAnyCut) { expect_any_cut_is_harmless(protocol, {}, with_password()); }

}  // namespace
}  // namespace hornbill::rfb
