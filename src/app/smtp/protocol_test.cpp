#include "app/smtp/protocol.h"

#include <gmock/gmock.h>

#include "codec/digests.h"
#include "testing/cuts.h"
#include "testing/support.h"

namespace hornbill::smtp {
namespace {

using enum Direction;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

ParserRig::Options with(std::string section = "") {
    return {.section = std::move(section), .demand = {.keywords = {"file.data"}}};
}

const std::vector<Turn> opening{
    from_server("220 mx.test\r\n"),
    from_client("EHLO me.test\r\n"),
    from_server("250-mx.test\r\n250 SIZE\r\n"),
    from_client("MAIL FROM: <a@x> SIZE=9\r\n"),
    from_server("250 ok\r\n"),
    from_client("rcpt to:<b@y>\r\n"),
    from_server("250 ok\r\n"),
};

std::vector<Turn> session(std::initializer_list<Turn> more) {
    std::vector<Turn> turns = opening;
    turns.insert(turns.end(), more);
    return turns;
}

std::vector<Turn> delivery_of(const std::string& mail) {
    return session({from_client("DATA\r\n"), from_server("354 go\r\n"), from_client(mail + ".\r\n"),
                    from_server("250 ok\r\n")});
}

void play(ParserRig& rig, const std::vector<Turn>& turns) {
    for (const Turn& turn : turns) rig.send(turn.direction, turn.bytes);
}

// Each as `NAME=CONTENT`.
Texts files_of(ParserRig& rig) {
    Texts files;
    for (const Owned<File>& file : rig.transaction().files) {
        EXPECT_TRUE(file->closed() && !file->truncated());
        files.push_back(std::string{file->name.view()} + '=' + std::string{file->content.kept()});
    }
    return files;
}

std::string attachment(const std::string& encoding, const std::string& content) {
    return "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n"
           "Content-Disposition: attachment; filename=f\r\nContent-Transfer-Encoding: " +
           encoding + "\r\n\r\n" + content + "\r\n--b--\r\n";
}

const std::string nested_mail =
    "Received: one\r\nReceived: two\r\nFrom: A <a@x>\r\nTo: \"B, b\" <b@y>,\r\n\t c@y\r\n"
    "Subject: hi\r\nSubject: again\r\nBcc: d@y\r\nDate: today\r\n"
    "Content-Type: multipart/mixed;\r\n boundary=\"b-outer\"\r\n\r\nhttp://preamble\r\n"
    "--b-outer\r\nContent-Type: multipart/alternative; boundary=b\r\n\r\n"
    "--b\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nsee HTTP://a.test/=\r\n?x=3D1 "
    "now\r\n"
    "--b-outer\r\nContent-Type: message/rfc822\r\n\r\n"
    "Subject: inner\r\nContent-Type: image/png; name=\"c:\\a;b\"\r\n"
    "Content-Transfer-Encoding: base64\r\n\r\nPGh0dHA6Ly9i\r\nLnRlc3Q+\r\n"
    "--b-outer\r\nContent-Disposition: inline; filename*0=\"x\"; filename*1=.txt\r\n\r\n"
    "one\r\n..two\r\n--b-outer--\r\n";

TEST(SmtpRecognition, GoesByTheClientOrALikelyGreeting) {
    struct Case {
        Bytes bytes;
        Direction direction;
        bool likely;
        Recognition expected;
    };
    using enum Recognition;
    for (const Case& row : std::vector<Case>{
             {"ehlo x", to_server, false, yes},
             {"HELO\x01", to_server, false, no},
             {"QUIT\r\n", to_server, false, no},
             {"QUIT\r\n", to_server, true, yes},
             {"HE", to_server, false, undecided},
             {"HEAD /", to_server, true, no},
             {"HELO x", to_client, false, reversed},
             {"220-mx\r\n", to_client, true, yes},
             {"220 mx", to_client, true, undecided},
             {"220 mx\r\n", to_client, false, no},
             {"220 (vsFTPd)\r\n", to_client, true, no},
         })
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, Transport::tcp, row.likely}),
                  row.expected)
            << row.bytes;
}

TEST(SmtpMail, GivesBuffersFilesAndARecord) {
    ParserRig rig{protocol, with()};
    play(rig, delivery_of(nested_mail));
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_TRUE(protocol.is_complete(rig.transaction()));
    EXPECT_THAT(files_of(rig), ElementsAre("c:\\a;b=<http://b.test>", "x.txt=one\r\n..two"));
    for (const auto& [name, values] : std::vector<std::pair<Bytes, Texts>>{
             {"smtp.helo", {"me.test"}},
             {"smtp.mail_from", {"<a@x>"}},
             {"smtp.rcpt_to", {"<b@y>"}},
             {"email.from", {"A <a@x>"}},
             {"email.to", {"\"B, b\" <b@y>, c@y"}},
             {"email.cc", {}},
             {"email.subject", {"hi"}},
             {"email.date", {"today"}},
             {"email.received", {"one", "two"}},
             {"email.url", {"a.test/?x=1", "b.test"}},
         })
        EXPECT_EQ(rig.buffer(name, to_server), values) << name;
    EXPECT_EQ(rig.records(),
              R"({"tx_id":0,"smtp":{"helo":"me.test","mail_from":"<a@x>","rcpt_to":["<b@y>"]},)"
              R"("email":{"from":"A <a@x>","to":["\"B, b\" <b@y>","c@y"],"status":"PARSE_DONE",)"
              R"("attachment":["c:\\a;b","x.txt"],"url":["b.test","a.test/?x=1"]}})"
              "\n");
    EXPECT_THAT(rig.records("extended: yes"), HasSubstr(R"(],"bcc":["d@y"],"subject":"hi"}})"));
    EXPECT_THAT(rig.records("custom: [date, relays, received]"),
                HasSubstr(R"(],"received":["one","two"],"date":"today"}})"));
    EXPECT_THAT(error_of([&] { rig.records("md5: [from]"); }), HasSubstr("'body' and 'subject'"));
}

TEST(SmtpMail, IsTheSameWhereverItIsCut) {
    expect_any_cut_is_harmless(protocol, with(), delivery_of(nested_mail));
    expect_any_cut_is_harmless(
        protocol, with(),
        session({from_client("BDAT 12\r\nFrom: a\r\n\r\nxBDAT 9 LAST\r\nhttp://abQUIT\r\n")}));
}

TEST(SmtpMail, DecodesAttachments) {
    struct Case {
        std::string encoding, wire, content;
        std::vector<std::string_view> events{};
    };
    const std::string long_line(4095, 'a');
    for (const Case& row : std::vector<Case>{
             {"7bit", "a\r\n\r\nb\nc", "a\r\n\r\nb\nc"},
             {"7bit",
              long_line + "\r\n" + long_line + "a--b",
              long_line + "\r\n" + long_line + "a--b",
              {"MIME_LONG_LINE"}},
             {"BASE64", "YW\r\nJj Z*A==ZQ==", "abcde"},
             {"base64", "YWJjZA", "abcd"},
             {"base64", "Y=YWJj", "abc", {"MIME_INVALID_BASE64"}},
             {"base64", std::string(80, 'A'), std::string(60, '\0'), {"MIME_LONG_ENC_LINE"}},
             {"quoted-printable", "a=3D=\r\nb\r\n\r\nc\r\n", "a=b\r\n\r\nc\r\n"},
             {"quoted-printable", "=3d", "=\r\n", {"MIME_INVALID_QP"}},
             {"quoted-printable", "=zz=4=41=4", "=zz=4A=4\r\n", {"MIME_INVALID_QP"}},
         }) {
        SCOPED_TRACE(first(row.wire, 40));
        ParserRig rig{protocol, with()};
        play(rig, delivery_of(attachment(row.encoding, row.wire)));
        EXPECT_THAT(files_of(rig), ElementsAre("f=" + row.content));
        EXPECT_EQ(rig.events(), row.events);
    }
}

TEST(SmtpMail, NamesAttachmentsAsMailProgramsDo) {
    for (const auto& [header, files] : std::vector<std::pair<std::string, Texts>>{
             {"Content-Disposition: inline; filename*0*=utf-8''%C3%A9;\r\n filename*1*=.exe",
              {"é.exe=x"}},
             {"Content-Type: a/b; name*=utf-8''%C3%A9.exe", {"é.exe=x"}},
             {"Content-Type: a/b; name=\"=?utf-8?Q?=C3=A9?=\r\n =?utf-8?B?LmV4ZQ==?=\"",
              {"é.exe=x"}},
             {"Content-Type: a/b; name=a.txt\r\nContent-Disposition: inline; filename=a.exe",
              {"a.exe=x"}},
             {"Content-Type: a/b; name = \"a.exe\"", {"a.exe=x"}},
             {"Content-Disposition: attachment", {"=x"}},
             {"Content-Disposition: inline", {}},
         }) {
        ParserRig rig{protocol, with()};
        play(rig, delivery_of(header + "\r\n\r\nx\r\n"));
        EXPECT_EQ(files_of(rig), files) << header;
    }
}

TEST(SmtpSettings, ChooseWhatIsExtracted) {
    const std::string mail = "Subject: abc\r\n\r\nftp://a https://b http://c\r\n";
    const auto record_with = [&](const std::string& section) {
        ParserRig rig{protocol, with(section)};
        play(rig, delivery_of(mail));
        return rig.records("md5: [subject, body]");
    };
    EXPECT_THAT(record_with("mime: {extract-urls-schemes: [https, ftp], log-url-scheme: yes}"),
                HasSubstr(R"("url":["ftp://a","https://b"])"));
    EXPECT_THAT(record_with("mime: {extract-urls: no}"),
                HasSubstr(R"(DONE","subject_md5":"900150983cd24fb0d6963f7d28e17f72"}})"));
    ByteBuffer body_md5;
    append_hex(body_md5, md5("ftp://a https://b http://c\r\n").view());
    EXPECT_THAT(record_with("mime: {body-md5: yes}"),
                HasSubstr(R"("body_md5":")" + std::string{body_md5.view()}));

    ParserRig raw{protocol, with("{raw-extraction: yes, mime: {decode-mime: no}}")};
    play(raw, delivery_of(mail));
    EXPECT_THAT(files_of(raw), ElementsAre("rawmsg=" + mail));
    EXPECT_THAT(raw.buffer("email.subject", to_server), IsEmpty());
}

TEST(SmtpEvents, NameWhatIsWrong) {
    struct Case {
        std::vector<Turn> turns;
        std::string_view event;
        bool fails = false;
    };
    const auto line_of = [](std::size_t size) { return std::string(size, 'x') + "\r\n"; };
    std::string deep;
    for (int depth = 0; depth < 33; ++depth) deep += "Content-Type: a/b; boundary=b\r\n\r\n--b\r\n";
    for (const Case& row : std::vector<Case>{
             {{from_client("HELO a\r\n")}, "NO_SERVER_WELCOME_MESSAGE"},
             {session({from_server("hello\r\n")}), "INVALID_REPLY", true},
             {session({from_client("HELO b\r\n")}), "DUPLICATE_FIELDS"},
             {session({from_client("MAIL FROM:<c>\r\n")}), "DUPLICATE_FIELDS"},
             {session({from_client(line_of(5000))}), "TRUNCATED_LINE"},
             {session({from_client("STARTTLS\r\nNOOP\r\n")}), "INVALID_PIPELINED_SEQUENCE"},
             {session({from_client("STARTTLS\r\n"), from_server("454 no\r\n")}), "TLS_REJECTED"},
             {session({from_client("DATA\r\n"), from_server("554 no\r\n")}),
              "DATA_COMMAND_REJECTED"},
             {session({from_client("BDAT 2\r\nabcd\r\n")}), "BDAT_CHUNK_LEN_EXCEEDED"},
             {delivery_of(std::string(76, 'n') + ": v\r\n"), "MIME_LONG_HEADER_NAME"},
             {delivery_of("Content-Type: a/b; name=" + line_of(256) + "\r\n"),
              "MIME_LONG_FILENAME"},
             {delivery_of("Content-Type: a/b; boundary=" + line_of(255)), "MIME_LONG_BOUNDARY"},
             {delivery_of(deep), "MIME_PARSE_FAILED"},
         }) {
        ParserRig rig{protocol};
        play(rig, row.turns);
        EXPECT_THAT(rig.events(), ElementsAre(row.event));
        EXPECT_EQ(rig.failed, row.fails) << row.event;
    }
}

TEST(SmtpSession, PipelinesResetsAndMarksFrames) {
    ParserRig rig{protocol};
    rig.server("220 x\r\n").client("EHLO a\r\n").server("250-x\r\n250 PIPELINING\r\n");
    rig.client("MAIL FROM:<1>\r\nRSET\r\nMAIL FROM:<2>\r\nDATA\r\nTo: t\r\n");
    rig.server("250 a\r\n250 b\r\n250 c\r\n354 d\r\n").client("\r\n.\r\nQUIT\r\n");
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_EQ(rig.records(), R"({"tx_id":0,"smtp":{"helo":"a","mail_from":"<1>"}})"
                             "\n"
                             R"({"tx_id":1,"smtp":{"helo":"a","mail_from":"<2>"},)"
                             R"("email":{"to":["t"],"status":"PARSE_DONE"}})"
                             "\n");
    EXPECT_THAT(rig.frames(to_server),
                ElementsAreArray({"command_line 0+8", "command_line 8+15", "command_line 23+6",
                                  "command_line 29+15", "command_line 44+6", "data 50+12",
                                  "command_line 62+6"}));
    EXPECT_EQ(rig.frames(to_client).front(), "response_line 0+7");
}

TEST(SmtpSession, StartsAnewAtASecondHello) {
    ParserRig rig{protocol};
    play(rig, session({from_client("RCPT TO:<c@y>\r\n"), from_server("556 no mail there\r\n"),
                       from_client("EHLO again\r\nMAIL FROM:<d@x>\r\n")}));
    EXPECT_THAT(rig.events(), ElementsAre("DUPLICATE_FIELDS"));
    EXPECT_THAT(rig.buffer("smtp.mail_from", to_server, 1), ElementsAre("<d@x>"));
}

TEST(SmtpSession, OpensNoDeliveryForAResetBetweenMails) {
    ParserRig rig{protocol};
    play(rig, delivery_of("\r\n"));
    rig.conversation.transactions.clear();
    EXPECT_EQ(rig.client("RSET\r\n").server("250 ok\r\n").records(), "");
    EXPECT_THAT(rig.client("MAIL FROM:<c>\r\n").records(), HasSubstr(R"({"tx_id":1,)"));
}

TEST(SmtpEvents, ReachAFinishedDeliveryOnlyForRules) {
    for (const bool tested : {false, true}) {
        ParserRig rig{protocol, {.demand = {.keywords = {tested ? "smtp.events" : ""}}}};
        play(rig, delivery_of("\r\n"));
        EXPECT_EQ(rig.server("nonsense\r\n").events().size(), tested ? 1U : 0U);
    }
}

TEST(SmtpSession, HandsOverToTls) {
    ParserRig rig{protocol};
    play(rig,
         session({from_client("STARTTLS\r\n"), from_server("220-wait\r\n220 go\r\n\x16\x03")}));
    ASSERT_TRUE(rig.conversation.requests.switch_protocol);
    EXPECT_EQ(rig.conversation.requests.switch_protocol->expected, "tls");
    EXPECT_EQ(rig.unused(to_client), "\x16\x03");
}

TEST(SmtpSession, StopsAtTooManyDeliveries) {
    ParserRig rig{protocol, with("max-tx: 1")};
    EXPECT_FALSE(rig.client("BDAT 0 LAST\r\nBDAT 0 LAST\r\n").failed);
    EXPECT_TRUE(rig.client("BDAT 0 LAST\r\n").failed);
}

}  // namespace
}  // namespace hornbill::smtp
