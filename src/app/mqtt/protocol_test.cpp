#include "app/mqtt/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/secrets.h"
#include "testing/support.h"
#include "testing/wire_builder.h"

namespace hornbill::mqtt {
namespace {

using enum Direction;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Not;
using wire::bytes, wire::counted, wire::number;

std::string text(const std::string& content) { return counted(content, 2); }
// For bodies of under 128 bytes.
std::string packet(std::uint8_t type_and_flags, const std::string& body) {
    return bytes({type_and_flags}) + counted(body, 1);
}

std::string connect_3() {
    return packet(0x10, text("MQTT") + bytes({4, 0x02, 0, 60}) + text("id"));
}
std::string connack_3() { return packet(0x20, bytes({1, 0})); }
std::string connect_5() {
    return packet(0x10, text("MQTT") + bytes({5, 0xc6, 0, 60}) +
                            counted(bytes({33, 0, 20, 38}) + text("k") + text("v"), 1) +
                            text("id") + counted(bytes({11, 0x80, 1}), 1) + text("last") +
                            text("bye") + text("me") + text("secret"));
}
std::string publish(unsigned id) { return packet(0x32, text("t") + number(id, 2) + "hello"); }
std::string subscribe() {
    return packet(0x82,
                  number(1, 2) + text("abc") + "\1" + text("def") + "\2" + text("ghi") + "\1");
}

std::vector<Turn> session_5() {
    return {from_client(connect_5()),
            from_server(packet(0x20, bytes({0, 0, 0}))),
            from_client(packet(0x3d, text("t") + bytes({0, 7, 0}) + "hello")),
            from_server(packet(0x50, bytes({0, 7, 16}))),
            from_client(packet(0x62, bytes({0, 7}))),
            from_server(packet(0x70, bytes({0, 7}))),
            from_client(packet(0xc0, "") + packet(0xe0, bytes({4, 0})))};
}

TEST(MqttRecognition, NeedsThePortAndASoundHeader) {
    EXPECT_EQ(protocol.recognise({connect_3(), to_server, Transport::tcp, true}), Recognition::yes);
    EXPECT_EQ(protocol.recognise({connect_3(), to_server, Transport::tcp, false}), Recognition::no);
    EXPECT_EQ(protocol.recognise({"\x10\x80", to_server, Transport::tcp, true}),
              Recognition::undecided);
    EXPECT_EQ(protocol.recognise({"\x36\x01", to_server, Transport::tcp, true}), Recognition::no);
}

TEST(MqttLog, HasAMessageWithItsAcknowledgements) {
    const std::string plain = R"({"qos":0,"retain":false,"dup":false)";
    EXPECT_EQ(
        outcome_of(protocol, {}, session_5()),
        R"({"mqtt":{"connect":)" + plain +
            R"(,"protocol_string":"MQTT","protocol_version":5,"client_id":"id",)"
            R"("flags":{"username":true,"password":true,"will_retain":false,"will":true,)"
            R"("clean_session":true},"username":"me","will":{"topic":"last","message":"bye",)"
            R"("properties":{"subscription_identifier":128}},)"
            R"("properties":{"user_properties":[{"key":"k","value":"v"}],)"
            R"("receive_maximum":20,"k":"v"}},"connack":)" +
            plain +
            R"(,"session_present":false,"return_code":0}}})"
            "\n"
            R"({"mqtt":{"publish":{"qos":2,"retain":true,"dup":true,"message_id":7,"topic":"t",)"
            R"("message":"hello"},"pubrec":)" +
            plain +
            R"(,"message_id":7,"reason_code":16},)"
            R"("pubrel":{"qos":1,"retain":false,"dup":false,"message_id":7,"reason_code":0},)"
            R"("pubcomp":)" +
            plain +
            R"(,"message_id":7,"reason_code":0}}})"
            "\n"
            R"({"mqtt":{"pingreq":)" +
            plain +
            "}}}\n"
            R"({"mqtt":{"disconnect":)" +
            plain +
            R"(,"reason_code":4}}})"
            "\n");
}

TEST(MqttLog, HasThePasswordOnlyIfAsked) {
    ParserRig rig{protocol};
    rig.client(connect_5());
    expect_logged_only_if_asked(protocol, rig, "secret");
    rig.client(packet(
        0xf0,
        "\x18" + counted(bytes({22}) + text("sesame") + bytes({21}) + text("OAUTH2-JWT"), 1)));
    expect_logged_only_if_asked(protocol, rig, "sesame");
}

TEST(MqttKeywords, MatchALoneReasonForDisconnecting) {
    ParserRig rig{protocol};
    rig.client(connect_5()).client(packet(0xe0, "\x87"));
    EXPECT_TRUE(rig.holds("mqtt.reason_code", "135", to_server, 1));
}

TEST(MqttLog, HasNoKeyTwice) {
    const std::string properties =
        bytes({38}) + text("k") + text("old") + bytes({35, 0, 1, 38}) + text("k") + text("new");
    ParserRig rig{protocol};
    rig.client(connect_5()).client(packet(0x30, text("t") + counted(properties, 1)));
    EXPECT_THAT(rig.records(),
                HasSubstr(R"("properties":{"user_properties":[{"key":"k","value":"old"},)"
                          R"({"key":"k","value":"new"}],"topic_alias":1,"k":"new"})"));
}

TEST(MqttLog, LimitsText) {
    ParserRig rig{protocol};
    rig.client(subscribe()).client(packet(0x30, text("t") + "abc\xc3\xa9"));
    EXPECT_THAT(
        rig.records("string-log-limit: 4"),
        AllOf(
            HasSubstr(
                R"([{"topic":"abc","qos":1},{"topic":"d[truncated 2 additional bytes]","qos":2}])"),
            HasSubstr(R"("message":"abc[truncated 1 additional byte]"})")));
    EXPECT_THAT(rig.records("string-log-limit: 0"), Not(HasSubstr("truncated")));
}

TEST(MqttKeywords, SeeEachMessageOfTheExchange) {
    struct Case {
        std::size_t exchange;
        std::string_view keyword, argument;
        bool holds;
    };
    ParserRig rig{protocol};
    for (const Turn& turn : session_5()) rig.send(turn.direction, turn.bytes);
    for (const Case& each : {Case{0, "mqtt.type", "CONNACK", true},
                             {0, "mqtt.type", "publish", false},
                             {0, "mqtt.connect.flags", "will, !will_retain,username", true},
                             {0, "mqtt.connect.flags", "!password", false},
                             {0, "mqtt.connect.flags", "0xc6", true},
                             {0, "mqtt.connack.session_present", "no", true},
                             {0, "mqtt.connack.session_present", "true", false},
                             {1, "mqtt.protocol_version", "5", true},
                             {1, "mqtt.flags", "dup,retain", true},
                             {1, "mqtt.flags", "dup,!retain", false},
                             {1, "mqtt.qos", "2", true},
                             {1, "mqtt.reason_code", "16", true},
                             {2, "mqtt.reason_code", "0", false}})
        EXPECT_EQ(rig.holds(each.keyword, each.argument, to_server, each.exchange), each.holds)
            << each.keyword << ':' << each.argument;
    EXPECT_THAT(rig.buffer("mqtt.connect.password", to_server), ElementsAre("secret"));
    EXPECT_THAT(rig.buffer("mqtt.publish.message", to_server, 1), ElementsAre("hello"));
    EXPECT_THAT(error_of([&] { rig.holds("mqtt.flags", "dup,!dup", to_server); }),
                HasSubstr("repeated"));
    EXPECT_THAT(error_of([&] { rig.holds("mqtt.flags", "will", to_server); }), HasSubstr("'will'"));
}

TEST(MqttBuffers, HaveTopicsUpToTheLimit) {
    ParserRig rig{protocol,
                  {.section = "subscribe-topic-match-limit: 2",
                   .demand = {.keywords = {"mqtt.subscribe.topic"}}}};
    EXPECT_THAT(rig.client(subscribe()).buffer("mqtt.subscribe.topic", to_server),
                ElementsAre("abc", "def"));
    EXPECT_THAT(rig.buffer("mqtt.unsubscribe.topic", to_server), IsEmpty());
}

TEST(MqttEvents, NameEachFault) {
    const std::string received = packet(0x50, number(1, 2));
    const std::vector<std::pair<std::string, std::string_view>> cases{
        {connack_3(), "missing_connect"},
        {packet(0x40, number(9, 2)), "missing_publish"},
        {packet(0x90, number(9, 3)), "missing_subscribe"},
        {packet(0xb0, number(9, 2)), "missing_unsubscribe"},
        {connect_3(), "double_connect"},
        {packet(0x36, text("t") + number(1, 2)), "invalid_qos_level"},
        {packet(0x00, ""), "unassigned_msg_type"},
        {packet(0x30, number(9, 2)), "malformed_traffic"},
        {"\x30\xff\xff\xff\xff", "malformed_traffic"},
        {publish(1) + publish(2) + publish(3) + publish(4), "too_many_transactions"},
        {publish(1) + received + received, "too_many_messages"},
    };
    for (const auto& [messages, event] : cases) {
        ParserRig rig{protocol, {.section = "max-tx: 3\nmax-messages: 2"}};
        EXPECT_THAT(rig.client(connect_3()).server(connack_3()).client(messages).events(),
                    ElementsAre(event));
    }
    EXPECT_THAT(ParserRig{protocol}.client(publish(1)).events(),
                ElementsAre("unintroduced_message"));
}

TEST(MqttParser, PassesOverALongMessage) {
    ParserRig rig{protocol, {.section = "max-msg-length: 9"}};
    rig.client(publish(1) + packet(0xc0, ""));
    EXPECT_THAT(rig.records(),
                AllOf(HasSubstr(R"("truncated":true,"skipped_length":12})"), HasSubstr("pingreq")));
    EXPECT_THAT(rig.frames(to_server), ElementsAre("pdu 12+2", "header 12+2", "data 14+0"));
}

TEST(MqttParser, GoesOnAfterAGap) {
    ParserRig rig{protocol};
    rig.gap(to_server, 5).client("rest of a payload").client(publish(1));
    EXPECT_THAT(rig.buffer("mqtt.publish.topic", to_server), ElementsAre("t"));
}

TEST(MqttParser, IsNotUpsetByAnyCut) {
    expect_any_cut_is_harmless(protocol, {}, session_5());
    expect_any_cut_is_harmless(protocol, {.section = "max-msg-length: 20"}, session_5());
}

}  // namespace
}  // namespace hornbill::mqtt
