#include "app/ftp/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/secrets.h"
#include "testing/support.h"

namespace hornbill::ftp {
namespace {

using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(FtpRecognition, GoesByTheClientOrTheGreeting) {
    struct Case {
        Bytes bytes;
        Direction direction;
        bool likely;
        Recognition expected;
    };
    using enum Recognition;
    const std::string overlong = "USER " + std::string(600, 'A');
    for (const Case& row : std::vector<Case>{
             {"USER a b\r\n", to_server, false, yes},
             {"USER a", to_server, false, undecided},
             {"USER a", to_server, true, yes},
             {overlong, to_server, false, yes},
             {"USER a 0 * :A B\r\n", to_server, false, no},
             {"PASS a\r\n", to_server, false, yes},
             {"PASS a\r\nNICK b", to_server, false, no},
             {"PASS a\r\nUSER a 0 * :b\r\n", to_server, false, no},
             {"PASS a\r\nSYST\r\n", to_server, false, yes},
             {"FEAT\r\n", to_server, false, yes},
             {"FEATURES\r\n", to_server, false, no},
             {"QUIT\r\n", to_server, true, yes},
             {"QUIT\r\n", to_server, false, no},
             {"USE", to_server, false, undecided},
             {"EHLO a", to_server, true, no},
             {"220 (vsFTPd", to_client, false, yes},
             {"220 hello\r\n", to_client, true, yes},
             {"220 hello\r\n", to_client, false, no},
             {"220 (vsFTPd", to_server, false, reversed},
         })
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, Transport::tcp, row.likely}),
                  row.expected)
            << row.bytes;
}

const std::vector<Turn> download{
    from_server("220 hi\r\n"),
    from_client("HELP\r\npasv\r\n"),
    from_server("214-a\r\n b\r\n214 c\r\n227 Passive (1,2,3,4,1,2).\r\n"),
    from_client("RETR a b \r\n"),
    from_server("150 go\r\n226 done\r\n"),
    from_client("\xff\xf4XPWD\r\n"),
};

TEST(FtpControl, PairsRepliesWithCommands) {
    ParserRig rig{protocol};
    for (const Turn& turn : download) rig.send(turn.direction, turn.bytes);
    const std::string answered = R"("reply_received":"yes","reply_truncated":false}})"
                                 "\n";
    EXPECT_EQ(
        rig.records(),
        R"({"ftp":{"completion_code":["220"],"reply":["hi"],)" + answered +
            R"({"ftp":{"command":"HELP","completion_code":["214"],"reply":["214-a"," b","c"],)" +
            answered +
            R"({"ftp":{"command":"PASV","completion_code":["227"],)"
            R"("reply":["Passive (1,2,3,4,1,2)."],"dynamic_port":258,"mode":"passive",)" +
            answered +
            R"({"ftp":{"command":"RETR","command_data":"a b","command_truncated":false,)"
            R"("completion_code":["150","226"],"reply":["go","done"],)" +
            answered +
            R"({"ftp":{"command":"PWD","reply_received":"no","reply_truncated":false}})"
            "\n");
    EXPECT_THAT(rig.buffer("ftp.command", to_server, 3), ElementsAre("RETR"));
    EXPECT_THAT(rig.buffer("ftp.command_data", to_server, 3), ElementsAre("a b"));
    EXPECT_THAT(rig.buffer("ftp.command_data", to_server, 2), IsEmpty());
    EXPECT_THAT(rig.buffer("ftp.reply", to_client, 3), ElementsAre("go", "done"));
    EXPECT_THAT(rig.buffer("ftp.completion_code", to_client, 3), ElementsAre("150", "226"));
    EXPECT_TRUE(rig.holds("ftp.dynamic_port", ">257", to_client, 2));
    EXPECT_FALSE(rig.holds("ftp.dynamic_port", "!1", to_client, 3));
    EXPECT_TRUE(rig.holds("ftp.mode", "passive", to_client, 2));
    EXPECT_FALSE(rig.holds("ftp.mode", "active", to_client, 2));
    EXPECT_TRUE(rig.holds("ftp.reply_received", "on", to_client, 3));
    EXPECT_TRUE(rig.holds("ftp.reply_received", "no", to_client, 4));
    EXPECT_THAT(error_of([&] { rig.holds("ftp.mode", "x", to_client); }),
                HasSubstr("active or passive"));
    expect_any_cut_is_harmless(protocol, {}, download);
}

TEST(FtpRecord, ShowsPasswordsOnlyIfAsked) {
    for (const auto& [command, reply] : std::vector<std::pair<Bytes, Bytes>>{
             {"PASS sesame\r\n", "230 in\r\n"},
             {"acct sesame\r\n", "230 in\r\n"},
             {"SITE PSWD old sesame\r\n", "200 ok\r\n"},
             {"PASS sesame\r\n", "500 'PASS sesame': not understood\r\n"},
         }) {
        ParserRig rig{protocol};
        expect_logged_only_if_asked(protocol, rig.client(command).server(reply), "sesame");
        EXPECT_THAT(rig.buffer("ftp.command_data", to_server), ElementsAre(HasSubstr("sesame")));
    }
    EXPECT_EQ(ParserRig{protocol}.client("PASS in\r\n").server("230 Login\r\n").records(),
              R"({"ftp":{"command":"PASS","command_truncated":false,"completion_code":["230"],)"
              R"("reply":["Login"],"reply_received":"yes","reply_truncated":false}})"
              "\n");
}

TEST(FtpControl, ShowsRulesTheGreetingAndUnlistedCommands) {
    ParserRig rig{protocol};
    rig.server("220 hi\r\n").client("opts UTF8 ON\r\nPWD\r\n").server("200 on\r\n257 /\r\n");
    EXPECT_THAT(rig.buffer("ftp.reply", to_client), ElementsAre("hi"));
    EXPECT_THAT(rig.buffer("ftp.command", to_server, 1), ElementsAre("OPTS"));
    EXPECT_THAT(rig.buffer("ftp.command_data", to_server, 1), ElementsAre("UTF8 ON"));
    EXPECT_THAT(rig.buffer("ftp.reply", to_client, 1), ElementsAre("on"));
    EXPECT_THAT(rig.buffer("ftp.reply", to_client, 2), ElementsAre("/"));
    EXPECT_THAT(rig.records(), HasSubstr(R"({"ftp":{"completion_code":["200"],"reply":["on"],)"));
    EXPECT_THAT(alert_objects(protocol, rig), HasSubstr(R"("command":"OPTS","command_truncated")"));
}

TEST(FtpControl, AnnouncesEachTransferToItsDataConnection) {
    struct Case {
        Bytes setup, reply, command;
        Direction direction;
        std::string object;
    };
    for (const Case& row : std::vector<Case>{
             {"PASV", "227 ok 1,2,3,4,4,1", "RETR f", to_client,
              R"("filename":"f","command":"RETR")"},
             {"EPSV", "229 ok (|||1025|)", "STOR f", to_server,
              R"("filename":"f","command":"STOR")"},
             {"PORT 1,2,3,4, 4,1", "200 ok", "LIST d", to_server, R"("command":"LIST")"},
             {"EPRT !2!::1!1025!", "200 ok", "STOU", to_client,
              R"("filename":"<stou>","command":"STOU")"},
         }) {
        SCOPED_TRACE(row.setup);
        ParserRig control{protocol};
        control.client(row.setup).client("\r\n").server(row.reply).server("\r\n");
        control.client(row.command).client("\r\n");
        const auto& expectation = control.conversation.requests.expect;
        ASSERT_TRUE(expectation);
        EXPECT_EQ(expectation->protocol, data_protocol.name);
        EXPECT_EQ(expectation->server_port, 1025);

        ParserRig data{data_protocol, {.note = std::string{expectation->note.view()}}};
        data.send(opposite(row.direction), "noise")
            .send(row.direction, "ab")
            .send(row.direction, "c");
        EXPECT_FALSE(data_protocol.is_complete(data.transaction()));
        EXPECT_TRUE(data_protocol.is_complete(data.close().transaction()));
        EXPECT_EQ(data.records(), R"({"ftp_data":{)" + row.object + "}}\n");
        EXPECT_TRUE(data.holds("ftpdata_command", first(row.command, 4), to_server));
        EXPECT_FALSE(data.holds("ftpdata_command", "appe", to_server));
        for (const Owned<File>& file : data.transaction().files) {
            EXPECT_EQ(file->size(), 3U);
            EXPECT_TRUE(file->closed() && !file->truncated());
        }
    }
}

TEST(FtpForesight, NamesThePortThatASegmentMayAnnounce) {
    struct Row {
        std::string segment;
        std::optional<std::int32_t> on_own_port, elsewhere = on_own_port;
    };
    constexpr std::uint16_t any = Protocol::any_port;
    const std::string banner = "230-" + std::string(600, 'x') + "\r\n";
    for (const Row& row : std::vector<Row>{
             {"227 ok (1,2,3,4,4,1)\r\n", 1025},
             {"200 ok\r\n229 ok (|||1025|)\r\n150 ok\r\n", 1025},
             {"type i\nxport 1,2,3,4,4,1\n", 1025},
             {"EPRT |2|::1|1025|\r\n" + banner, 1025},
             {banner + "229 (|||1025|)\r\n", 1025, {}},
             {"\xff\xf4PORT 1,2,3,4,4,1\r\n", 1025, {}},
             {"EPRT |2|::1|1|\r\nEPRT |2|::1|2|\r\n", any},
             {"227 ok (1,2,3,4,4,1", any},
             {"200 ok\r\n22", any},
             {"p", any},
             {"200 PORT command successful\r\n", {}},
             {"226 done", {}},
             {"POST / HTTP/1.1\r\nPort: 1\r\n\r\n", {}},
             {"RETR unfinished", {}},
             {"\r\n", {}},
         }) {
        EXPECT_EQ(protocol.foresee(row.segment, true), row.on_own_port.value_or(Protocol::no_port))
            << row.segment;
        EXPECT_EQ(protocol.foresee(row.segment, false), row.elsewhere.value_or(Protocol::no_port))
            << row.segment;
    }
}

TEST(FtpControl, SeesABounce) {
    for (const auto& [line, bounces] : std::vector<std::pair<Bytes, bool>>{
             {"PORT 10,0,0,1,4,1\r\n", false},
             {"PORT 10,0,0,2,4,1\r\n", true},
             {"PORT 10,0,0,256,4,1\r\n", false},
             {"STOR 10,0,0,2,4,1\r\n", false},
         }) {
        ParserRig rig{protocol};
        const Owned<Parser> parser = protocol.configure({}, {})(
            rig.conversation.memory(), {.client = Address::v4(0x0a000001)});
        parser->parse(rig.conversation, to_server, line);
        EXPECT_EQ(rig.holds("ftpbounce", "", to_server), bounces) << line;
    }
}

TEST(FtpControl, RaisesEvents) {
    const std::string too_long(40, 'x');
    for (const auto& [turn, event] : std::vector<std::pair<Turn, Bytes>>{
             {from_client("CWD " + too_long + "\r\n"), "request_command_too_long"},
             {from_server("220 " + too_long + "\r\n"), "response_command_too_long"},
             {from_client("NOOP\r\nNOOP\r\nNOOP\r\n"), "too_many_transactions"},
             {from_client("RETR f\r\n"), "file_before_port"},
             {from_client("STOR\r\n"), "file_without_name"},
         }) {
        ParserRig rig{protocol, {.section = "{max-tx: 1, max-line-length: 32}"}};
        EXPECT_THAT(rig.send(turn.direction, turn.bytes).events(), ElementsAre(event));
    }
}

TEST(FtpControl, HandsOverToTlsOnlyIfTheServerAgrees) {
    ParserRig rig{protocol};
    rig.client("AUTH TLS\r\n").server("534 no\r\n");
    EXPECT_FALSE(rig.conversation.requests.switch_protocol);
    rig.client("auth tls\r\n").server("234 go\r\n");
    ASSERT_TRUE(rig.conversation.requests.switch_protocol);
    EXPECT_EQ(rig.conversation.requests.switch_protocol->expected, "tls");
    EXPECT_TRUE(ParserRig{protocol}
                    .client("AUTH SSL\r\n")
                    .server("234 go\r\n")
                    .conversation.requests.switch_protocol);
}

}  // namespace
}  // namespace hornbill::ftp
