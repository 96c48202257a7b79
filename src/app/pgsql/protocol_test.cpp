#include "app/pgsql/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/secrets.h"
#include "testing/wire_builder.h"

namespace hornbill::pgsql {
namespace {

using enum Direction;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;
using wire::counted, wire::number, wire::zeros;

std::string strings(std::initializer_list<std::string_view> texts) {
    std::string joined;
    for (const std::string_view text : texts) (joined += text) += '\0';
    return joined;
}

std::string opening(const std::string& body) { return number(body.size() + 4, 4) + body; }
std::string message(char type, const std::string& body) { return type + opening(body); }
std::string ssl_request() { return opening(number(80877103, 4)); }
std::string query(std::string_view text) { return message('Q', strings({text})); }
std::string done(std::string_view tag) { return message('C', strings({tag})) + message('Z', "I"); }

std::vector<Turn> session() {
    const std::string row = message('D', number(2, 2) + counted("abc", 4) + number(UINT32_MAX, 4));
    return {
        from_client(ssl_request()),
        from_server("N"),
        from_client(opening(number(0x30000, 4) + strings({"user", "me", "DateStyle", "ISO", ""}))),
        from_server(message('R', number(3, 4))),
        from_client(message('p', strings({"secret"}))),
        from_server(message('R', zeros(4)) + message('S', strings({"TimeZone", "UTC"})) +
                    message('K', number(5, 4) + number(6, 4)) + message('Z', "I")),
        from_client(query("SELECT a, b")),
        from_server(message('T', number(2, 2)) + row + row + done("SELECT 2")),
        from_client(query("oops")),
        from_server(message('E', strings({"SERROR", "Mbad", ""})) + message('Z', "I")),
        from_client(message('X', ""))};
}

TEST(PgsqlRecognition, NeedsThePortAndAMessage) {
    const auto recognise = [](Bytes bytes, bool likely = true) {
        return protocol.recognise({bytes, to_server, Transport::tcp, likely});
    };
    EXPECT_FALSE(protocol.enabled_by_default);
    EXPECT_EQ(recognise(ssl_request()), Recognition::yes);
    EXPECT_EQ(recognise(query("SELECT 1")), Recognition::yes);
    EXPECT_EQ(recognise(ssl_request(), false), Recognition::no);
    EXPECT_EQ(recognise(zeros(3)), Recognition::undecided);
    EXPECT_EQ(recognise("GET /index.html HTTP/1.1\r\n"), Recognition::no);
}

TEST(PgsqlLog, PairsRequestsWithResponses) {
    EXPECT_EQ(
        outcome_of(protocol, {}, session()),
        R"({"pgsql":{"tx_id":1,"request":{"message":"SSL Request"},"response":{"ssl_accepted":false}}})"
        "\n"
        R"({"pgsql":{"tx_id":2,"request":{"protocol_version":"3.0","startup_parameters":)"
        R"({"user":"me","optional_parameters":[{"date_style":"ISO"}]}},)"
        R"("response":{"message":"authentication_cleartext_password"}}})"
        "\n"
        R"({"pgsql":{"tx_id":3,"request":{"password_redacted":true},"response":)"
        R"({"message":"authentication_ok","parameter_status":[{"time_zone":"UTC"}],)"
        R"("process_id":5,"secret_key":6}}})"
        "\n"
        R"({"pgsql":{"tx_id":4,"request":{"simple_query":"SELECT a, b"},"response":)"
        R"({"field_count":2,"data_rows":2,"data_size":6,"command_completed":"SELECT 2"}}})"
        "\n"
        R"({"pgsql":{"tx_id":5,"request":{"simple_query":"oops"},"response":)"
        R"({"severity_localizable":"ERROR","message":"bad"}}})"
        "\n"
        R"({"pgsql":{"tx_id":6,"request":{"message":"termination_message"}}})"
        "\n");
}

TEST(PgsqlLog, HasThePasswordOnlyIfAsked) {
    ParserRig rig{protocol};
    for (const Turn& turn : session()) rig.send(turn.direction, turn.bytes);
    EXPECT_THAT(rig.records("passwords: yes"), HasSubstr(R"("request":{"password":"secret"})"));
    ByteBuffer alert;
    JsonWriter json{alert};
    protocol.make_describer({})(json, rig.transaction(2));
    EXPECT_THAT(std::string{alert.view()}, HasSubstr(R"("request":{"password_redacted":true})"));
    EXPECT_THAT(rig.buffer("pgsql.query", to_server, 2), IsEmpty());
    EXPECT_THAT(rig.buffer("pgsql.query", to_server, 3), ElementsAre("SELECT a, b"));
}

TEST(PgsqlLog, HasAPasswordInAQueryOnlyIfAsked) {
    ParserRig rig{protocol};
    rig.client(query("ALTER ROLE a Password 'it''s sesame'; SELECT password FROM t WHERE b='c'"));
    expect_logged_only_if_asked(protocol, rig, "sesame");
    EXPECT_THAT(rig.records(),
                HasSubstr("ALTER ROLE a Password ''; SELECT password FROM t WHERE b='c'"));
}

TEST(PgsqlLog, CountsWhatIsCopied) {
    const std::string data = message('d', "12\n") + message('d', "3\n") + message('c', "");
    const std::string columns = zeros(1) + number(1, 2) + zeros(2);
    ParserRig rig{protocol};
    rig.client(query("in")).server(message('G', columns)).client(data).server(done("COPY 2"));
    rig.client(query("out")).server(message('H', columns) + data + done("COPY 2"));
    EXPECT_THAT(
        rig.records(),
        AllOf(HasSubstr(R"("response":{"copy_in_response":{"columns":1}})"),
              HasSubstr(R"("tx_id":2,"request":{"copy_data_in":{"msg_count":2,"data_size":5})"),
              HasSubstr(R"("copy_data_out":{"row_count":2,"data_size":5})")));
}

TEST(PgsqlParser, HandsOverToTls) {
    ParserRig rig{protocol, {.section = "stream-depth: 0"}};
    rig.client(ssl_request()).server("S\x16\x03");
    ASSERT_TRUE(rig.conversation.requests.switch_protocol);
    EXPECT_EQ(rig.conversation.requests.switch_protocol->expected, "tls");
    EXPECT_EQ(rig.unused(to_client), "\x16\x03");
    EXPECT_EQ(rig.conversation.requests.stream_depth, 0U);
}

TEST(PgsqlEvents, NameEachFault) {
    const std::vector<std::pair<Turn, std::string_view>> cases{
        {from_client('Q' + number(3, 4)), "invalid_length"},
        {from_server(message('Z', "")), "invalid_length"},
        {from_client(opening(number(0x90000, 4))), "malformed_request"},
        {from_server(message('R', number(99, 4))), "malformed_response"},
        {from_client(query("b") + query("c") + query("d")), "too_many_transactions"},
    };
    for (const auto& [turn, event] : cases) {
        ParserRig rig{protocol, {.section = "max-tx: 2"}};
        EXPECT_THAT(rig.client(query("a")).send(turn.direction, turn.bytes).events(),
                    ElementsAre(event));
    }
}

TEST(PgsqlParser, GoesOnAfterAGap) {
    ParserRig rig{protocol};
    rig.gap(to_server, 9).client("rest of a query").client(query("next"));
    EXPECT_THAT(rig.buffer("pgsql.query", to_server), ElementsAre("next"));
}

TEST(PgsqlParser, IsNotUpsetByAnyCut) { expect_any_cut_is_harmless(protocol, {}, session()); }

}  // namespace
}  // namespace hornbill::pgsql
