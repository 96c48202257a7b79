// Framing, events and files.
#include <gmock/gmock.h>
#include <isa-l/igzip_lib.h>

#include "app/http/protocol.h"
#include "testing/parser_rig.h"

namespace hornbill::http {
namespace {

using namespace std::string_literals;
using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string_view>;

ParserRig::Options reading_all(const std::string& settings = "") {
    return {.section = "libhtp: {default-config: {" + settings + "}}",
            .demand = {.keywords = {"file.data", "http.request_body", "http.events"}}};
}

std::string compressed(std::string text, std::uint16_t wrapper = IGZIP_GZIP) {
    std::string out(text.size() + 1024, '\0');
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = wrapper;
    stream->next_in = as_octets(text.data());
    stream->avail_in = static_cast<std::uint32_t>(text.size());
    stream->next_out = as_octets(out.data());
    stream->avail_out = static_cast<std::uint32_t>(out.size());
    EXPECT_EQ(isal_deflate_stateless(stream.get()), COMP_OK);
    out.resize(stream->total_out);
    return out;
}

std::string with_body(const std::string& head, const std::string& body) {
    return head + "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}
std::string request(const std::string& start = "GET /f", const std::string& fields = "") {
    return start + " HTTP/1.1\r\nHost: h\r\n" + fields + "\r\n";
}
std::string post(const std::string& body, const std::string& fields = "") {
    return with_body("POST /f HTTP/1.1\r\nHost: h\r\n" + fields, body);
}
std::string reply(const std::string& body, const std::string& fields = "") {
    return with_body("HTTP/1.1 200 OK\r\n" + fields, body);
}
std::string coded(const std::string& coding, const std::string& body) {
    return reply(body, "Content-Encoding: " + coding + "\r\n");
}
std::string chunked(const std::string& chunks) {
    return "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks;
}
std::string upload(const std::string& parts) {
    return post(parts, "Content-Type: multipart/form-data; boundary=\"b\"\r\n");
}
std::string part(const std::string& parameters, const std::string& rest) {
    return "--b\r\nContent-Disposition: form-data; " + parameters + "\r\n\r\n" + rest;
}

// Each exchange as `[status name=content ...]`. A truncated file ends in `~`, an open one in `+`.
std::string summary(ParserRig& rig) {
    std::string text;
    for (std::size_t i = 0; i < rig.conversation.transactions.size(); ++i) {
        const auto status = rig.buffer("http.stat_code", to_client, i);
        text += "[" + (status.empty() ? "-" : status.front());
        for (const Owned<File>& file : rig.transaction(i).files) {
            text += " " + std::string{file->name.view()} + "=" + std::string{file->content.kept()};
            text += file->truncated() ? "~" : file->content.closed() ? "" : "+";
        }
        text += "]";
    }
    return text;
}

struct Dialogue {
    std::string name, client, server, expected;
    Names events{};
};

std::vector<Dialogue> dialogues() {  // NOLINT(readability-function-size): a table
    const std::string text = "some text, some text, some text";
    const std::string got_text = "[200 /f=" + text + "]";
    const std::string labelled_gzip =
        "\x1f\x8b\x08\x1e\0\0\0\0\0\0\x02\0xyname\0note\0cc"s + compressed(text).substr(10);
    const std::string lzma_hello =
        *decode_hex("5d00008000ffffffffffffffff00341949ee8e6821ffffffb9e00000");
    return {
        {"Counted", request(), reply("abc"), "[200 /f=abc]"},
        {"Pipelined", request() + post("up") + request("GET /g"),
         reply("a") + reply("") + reply("c"), "[200 /f=a][200 /f=up][200 /g=c]"},
        {"UntilClose", request(), "HTTP/1.0 200 OK\n\nabc", "[200 /f=abc]"},
        {"LoneCarriageReturns", request(), "HTTP/1.0 200 OK\rA: b\r\rabc", "[200 /f=abc]"},
        {"Chunked", request(), chunked("2\r\nab\r\n\r\n 01 \nc\n0\r\nT: v\r\n\r\n"),
         "[200 /f=abc]"},
        {"ChunkedUpload",
         request("PUT /f", "Transfer-Encoding: chunked\r\n") + "1;x\r\na\r\n0\r\n\r\n",
         "",
         "[- /f=a]",
         {"REQUEST_CHUNK_EXTENSION"}},
        {"NotReallyChunked",
         request(),
         chunked("text\n"),
         "[200 /f=text\n]",
         {"INVALID_RESPONSE_CHUNK_LEN"}},
        {"Head", request("HEAD /f") + request(),
         "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n" + reply("a"), "[200][200 /f=a]"},
        {"NotModified", request() + request(), "HTTP/1.1 304 No\r\n\r\n" + reply("a"),
         "[304][200 /f=a]"},
        {"Continue", post("up"), "HTTP/1.1 100 Continue\r\n\r\n" + reply("a"), "[200 /f=up /f=a]"},
        {"ContinueTwice",
         request(),
         "HTTP/1.1 100 A\r\n\r\nHTTP/1.1 100 B\r\n\r\n" + reply(""),
         "[200]",
         {"100_CONTINUE_ALREADY_SEEN"}},
        {"EarlyHints", request(), "HTTP/1.1 103 Hints\r\nLink: </s>\r\n\r\n" + reply("a"),
         "[200 /f=a]"},
        {"Simple", "GET /f\r\n", "HTTP is old", "[- /f=HTTP is old]"},
        {"SimpleAndRefused", "GET /f\r\n", with_body("HTTP/1.1 400 No\r\n", "a"), "[400 /f=a]"},
        {"WithoutPath", request("GET http://h"), reply("a"), "[200 =a]"},
        {"UnreadableLength",
         request(),
         "HTTP/1.1 200 OK\r\nContent-Length: x\r\n\r\nabc",
         "[200 /f=abc]",
         {"INVALID_CONTENT_LENGTH_FIELD_IN_RESPONSE"}},
        {"NoRequest",
         "",
         reply("a"),
         "[200 /libhtp::request_uri_not_seen=a]",
         {"UNABLE_TO_MATCH_RESPONSE_TO_REQUEST"}},
        {"NamedByDisposition", request(),
         reply("a", "Content-Disposition: attachment; FileName=\"x;y\"; size=1\r\n"),
         "[200 x;y=a]"},
        {"NamedInUtf8", request(),
         reply("a", "Content-Disposition: attachment; filename=x; filename*=UTF-8''%c3%a9.exe\r\n"),
         "[200 é.exe=a]"},
        {"UploadNamedInFoldedSections",
         upload(part("filename*0*=utf-8''a%20;\r\n filename*1=\"b.exe\"", "1\r\n--b--\r\n")), "",
         "[- a b.exe=1]"},
        {"Zstd", request(), coded("zstd", "\x28\xb5\x2f\xfd\0\x68\x29\0\0hello"s),
         "[200 /f=hello]"},
        {"NotReallyZstd",
         request(),
         coded("zstd", "op text"),
         "[200 /f=op text]",
         {"GZIP_DECOMPRESSION_FAILED"}},
        {"DamagedZlib",
         request(),
         coded("deflate", "\x78\x9c\0\2\0\xfd\xffok\x07"s),
         "[200 /f=ok]",
         {"GZIP_DECOMPRESSION_FAILED"}},
        {"Gzip", request(), coded("gzip", compressed(text)), got_text},
        {"GzipWithEveryLabel", request(), coded("gzip", labelled_gzip), got_text},
        {"Zlib", request(), coded("deflate", compressed(text, IGZIP_ZLIB)), got_text},
        {"RawDeflate", request(), coded("x-gzip", compressed(text, IGZIP_DEFLATE)), got_text},
        {"Brotli", request(), coded("br", "\x0b\x02\x80hello\x03"), "[200 /f=hello]"},
        {"BrotliOfWidestWindow", request(), coded("br", "\x0f\x02\x80hello\x03"), "[200 /f=hello]"},
        {"Lzma", request(), coded("lzma", lzma_hello), "[200 /f=hello]"},
        {"TwoLayers", request(), coded("deflate, gzip", compressed(compressed(text, IGZIP_ZLIB))),
         got_text},
        {"ThreeLayers",
         request(),
         coded("gzip,gzip,gzip", compressed(compressed(text))),
         got_text,
         {"TOO_MANY_ENCODING_LAYERS"}},
        {"NotReallyGzip",
         request(),
         coded("gzip", "op text"),
         "[200 /f=op text]",
         {"GZIP_DECOMPRESSION_FAILED"}},
        {"GzipUpload", post(compressed(text), "Content-Encoding: gzip\r\n"), "",
         "[- /f=" + text + "]"},
        {"Multipart",
         upload("preamble\r\n" + part("name=a", "value\r\n") +
                part("filename=\"x\\\"y\"", "1\r\n--\r\r\n") +
                part("filename*0=lo; filename*1=ng", "2\r\n") + "--b--\r\nepilogue\r\n"),
         "", "[- x\"y=1\r\n--\r long=2]"},
        {"EmptyUpload",
         upload(part("filename=x", "--b--\r\n")),
         "",
         "[- x=]",
         {"MULTIPART_NO_FILEDATA"}},
        {"BadPartHeader",
         upload("--b\r\nnonsense\r\n\r\n"),
         "",
         "[-]",
         {"MULTIPART_INVALID_HEADER"}},
        {"FoldedLength",
         request(),
         "HTTP/1.1 200 OK\r\nContent-\0Length:\r\n 1\r\n\r\na"s,
         "[200 /f=a]",
         {"RESPONSE_HEADER_INVALID", "RESPONSE_HEADER_NAME_NOT_TOKEN"}},
        {"PaddedLine",
         request(),
         "HTTP/1.1 200 OK\r\nA: b\r\n\r \nContent-Length: 1\r\n\r\na",
         "[200 /f=a]",
         {"DEFORMED_EOL"}},
    };
}

TEST(HttpFraming, DoesNotDependOnSegments) {
    for (const Dialogue& row : dialogues()) {
        SCOPED_TRACE(row.name);
        const auto check = [&](const auto& send) {
            ParserRig rig{protocol, reading_all()};
            send(rig, to_server, row.client);
            send(rig, to_client, row.server);
            EXPECT_EQ(summary(rig.close()), row.expected);
            EXPECT_EQ(rig.events(), row.events);
            EXPECT_FALSE(rig.failed);
            return rig.records("{extended: yes, dump-all-headers: both}");
        };
        const std::string whole = check([](ParserRig& rig, Direction direction, Bytes bytes) {
            for (const char& byte : bytes) rig.send(direction, {&byte, 1});
        });
        for (std::size_t at = 0; at < std::max(row.client.size(), row.server.size()); ++at) {
            ASSERT_EQ(check([&](ParserRig& rig, Direction direction, Bytes bytes) {
                          rig.send(direction, first(bytes, at)).send(direction, after(bytes, at));
                      }),
                      whole)
                << at;
        }
    }
}

TEST(HttpEvents, NameTheFault) {
    struct Fault {
        std::string client, server;
        Names events;
        bool fatal = false;
    };
    const auto status = [](const std::string& fields) {
        return "HTTP/1.1 200 OK\r\n" + fields + "\r\n";
    };
    const std::vector<Fault> faults{
        {request(" GET /"), "", {"REQUEST_LINE_LEADING_WHITESPACE"}},
        {request("GET\t/"), "", {"METHOD_DELIM_NON_COMPLIANT"}},
        {request("GET /a\tb"), "", {"URI_DELIM_NON_COMPLIANT"}},
        {"GET /\r\nHost: h\r\n\r\n", "", {"REQUEST_LINE_MISSING_PROTOCOL"}},
        {"GOT\r\n", "", {"REQUEST_LINE_INVALID", "REQUEST_LINE_UNKNOWN_METHOD"}},
        {"GET /", reply(""), {"REQUEST_LINE_INCOMPLETE"}},
        {"GET / HTTP/1.1\r\n\r\n", "", {"MISSING_HOST_HEADER"}},
        {"GET / HTTP/01.0\r\nHost: a..b\r\n\r\n",
         "",
         {"PROTOCOL_CONTAINS_EXTRA_DATA", "REQUEST_HEADER_HOST_INVALID"}},
        {"GET / HTTP/1.0\r\nHost: h:81\r\n\r\n", "", {"REQUEST_SERVER_PORT_TCP_PORT_MISMATCH"}},
        {"GET / HTTP/1.0\r\nHost: h:x\r\n\r\n",
         "",
         {"INVALID_SERVER_PORT_IN_REQUEST", "REQUEST_HEADER_HOST_INVALID"}},
        {request("GET http://other/"), "", {"HOST_HEADER_AMBIGUOUS"}},
        {request("GET http://h:0/"), "", {"INVALID_AUTHORITY_PORT", "REQUEST_URI_HOST_INVALID"}},
        {request("GET /", "Authorization: NTLM x\r\n"), "", {"REQUEST_AUTH_UNRECOGNIZED"}},
        {request("GET /", "nonsense\r\n"), "", {"REQUEST_FIELD_MISSING_COLON"}},
        {request("GET /", "a b: c\r\n"), "", {"REQUEST_HEADER_INVALID"}},
        {"GET / HTTP/1.0\r\n a: b\r\n\r\n", "", {"INVALID_REQUEST_FIELD_FOLDING"}},
        {post("a", "Content-Length: 2\r\n"),
         "",
         {"DUPLICATE_CONTENT_LENGTH_FIELD_IN_REQUEST", "REQUEST_HEADER_REPETITION"}},
        {request() + "junk\r\n", "", {"REQUEST_BODY_UNEXPECTED"}},
        {request("GET /", "Content-Length: x\r\n"),
         "",
         {"INVALID_CONTENT_LENGTH_FIELD_IN_REQUEST"},
         true},
        {request("GET /", "Transfer-Encoding: x\r\n"),
         "",
         {"INVALID_TRANSFER_ENCODING_VALUE_IN_REQUEST"},
         true},
        {request("PUT /", "Transfer-Encoding: chunked\r\n") + "z",
         "",
         {"INVALID_REQUEST_CHUNK_LEN"},
         true},
        {"GET /" + std::string(18000, 'a'), "", {"REQUEST_FIELD_TOO_LONG"}, true},
        {request("GET /" + std::string(4096, 'a')), reply("a"), {"FILE_NAME_TOO_LONG"}},
        {request(),
         "HTTP/1.1 200 OK\r\nA:" + std::string(18000, 'a'),
         {"RESPONSE_FIELD_TOO_LONG"},
         true},
        {request(),
         "HTTP/1.1 2OO OK\r\n",
         {"RESPONSE_INVALID_STATUS", "RESPONSE_LINE_INVALID_RESPONSE_STATUS"}},
        {request(), reply("") + "junk\r\n", {"RESPONSE_BODY_UNEXPECTED"}},
        {request(), coded("zip", ""), {"ABNORMAL_CE_HEADER"}},
        {request(), reply("a", "Content-Range: bytes 5-9/7\r\n"), {"RANGE_INVALID"}},
        {request(),
         status("Transfer-Encoding: a, chunked\r\n"),
         {"RESPONSE_ABNORMAL_TRANSFER_ENCODING"}},
        {request(),
         status("Content-Type: multipart/byteranges\r\n"),
         {"RESPONSE_MULTIPART_BYTERANGES"}},
        {request(), "HTTP/1.1 101 X\r\nUpgrade: other\r\n\r\n", {"FAILED_PROTOCOL_CHANGE"}},
    };
    for (const Fault& fault : faults) {
        SCOPED_TRACE(first(fault.client + fault.server, 120));
        ParserRig rig{protocol, reading_all()};
        EXPECT_EQ(rig.client(fault.client).server(fault.server).events(), fault.events);
        EXPECT_EQ(rig.failed, fault.fatal);
    }
}

TEST(HttpLimits, BodyIsCutAndStillCounted) {
    ParserRig rig{protocol, reading_all("response-body-limit: 4")};
    rig.client(request()).server(chunked("3\r\nabc\r\n3\r\ndef\r\n1\r\ng\r\n0\r\n\r\n"));
    EXPECT_EQ(summary(rig), "[200 /f=abcd~]");
    EXPECT_THAT(rig.records("extended: yes"), HasSubstr(R"("length":25)"));
}

TEST(HttpLimits, AFileCutInItsLastPieceIsTruncated) {
    ParserRig rig{protocol, reading_all("response-body-limit: 4")};
    rig.client(request() + request()).server(reply("abcde") + reply("abcd"));
    EXPECT_EQ(summary(rig), "[200 /f=abcd~][200 /f=abcd]");
}

TEST(HttpLimits, UnwantedBodyIsNotKept) {
    ParserRig rig{protocol};
    rig.client(post("up")).server(coded("gzip", compressed("down")));
    EXPECT_EQ(summary(rig), "[200 /f= /f=]");
    EXPECT_EQ(rig.transaction().files.back()->content.size(), 4);
}

TEST(HttpLimits, BombsEndDecompression) {
    const std::string bomb = compressed(compressed(std::string(4 << 20, '\0')));
    ParserRig rig{protocol, reading_all("compression-bomb-count: 1")};
    rig.client(request() + request()).server(coded("gzip, gzip", bomb) + coded("gzip", bomb));
    EXPECT_THAT(rig.events(), ElementsAre("COMPRESSION_BOMB", "COMPRESSION_BOMB_LIMIT_REACHED"));
    EXPECT_EQ(rig.transaction(1).files.at(0)->content.kept(), bomb);
}

TEST(HttpLimits, ZstdBombsEndDecompression) {
    std::string bomb = "\x28\xb5\x2f\xfd\0\x68"s;
    for (int block = 0; block < 100; ++block) bomb += "\x02\0\x10x"s;  // 128 KiB of one byte
    ParserRig rig{protocol, reading_all("response-body-limit: 0")};
    EXPECT_THAT(rig.client(request()).server(coded("zstd", bomb)).events(),
                ElementsAre("COMPRESSION_BOMB"));
    EXPECT_LT(rig.transaction().files.at(0)->size(), 2U << 20U);
}

TEST(HttpLimits, OneCallHoldsOnlySoMuchOfABody) {
    const std::string response = coded("gzip", compressed(std::string(4 << 20, '\0')));
    const auto options = reading_all("response-body-limit: 0, compression-bomb-limit: 16kb");
    ParserRig at_once{protocol, options}, paced{protocol, options};
    EXPECT_THAT(at_once.client(request()).server(response).events(),
                ElementsAre("COMPRESSION_BOMB"));
    paced.client(request());
    for (Bytes rest = response; !rest.empty(); rest = after(rest, 500))
        paced.server(first(rest, 500));
    EXPECT_EQ(paced.transaction().files.at(0)->size(), 4U << 20U);
}

TEST(HttpFraming, AnAnswerToJunkIsRead) {
    for (const std::string& junk :
         {"\x16\3\1\0\5hello"s, "junk\r\n"s, "\1\2\n\3\4\n\5"s, std::string(20000, '\xfe'),
          "a b c\n" + std::string(20000, 'x'), "a b c\nContent-Length: x\n\n"s}) {
        ParserRig rig{protocol, reading_all()};
        rig.client(junk).server(with_body("HTTP/1.1 400 Bad\r\n", "why")).close();
        EXPECT_THAT(summary(rig), testing::MatchesRegex(R"(\[400 b?=why\])")) << first(junk, 9);
        EXPECT_FALSE(rig.failed);
    }
}

TEST(HttpRecords, ShowThePasswordOfAUrlOnlyOnRequest) {
    ParserRig rig{protocol};
    rig.client(request("GET ftp://u:secret@h/a:b@c", "Referer: http://u:secret@r\r\n"));
    rig.server(reply("", "Location: //u:sec@ret@l/\r\n"));
    const std::string record = rig.records("extended: yes");
    EXPECT_THAT(record, HasSubstr(R"("url":"ftp://u:[redacted]@h/a:b@c")"));
    EXPECT_THAT(record, HasSubstr(R"("http_refer":"http://u:[redacted]@r")"));
    EXPECT_THAT(record, HasSubstr(R"("redirect":"//u:[redacted]@l/")"));
    EXPECT_THAT(rig.records("passwords: yes"), HasSubstr("ftp://u:secret@h/"));
    EXPECT_THAT(rig.buffer("http.uri.raw", to_server), ElementsAre(HasSubstr("secret")));
}

TEST(HttpLimits, FieldsAndExchanges) {
    ParserRig fields{protocol, reading_all("headers-limit: 1")};
    EXPECT_TRUE(fields.client(request("GET /", "A: b\r\nC: d\r\n")).failed);
    EXPECT_THAT(fields.events(), ElementsAre("REQUEST_TOO_MANY_HEADERS"));

    ParserRig exchanges{protocol, reading_all("max-tx: 2")};
    EXPECT_FALSE(exchanges.client(request() + request()).failed);
    EXPECT_TRUE(exchanges.client(request()).failed);
}

TEST(HttpLimits, WarningsAreCounted) {
    ParserRig rig{protocol};
    for (int i = 0; i < 256; ++i) rig.client(request(" GET\t/")).server(reply(""));
    EXPECT_EQ(rig.events().back(), "TOO_MANY_WARNINGS");
}

TEST(HttpGaps, InBodyKeepTheFraming) {
    ParserRig rig{protocol, reading_all()};
    rig.client(request() + request()).server("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\na");
    rig.gap(to_client, 3).server("e" + reply("next"));
    EXPECT_EQ(summary(rig), "[200 /f=ae~][200 /f=next]");
    const File& file = *rig.transaction().files.front();
    EXPECT_EQ(file.size() - file.content.size(), 3);
    EXPECT_THAT(rig.events(), ElementsAre());
}

TEST(HttpGaps, InARequestLineKeepWhatCameBefore) {
    ParserRig rig{protocol, reading_all()};
    rig.client("GET /a").client("b").gap(to_server, 3).client("c").gap(to_server, 1).client("d");
    rig.client(" HTTP/1.1\r\nHost: h\r\n\r\n" + request()).server(reply("1") + reply("2"));
    EXPECT_EQ(summary(rig), "[200 /abcd=1][200 /f=2]");
    EXPECT_THAT(rig.events(), ElementsAre("INVALID_GAP"));
}

TEST(HttpGaps, InAHeaderKeepWhatCameBefore) {
    ParserRig rig{protocol, reading_all()};
    rig.client("GET /f HTTP/1.1\r\nUser-").client("Agent: plu").gap(to_server, 9);
    rig.server("HTTP/1.1 404 No").gap(to_client, 9).server("Server: fig\r\n").gap(to_client, 9);
    EXPECT_THAT(rig.buffer("http.user_agent", to_server), ElementsAre("plu"));
    EXPECT_THAT(rig.buffer("http.stat_code", to_client), ElementsAre("404"));
    EXPECT_THAT(rig.buffer("http.server", to_client), ElementsAre("fig"));
}

TEST(HttpGaps, MarkTheFileOfAnyBody) {
    const std::vector<std::array<std::string, 3>> cases{
        {"HTTP/1.0 200 OK\r\n\r\na", "e", "[200 /f=ae~][-]"},
        {chunked("5\r\na"), "e\r\n0\r\n\r\n" + reply("next"), "[200 /f=ae~][200 /f=next]"},
        {chunked("2\r\na"), "e\r\n0\r\n\r\n" + reply("next"), "[200 /f=ae~][200 /f=next]"},
        {chunked("1\r\na\r\n"), "e\r\n0", "[200 /f=ae\r\n0~][-]"},
    };
    for (const auto& [before, rest, expected] : cases) {
        ParserRig rig{protocol, reading_all()};
        rig.client(request() + request()).server(before).gap(to_client, 3);
        for (const char& byte : rest) rig.server({&byte, 1});
        EXPECT_EQ(summary(rig.close()), expected);
    }
}

TEST(HttpGaps, PastBodyAreReported) {
    ParserRig rig{protocol, reading_all()};
    rig.client(request() + request()).server("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\na");
    rig.gap(to_client, 9).server("junk\r\n" + reply("next"));
    EXPECT_EQ(summary(rig), "[200 /f=a~][200 /f=next]");
    EXPECT_THAT(rig.events(), ElementsAre("INVALID_GAP"));
}

TEST(HttpSwitch, ConnectHandsOverBothDirections) {
    ParserRig rig{protocol};
    rig.client(request("CONNECT h:443") + "hello").server("HTTP/1.1 200 OK\r\n\r\nbanner");
    ASSERT_TRUE(rig.conversation.requests.switch_protocol);
    EXPECT_EQ(rig.conversation.requests.switch_protocol->port, 443);
    EXPECT_EQ(rig.unused(to_server), "hello");
    EXPECT_EQ(rig.unused(to_client), "banner");
}

TEST(HttpSwitch, SurplusLineEndsAreNotHandedOver) {
    ParserRig rig{protocol};
    rig.client(request("CONNECT h:443") + "\n").server("HTTP/1.1 200 OK\r\n\r\n\r\n");
    EXPECT_TRUE(rig.conversation.requests.switch_protocol);
    EXPECT_EQ(rig.unused(to_server) + rig.unused(to_client), "");
}

TEST(HttpSwitch, RefusedConnectStaysHttp) {
    ParserRig rig{protocol};
    rig.client(request("CONNECT h:443")).server(with_body("HTTP/1.1 407 Who\r\n", ""));
    EXPECT_EQ(summary(rig.client(request()).server(reply(""))), "[407][200]");
}

TEST(HttpSwitch, ConnectHandsOverAfterLogins) {
    ParserRig rig{protocol};
    for (const std::string& refusal : {with_body("HTTP/1.1 407 Who\r\n", "<p>Log in</p>"),
                                       with_body("HTTP/1.1 407 Who\r\n", "")})
        rig.client(request("CONNECT h:443", "Content-Length: 0\r\n")).server(refusal);
    rig.client(request("CONNECT h:443") + "hello").server("HTTP/1.1 200 OK\r\n\r\nbanner");
    EXPECT_EQ(summary(rig), "[407 =][407][200]");
    EXPECT_TRUE(rig.conversation.requests.switch_protocol);
    EXPECT_EQ(rig.unused(to_server) + rig.unused(to_client), "hellobanner");
}

TEST(HttpSwitch, ConnectHandsOverWithoutItsResponse) {
    ParserRig rig{protocol};
    rig.client(request("CONNECT h:443")).transaction().advance(to_client, 5);
    EXPECT_TRUE(rig.client("\x16\3\1").conversation.requests.switch_protocol);
    EXPECT_EQ(rig.unused(to_server), "\x16\3\1");

    ParserRig gapped{protocol};
    gapped.client(request("CONNECT h:443") + "hello").gap(to_client, 40).server("banner");
    EXPECT_TRUE(gapped.conversation.requests.switch_protocol);
    EXPECT_EQ(gapped.unused(to_server) + gapped.unused(to_client), "hellobanner");
}

TEST(HttpSwitch, UpgradeNamesTheProtocol) {
    const std::vector<std::pair<std::string, std::string_view>> cases{
        {"Upgrade: WebSocket\r\n", "websocket"},
        {"Upgrade: websocket\r\nContent-Length: 0\r\n", "websocket"},
        {"Upgrade: TLS/1.2, HTTP/1.1\r\n", "tls"},
        {"", "http2"},
    };
    for (const auto& [fields, expected] : cases) {
        ParserRig rig{protocol};
        rig.client(request()).server(with_body("HTTP/1.1 401 Who\r\n", "?"));
        rig.client(request("GET /", "Upgrade: H2C\r\n"));
        rig.server("HTTP/1.1 101 Go\r\n" + fields + "\r\nframe");
        ASSERT_TRUE(rig.conversation.requests.switch_protocol) << fields;
        EXPECT_EQ(rig.conversation.requests.switch_protocol->expected, expected);
        EXPECT_EQ(rig.unused(to_client), "frame");
    }
}

TEST(HttpFraming, RefusedBodyIsNotAwaited) {
    ParserRig rig{protocol};
    rig.client(request("PUT /f", "Expect: 100-continue\r\nContent-Length: 99\r\n"));
    rig.server(with_body("HTTP/1.1 401 Who\r\n", "")).client(request());
    EXPECT_EQ(summary(rig), "[401][-]");
}

TEST(HttpRawInspection, IsAskedForWhenBodyIsDue) {
    ParserRig rig{protocol, reading_all("request-body-minimal-inspect-size: 4")};
    const Requests& requests = rig.conversation.requests;
    rig.client(request("PUT /f", "Content-Length: 99\r\n") + "abc");
    EXPECT_FALSE(requests.inspect_stream.to_server);
    rig.client("d");
    EXPECT_TRUE(requests.inspect_stream.to_server);
    EXPECT_EQ(requests.look_back.to_server, 4);
    rig.transaction().body(to_server)->mark_inspected(false);
    rig.client("e");
    EXPECT_EQ(requests.look_back.to_server, 0);
}

TEST(HttpRecognition, NeedsAMethodOrAVersion) {
    using enum Recognition;
    const std::vector<std::tuple<Bytes, Direction, Recognition>> samples{
        {"GET /", to_server, yes},          {"propfind\thttp", to_server, yes},
        {"GET", to_server, undecided},      {"GETS ", to_server, no},
        {"HTTP/1.0", to_client, yes},       {"HTTP/1.", to_client, undecided},
        {"HTTP/1.1 ", to_server, reversed}, {"PUT /", to_client, reversed},
        {"HTTP/2.0", to_client, no},
    };
    for (const auto& [bytes, direction, expected] : samples)
        EXPECT_EQ(protocol.recognise({bytes, direction, Transport::tcp, false}), expected) << bytes;
}

TEST(HttpFrames, SpanEachMessage) {
    ParserRig rig{protocol};
    rig.client(request() + request()).server(reply("abc") + reply("de").substr(0, 39));
    EXPECT_THAT(rig.frames(to_server), ElementsAre("request 0+28", "request 28+28"));
    EXPECT_THAT(rig.frames(to_client), ElementsAre("response 0+41", "response 41+"));
    EXPECT_THAT(rig.gap(to_client, 1).frames(to_client),
                ElementsAre("response 0+41", "response 41+40"));
}

TEST(HttpRanges, AreHandedOverOnceEndedIfTheyCouldBeJoined) {
    struct Case {
        std::string range, body, handed_over;
    };
    for (const auto& [range, body, handed_over] : std::vector<Case>{
             {"3-4/9", "lo", "3:lo/9"},
             {"3-4/9", "long", "3:lo/9"},
             {"3-6/9", "lo", "3:lo/9"},
             {"0-1/2", "lo", ""},     // the whole file
             {"3-4/*", "lo", ""},     // of unknown size
             {"3-4/10", "lo", ""},    // over the memcap
             {"0-4/9", "hello", ""},  // cut by the body limit
         }) {
        ParserRig::Options options = reading_all("response-body-limit: 4");
        options.demand.ranges.memcap = 9;
        ParserRig rig{protocol, options};
        const std::string response = reply(body, "Content-Range: bytes " + range + "\r\n");
        rig.client(request()).server(first(response, response.size() - 1));
        EXPECT_TRUE(rig.conversation.requests.join.empty());
        std::string found;
        for (const FileRange& each : rig.server(last(response, 1)).conversation.requests.join)
            found += fmt::format("{}:{}/{}", each.offset, each.content.view(), each.file_size);
        EXPECT_EQ(found, handed_over) << range;
    }
}

TEST(HttpRanges, OneThatBreaksOffCountsButNotOneWithAGap) {
    for (const bool has_gap : {false, true}) {
        ParserRig rig{protocol, {.demand = {.ranges = {.memcap = 9}}}};
        const std::string response = reply("hello", "Content-Range: bytes 0-4/9\r\n");
        rig.client(request()).server(first(response, response.size() - 2));
        if (has_gap) rig.gap(to_client, 1);
        EXPECT_EQ(rig.close().conversation.requests.join.size(), has_gap ? 0U : 1U);
    }
}

TEST(HttpFiles, StoreDepthReplacesTheLimitOfAStoredFile) {
    for (const bool stored : {false, true}) {
        ParserRig::Options options = reading_all("response-body-limit: 4");
        options.demand.file_store_depth = 7;
        ParserRig rig{protocol, options};
        const std::string response = reply("0123456789");
        rig.client(request()).server(first(response, response.size() - 8));
        rig.transaction().notes.stores_a_file.to_client = stored;
        EXPECT_EQ(rig.server(last(response, 8)).transaction().files.at(0)->size(), stored ? 7 : 4);
    }
}

}  // namespace
}  // namespace hornbill::http
