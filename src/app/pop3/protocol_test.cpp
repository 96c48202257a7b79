#include "app/pop3/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/secrets.h"

namespace hornbill::pop3 {
namespace {

using enum Direction;
using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

TEST(Pop3Recognition, NeedsALikelyPortOrAPlainGreeting) {
    struct Case {
        Bytes bytes;
        Direction direction;
        bool likely;
        Recognition expected;
    };
    using enum Recognition;
    for (const Case& row : std::vector<Case>{
             {"+OK hi", to_client, true, yes},
             {"+OK hi\r\n", to_client, false, no},
             {"+OK\r\n", to_client, false, no},
             {"+OK POP3 here", to_client, false, undecided},
             {"+OK Dovecot ready.\r\n", to_client, false, yes},
             {"-ER", to_client, true, undecided},
             {"220 hi", to_client, true, no},
             {"CAPA\r\n", to_server, true, yes},
             {"CAPA", to_server, true, undecided},
             {"\x16\x03\x01", to_server, true, no},
         })
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, Transport::tcp, row.likely}),
                  row.expected)
            << row.bytes;
}

std::string record(Bytes request, Bytes header, Bytes data = "", bool success = true) {
    return fmt::format(
        R"({{"pop3":{{{}"response":{{"success":{},"status":"{}","header":"{}","data":[{}]}}}}}})"
        "\n",
        request, success, success ? "OK" : "ERR", header, data);
}

std::string request(Bytes command, Bytes arguments = "") {
    return fmt::format(R"("request":{{"command":"{}","args":[{}]}},)", command, arguments);
}

TEST(Pop3Session, PairsResponsesWithCommands) {
    const std::vector<Turn> turns{
        from_server("+OK hi\r\n"),
        from_client("AUTH PLAIN\r\n"),
        from_server("+ \r\n"),
        from_client("AGEAYg==\r\n"),
        from_server("+OK in\r\n"),
        from_client("list\r\nLIST 1\r\nTOP 9  0\r\nRETR 1\r\nQUIT\r\n"),
        from_server("+OK\r\n1 5\r\n..\r\n.\r\n+OK 1 5\r\n-ERR none\r\n"
                    "+OK\r\nThe end.\r\n+OK no\r\n.\r\n+OK bye\r\n"),
    };
    ParserRig rig{protocol};
    for (const Turn& turn : turns) rig.send(turn.direction, turn.bytes);
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_EQ(rig.records(), record("", "hi") + record(request("AUTH", R"("PLAIN")"), "") +
                                 record(request("<SASL DATA>"), "in") +
                                 record(request("list"), "", R"("1 5",".")") +
                                 record(request("LIST", R"("1")"), "1 5") +
                                 record(request("TOP", R"("9","0")"), "none", "", false) +
                                 record(request("RETR", R"("1")"), "") +
                                 record(request("QUIT"), "bye"));
    expect_any_cut_is_harmless(protocol, {}, turns);
}

TEST(Pop3Record, ShowsPasswordsOnlyIfAsked) {
    for (const Bytes line : {"PASS sesame\r\n", "APOP me sesame\r\n", "AUTH PLAIN sesame\r\n"}) {
        ParserRig rig{protocol};
        expect_logged_only_if_asked(protocol, rig.client(line).server("-ERR not sesame\r\n"),
                                    "sesame");
    }
}

TEST(Pop3Record, HasNoSaslDataEvenWithoutTheChallenges) {
    ParserRig rig{protocol};
    rig.client("AUTH LOGIN\r\nbWU=\r\nc2VzYW1l\r\nSTAT\r\n\r\nXTND\r\n");
    EXPECT_FALSE(rig.failed);
    EXPECT_THAT(
        rig.records("passwords: yes"),
        testing::AllOf(testing::Not(testing::HasSubstr("c2VzYW1l")), testing::HasSubstr("XTND")));
}

TEST(Pop3Session, RaisesEvents) {
    for (const auto& [turn, event] : std::vector<std::pair<Turn, Bytes>>{
             {from_client("USER " + std::string(250, 'x') + "\r\n"), "request_too_long"},
             {from_server("+OK " + std::string(507, 'x') + "\r\n"), "response_too_long"},
             {from_client("DELE\r\n"), "incorrect_argument_count"},
             {from_client("XTND\r\n"), "unknown_command"},
             {from_client("NOOP\r\nNOOP\r\n"), "too_many_transactions"},
         }) {
        ParserRig rig{protocol, {.section = "max-tx: 0"}};
        EXPECT_THAT(rig.send(turn.direction, turn.bytes).events(), ElementsAre(event));
    }
}

TEST(Pop3Session, GoesOnAfterAGapButNotAfterNonsense) {
    ParserRig rig{protocol};
    rig.client("RETR 1\r\nQUIT\r\n").server("+OK\r\nsome").gap(to_client, 9);
    EXPECT_THAT(rig.server("text\r\n.\r\n+OK bye\r\n").records(),
                EndsWith(record(request("QUIT"), "bye")));
    EXPECT_FALSE(rig.failed);
    EXPECT_TRUE(rig.server("text\r\n").failed);
}

TEST(Pop3Session, SetsItsDepthAndHandsOverToTls) {
    ParserRig rig{protocol, {.section = "stream-depth: 0"}};
    const Requests& requests = rig.conversation.requests;
    rig.client("STLS\r\n").server("-ERR\r\n");
    EXPECT_EQ(requests.stream_depth, 0U);
    EXPECT_FALSE(requests.switch_protocol);
    rig.client("STLS\r\n").server("+OK\r\n");
    ASSERT_TRUE(requests.switch_protocol);
    EXPECT_EQ(requests.switch_protocol->expected, "tls");
}

}  // namespace
}  // namespace hornbill::pop3
