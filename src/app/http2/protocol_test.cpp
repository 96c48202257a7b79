#include "app/http2/protocol.h"

#include <gmock/gmock.h>

#include "app/http/protocol.h"
#include "app/http2/frame.h"
#include "testing/cuts.h"
#include "testing/dns_builder.h"
#include "testing/http2_builder.h"

namespace hornbill::http2 {
namespace {

using namespace std::string_literals;
using enum Direction;
using namespace made;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::vector<std::string_view>;

constexpr unsigned padded = 8, with_priority = 0x20;
const std::string preface{client_preface};
// RFC 7541, appendix C.4: two requests for www.example.com, of which the second uses the table.
const std::string first_block = decode_hex("828684418cf1e3c2e5f23a6ba0ab90f4ff").value();
const std::string second_block = decode_hex("828684be5886a8eb10649cbf").value();
const std::string status_200 = "\x88";
const std::string deflated = "\xf3\x48\xcd\xc9\xc9\x07\0"s;  // "Hello"

ParserRig::Options reading(const std::string& section = "") {
    return {.section = section, .demand = {.keywords = {"file.data"}}};
}

// A letter for each transaction: open or closed.
std::string states(const ParserRig& rig) {
    std::string all;
    for (const auto& each : rig.conversation.transactions)
        all += protocol.is_complete(each) ? 'c' : 'o';
    return all;
}

// Each as `NAME=CONTENT`, and `...` if it is truncated.
std::vector<std::string> files(const ParserRig& rig) {
    std::vector<std::string> all;
    for (const auto& transaction : rig.conversation.transactions)
        for (const auto& file : transaction.files)
            all.push_back(fmt::format("{}={}{}", file->name.view(), file->content.kept(),
                                      file->truncated() || !file->closed() ? "..." : ""));
    return all;
}

TEST(Http2Recognition, GoesByEitherPreface) {
    struct Case {
        std::string bytes;
        Direction direction;
        bool likely;
        Recognition expected;
    };
    using enum Recognition;
    const std::string settings = frame(FrameType::settings, 0, 0, "");
    const std::vector<Case> cases{
        {preface, to_server, false, yes},      {"PRI *", to_server, false, undecided},
        {preface, to_client, false, reversed}, {"PRIVMSG", to_server, true, no},
        {settings, to_client, true, yes},      {settings, to_client, false, no},
        {data(""), to_client, true, no},
    };
    for (const Case& row : cases)
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, Transport::tcp, row.likely}),
                  row.expected)
            << row.bytes;
}

TEST(Http2, PairsInterleavedStreams) {
    ParserRig rig{protocol, reading()};
    rig.client(preface + headers(first_block) + headers(second_block, end_stream, 3));
    rig.server(headers(status_200, 0, 3) + headers(status_200, 0) + data("b", 0, 3) +
               data("\2a\0\0"s, end_stream | padded));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(0)));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(1)));
    rig.server(headers(field("grpc-status", "0"), end_stream, 3));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(1)));
    EXPECT_THAT(files(rig), ElementsAre("=a", "=b"));
    EXPECT_THAT(rig.buffer("http.host", to_server, 1), ElementsAre("www.example.com"));
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_THAT(rig.records(),
                HasSubstr(R"("response_headers":[{"name":":status","value":"200"}],)"
                          R"("hostname":"www.example.com","http_method":"GET","url":"/",)"
                          R"("status":200,"http2":{"stream_id":1})"));
}

TEST(Http2, HasTheBuffersOfHttp) {
    ParserRig rig{protocol};
    rig.client(preface + headers("\x82\x84" + field(":authority", "u:p@A.Test:80") +
                                 field("cookie", "a") + field("x", " y ") + field("cookie", "b")));
    const std::vector<std::pair<std::string_view, std::string>> cases{
        {"http.uri", "/"},
        {"http.request_line", "GET / HTTP/2\r\n"},
        {"http.host", "a.test"},
        {"http.host.raw", "u:p@A.Test:80"},
        {"http.cookie", "a, b"},
        {"http.header", ":method: GET\r\n:path: /\r\n:authority: u:p@A.Test:80\r\nx: y\r\n"},
        {"http.header_names",
         "\r\n:method\r\n:path\r\n:authority\r\ncookie\r\nx\r\ncookie\r\n\r\n"},
    };
    for (const auto& [name, value] : cases)
        EXPECT_THAT(rig.buffer(name, to_server), ElementsAre(value)) << name;
    EXPECT_THAT(rig.buffer("http.referer", to_server), IsEmpty());
    EXPECT_THAT(rig.buffer("http.request_header", to_server), testing::Contains("x:  y "));
    EXPECT_TRUE(rig.holds("urilen", "1,raw", to_server));
    for (const StickyBuffer& row : http::protocol.buffers)
        EXPECT_EQ(std::ranges::count(protocol.buffers, row.name, &StickyBuffer::name),
                  row.name == "http.start" ? 0 : 1)
            << row.name;
}

TEST(Http2, ControlFramesAreTestedAndLogged) {
    struct Case {
        std::string bytes;
        std::string_view keyword, holds, fails, logged;
    };
    const std::vector<Case> cases{
        {frame(FrameType::settings, 0, 0, "\x0a\x0a\0\0\0\0\0\4\0\0\0\x09"s), "http2.settings",
         "SETTINGS_INITIAL_WINDOW_SIZE>8", "SETTINGS_ENABLE_PUSH",
         R"("settings":[{"settings_id":"SETTINGSINITIALWINDOWSIZE","settings_value":9}])"},
        {frame(FrameType::goaway, 0, 0, wire_number(13, 8)), "http2.errorcode", "HTTP_1_1_REQUIRED",
         "0", R"("error_code":"HTTP11REQUIRED")"},
        {frame(FrameType::rst_stream, 0, 1, wire_number(7, 4)), "http2.frametype", "RSTSTREAM",
         "DATA", R"("error_code":"RefusedStream")"},
        {headers("\0\0\0\0\x10\x82"s, with_priority) +
             frame(FrameType::priority, 0, 1, "\0\0\0\0\2"s),
         "http2.priority", "2", ">16", R"("priority":16,"has_multiple":"priority")"},
        {headers("\x3f\xe1\x1f\x82"), "http2.size_update", "4096", "0",
         R"([{"table_size_update":4096},{"name":":method")"},
        {frame(FrameType::window_update, 0, 0, "\x80\0\0\5"s), "http2.window", "5", ">5", ""},
    };
    for (const Case& row : cases) {
        ParserRig rig{protocol};
        rig.client(preface + row.bytes);
        EXPECT_TRUE(rig.holds(row.keyword, row.holds, to_server)) << row.keyword;
        EXPECT_FALSE(rig.holds(row.keyword, row.fails, to_server)) << row.keyword;
        EXPECT_FALSE(rig.holds(row.keyword, row.holds, to_client)) << row.keyword;
        EXPECT_THAT(rig.records(), HasSubstr(row.logged));
        EXPECT_EQ(rig.records().empty(), row.logged.empty());
    }
}

TEST(Http2, EventsNameWhatIsWrongAndLaterFieldsAreStillRead) {
    struct Case {
        std::string bytes;
        std::string_view event;
        std::string section{};
    };
    const std::vector<Case> cases{
        {headers("\x80"), "invalid_header"},
        {headers("\xfe"), "invalid_header"},
        {headers("\x04\x84\xff\xff\xff\xff"), "invalid_header"},
        {headers("\x04\x09x"), "invalid_frame_data"},
        {headers(std::string(12, '\xff')), "header_integer_overflow"},
        {frame(FrameType::rst_stream, 0, 1, "x"), "invalid_frame_length"},
        {data("x", 0, 0), "data_stream_zero"},
        {data(std::string(70000, 'x')), "long_frame_data"},
        {headers(field(":authority", "u@a")), "userinfo_in_uri"},
        {headers(field(":authority", "a") + field("host", "b")), "authority_host_mismatch"},
        {headers(field("content-encoding", "gzip"), 0) + data("\7plain"), "failed_decompression"},
        {headers(field("content-type", "application/dns-message"), 0) +
             data(std::string(40000, 'x'), 0) + data(std::string(40000, 'x')),
         "dns_request_too_long"},
        {data("", 0) + data("", 0) + data(""), "too_many_frames", "max-frames: 2"},
        {headers(std::string(60, '\x82')), "reassembly_limit_reached", "max-reassembly-size: 50"},
        {headers("\x40\1x\x7f\x81\x1e" + std::string(3968, 'y') + std::string(1000, '\xbe')),
         "compression_bomb", "max-reassembly-size: 8mb"},
    };
    for (const Case& row : cases) {
        ParserRig rig{protocol, reading(row.section)};
        rig.client(preface + row.bytes + headers(first_block, end_stream, 3));
        EXPECT_EQ(rig.events(), Names{row.event});
        EXPECT_THAT(rig.buffer("http.host", to_server, 1), ElementsAre("www.example.com"))
            << row.event;
    }
    EXPECT_EQ(ParserRig{protocol}.client(headers("")).events(), Names{"invalid_client_magic"});
}

TEST(Http2, WithTooManyStreamsTheOldestGivesWay) {
    ParserRig rig{protocol, reading("max-streams: 2")};
    rig.client(preface + headers("") + headers("", 0, 3) + headers(first_block, 0, 5));
    EXPECT_EQ(rig.events(), Names{"too_many_streams"});
    EXPECT_EQ(states(rig), "coo");
    EXPECT_THAT(rig.buffer("http.host", to_server, 2), ElementsAre("www.example.com"));
    EXPECT_THAT(files(rig.server(data("late"))), ElementsAre("=late"));
}

TEST(Http2, ABurstOfStreamsWaitsForRoomUnlessInline) {
    std::string burst = preface;
    for (unsigned stream = 1; stream < 10000; stream += 2)
        burst += headers("\x82", end_stream, stream) + cancel(stream);
    ParserRig rig{protocol};
    EXPECT_FALSE(rig.client(burst).failed);
    rig.conversation.transactions.clear();
    EXPECT_EQ(rig.client("").unused(to_server), "");
    EXPECT_TRUE(ParserRig(protocol, {.demand = {.inline_inspection = true}}).client(burst).failed);
}

TEST(Http2, EitherSideEndsAStreamWithAReset) {
    for (const Direction direction : both_directions) {
        ParserRig rig{protocol, reading("max-streams: 1")};
        rig.client(preface + headers(first_block)).server(headers(status_200, 0) + data("a", 0));
        EXPECT_EQ(states(rig.send(direction, cancel(1))), "c");
        // These were already on their way.
        rig.server(data("b", 0) + data("c")).send(opposite(direction), cancel(1));
        rig.client(frame(FrameType::window_update, 0, 1, wire_number(9, 4)) + headers("", 0, 3));
        EXPECT_EQ(states(rig), "ccco");
        EXPECT_THAT(files(rig), ElementsAre("=a...", "=bc"));
        EXPECT_THAT(rig.events(), IsEmpty());
    }
}

TEST(Http2, AResponseThatCrossesAResetJoinsItsRequest) {
    ParserRig rig{protocol, reading("max-streams: 1")};
    rig.client(preface + headers(first_block) + cancel(1)).server(headers(status_200));
    EXPECT_EQ(states(rig), "c");
    EXPECT_THAT(rig.records(), HasSubstr(R"("url":"/","status":200)"));
    for (unsigned stream = 3; stream < 100; stream += 2)
        rig.client(headers("", end_stream, stream) + cancel(stream));
    EXPECT_EQ(states(rig), std::string(34, 'c') + std::string(16, 'o'));
    EXPECT_THAT(rig.events(), IsEmpty());
}

TEST(Http2, GoawayEndsTheStreamsThatItRefuses) {
    ParserRig rig{protocol};
    rig.client(preface + headers("") + headers("", 0, 3) + headers("", 0, 5));
    EXPECT_EQ(states(rig.client(frame(FrameType::goaway, 0, 0, wire_number(0, 8)))), "oooc");
    rig.server(frame(FrameType::goaway, 0, 0, wire_number(1, 4) + wire_number(0, 4)));
    EXPECT_EQ(states(rig), "occcc");
}

TEST(Http2, AGapWithinDataLosesOnlyThat) {
    ParserRig rig{protocol, reading()};
    rig.client(preface + headers(first_block, 0) + data("a", 0) + data("bcde").substr(0, 10));
    rig.gap(to_server, 2).client("e" + headers(second_block, end_stream, 3));
    EXPECT_THAT(files(rig), ElementsAre("=ae..."));
    EXPECT_EQ(rig.transaction().files.at(0)->size(), 5);
    EXPECT_THAT(rig.buffer("http.host", to_server, 1), ElementsAre("www.example.com"));
}

TEST(Http2, AfterAnyOtherGapOldEntriesOfTheTableAreNotBelieved) {
    ParserRig rig{protocol, reading()};
    rig.client(preface + headers(first_block, 0) + data("a", 0)).gap(to_server, 100);
    rig.client("the end of some frame" + headers(second_block, end_stream, 5) + data("z") +
               headers("\xbe", end_stream, 7));
    EXPECT_THAT(files(rig), ElementsAre("=az..."));
    EXPECT_THAT(rig.buffer("http.uri", to_server, 1), ElementsAre("/"));
    EXPECT_THAT(rig.buffer("http.host", to_server, 1), IsEmpty());
    EXPECT_THAT(rig.buffer("http.header", to_server, 2),
                ElementsAre("cache-control: no-cache\r\n"));
}

TEST(Http2, CredentialsAndCookiesAreLoggedOnlyOnRequest) {
    ParserRig rig{protocol};
    rig.client(preface + headers(field(":authority", "u:secret@a") + field("cookie", "secret") +
                                 field("authorization", "Basic secret") +
                                 field("proxy-authorization", "secret")));
    rig.server(headers(field("set-cookie", "secret")));
    EXPECT_THAT(rig.records(), testing::Not(HasSubstr("secret")));
    EXPECT_THAT(rig.records(), HasSubstr(R"("authorization","value":"Basic [redacted]")"));
    EXPECT_THAT(rig.records("custom: [Authorization]"), HasSubstr("Basic secret"));
    for (const char* const options : {"passwords: yes", "dump-all-headers: both"})
        EXPECT_THAT(rig.records(options), testing::Not(HasSubstr("redacted")));
    EXPECT_THAT(rig.buffer("http.cookie", to_server), ElementsAre("secret"));
}

TEST(Http2, ReadsTheFinalStatusAndTheNameOfAZstdBody) {
    ParserRig rig{protocol, reading()};
    rig.server(headers(field(":status", "103"), 0) +
               headers(status_200 + field("content-encoding", "zstd") +
                           field("content-disposition", "attachment; filename*=utf-8''a%20b"),
                       0) +
               data("\x28\xb5\x2f\xfd\0\x68\x29\0\0Hello"s));
    EXPECT_THAT(rig.buffer("http.stat_code", to_client), ElementsAre("200"));
    EXPECT_THAT(files(rig), ElementsAre("a b=Hello"));
}

TEST(Http2, FindsItsStreamsAfterOthersAreFreed) {
    ParserRig rig{protocol};
    rig.client(preface + headers(first_block));
    for (unsigned stream = 3; stream < 30; stream += 2) {
        rig.client(headers(second_block, end_stream, stream));
        rig.conversation.transactions.remove(rig.conversation.transactions.back());
    }
    EXPECT_TRUE(protocol.is_complete(rig.server(headers(status_200)).transaction()));
}

TEST(Http2, PromiseBelongsToThePromisedStream) {
    ParserRig rig{protocol};
    rig.server(frame(FrameType::push_promise, 0, 1, wire_number(2, 4) + "\x82") +
               frame(FrameType::continuation, end_headers, 1, "\x85"));
    EXPECT_THAT(rig.records(), HasSubstr(R"("url":"/index.html","http2":{"stream_id":2})"));
}

TEST(Http2, DecodesBodiesWithinABudget) {
    const auto response = [](std::string_view coding) {
        return headers(status_200 + field("content-encoding", coding), 0);
    };
    ParserRig inflated{protocol, reading()};
    inflated.server(response("deflate") + data(deflated.substr(0, 1), 0) +
                    data(deflated.substr(1)));
    EXPECT_THAT(files(inflated), ElementsAre("=Hello"));
    EXPECT_THAT(files(ParserRig{protocol, reading()}.server(response("br") +
                                                            data("\x0b\x02\x80Hello\x03"))),
                ElementsAre("=Hello"));

    const std::string bomb =
        decode_hex("edc13101000000c2a0aceb5fc21a1e4001000000000000000000000000000000000000f060")
            .value();  // 20 kB
    ParserRig bombed{protocol, reading("compression-bomb-limit: 1kb")};
    bombed.server(response("deflate") + data(bomb));
    EXPECT_EQ(bombed.events(), Names{"compression_bomb"});
    EXPECT_TRUE(bombed.transaction().files.at(0)->truncated());

    // Each is within the limit, but they would all be held at once.
    std::string burst;
    ParserRig paced{protocol, reading("compression-bomb-limit: 32kb")};
    for (unsigned stream = 1; stream < 60; stream += 2) {
        const std::string answer = headers(field("content-encoding", "deflate"), 0, stream) +
                                   data(bomb, end_stream, stream);
        paced.server(answer);
        burst += answer;
    }
    EXPECT_EQ(paced.events(), Names{});
    EXPECT_THAT(ParserRig(protocol, reading("compression-bomb-limit: 32kb")).server(burst).events(),
                testing::Contains("compression_bomb"));
}

TEST(Http2, StreamsThatOnlyClaimMemoryAreBombs) {
    const auto begin_bodies = [](ParserRig& rig, const std::string& start) {
        // It declares a window and a stored block of 16 MiB.
        const std::string body = "\xcf\xff\xff\xff" + start;
        for (unsigned stream = 1; stream < 80; stream += 2)
            rig.server(headers(field("content-encoding", "br"), 0, stream) + data(body, 0, stream));
    };
    ParserRig ordinary{protocol, reading()}, greedy{protocol, reading()};
    begin_bodies(ordinary, std::string(1000, 'a'));
    EXPECT_EQ(ordinary.events(), Names{});
    begin_bodies(greedy, "a");
    EXPECT_THAT(greedy.events(), testing::Contains("compression_bomb"));
    EXPECT_THAT(files(greedy), testing::Each("=a..."));
}

TEST(Http2, HandsOverRangesOfConcurrentStreams) {
    const std::string request = field(":authority", "a:81") + field(":path", "/d/f?q");
    ParserRig::Options options = reading();
    options.demand.ranges.memcap = 100;
    ParserRig rig{protocol, options};
    rig.client(preface + headers(request) + headers(request, end_stream, 3));
    rig.server(headers(field("content-range", "bytes 2-4/5"), 0) +
               headers(field("content-range", "bytes 0-2/5"), 0, 3) + data("l", 0) +
               data("Hel", end_stream, 3) + data("lo"));
    std::vector<std::string> found;
    for (const FileRange& each : rig.conversation.requests.join)
        found.push_back(fmt::format("{} {} {}:{}", each.host.view(), each.name.view(), each.offset,
                                    each.content.view()));
    EXPECT_THAT(found, ElementsAre("a /f 0:Hel", "a /f 2:llo"));
}

TEST(Http2, TakesOverTheRequestThatUpgraded) {
    ParserRig old{http::protocol};
    old.client("GET /x HTTP/1.1\r\nHost: a.test\r\nHTTP2-Settings: AAQAAP__\r\n\r\n")
        .server("HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n");
    ParserRig rig{
        protocol,
        {.note = std::string{old.conversation.requests.switch_protocol.value().note.view()}}};
    EXPECT_TRUE(protocol.is_complete(rig.server(headers(status_200)).transaction()));
    EXPECT_THAT(rig.records(), HasSubstr(R"("hostname":"a.test","http_method":"GET","url":"/x")"));
    EXPECT_TRUE(rig.holds("http2.settings", "SETTINGS_INITIAL_WINDOW_SIZE=65535", to_server, 1));
}

TEST(Doh2, FindsDnsInPathsAndBodies) {
    const std::string type = field("content-type", "application/dns-message");
    const auto question = [](std::uint16_t flags) {
        return dns::MessageBuilder{flags}.ask(dns::wire_name("www.example.com"));
    };
    // RFC 8484, section 4.1.1
    const std::string get =
        headers(field(":path", "/dns-query?dns=AAABAAABAAAAAAAAA3d3dwdleGFtcGxlA2NvbQAAAQAB") +
                field("accept", "application/dns-message"));
    for (const std::string& request : {get, headers(type, 0) + data(question(0).datagram())}) {
        ParserRig rig{doh2_protocol};
        EXPECT_EQ(rig.client(preface + request).conversation.requests.becomes, "doh2");
        EXPECT_THAT(rig.records(), HasSubstr(R"("queries":[{"rrname":"www.example.com")"));
        EXPECT_EQ(rig.transaction().carried(to_client), nullptr);
        rig.server(headers(type, 0) +
                   data(question(0x8000).answer(dns::Type::a, "\1\2\3\4").datagram()));
        EXPECT_THAT(rig.records(), HasSubstr(R"("rdata":"1.2.3.4")"));
        EXPECT_THAT(rig.records("responses: no"), testing::Not(HasSubstr("rrname")));
    }
    EXPECT_THAT(ParserRig{protocol}
                    .client(preface + headers(type, 0) + data("junk"))
                    .conversation.requests.becomes,
                IsEmpty());
}

TEST(Http2, MarksFrames) {
    EXPECT_THAT(ParserRig{protocol}.client(preface + data("abc")).frames(to_server),
                ElementsAre("hdr 24+9", "data 33+3", "pdu 24+12"));
}

TEST(Http2, LongFrameIsReadAsItComes) {
    const std::string bytes = data('\5' + std::string(70000, 'x') + "ppppp", end_stream | padded);
    for (const std::size_t step : {std::size_t{3}, std::size_t{1400}}) {
        ParserRig rig{protocol, reading()};
        for (Bytes rest = bytes; !rest.empty(); rest = after(rest, step))
            ASSERT_LT(rig.server(first(rest, step)).unused(to_client).size(), 300);
        EXPECT_TRUE(files(rig) == std::vector{'=' + std::string(70000, 'x')});
    }
}

TEST(Http2, AnyCutIsHarmless) {
    expect_any_cut_is_harmless(
        protocol, reading(),
        {from_client(preface + frame(FrameType::settings, 0, 0, "\0\1\0\1\0\0"s) +
                     frame(FrameType::headers, end_stream | padded, 1,
                           '\1' + first_block.substr(0, 9) + '\0') +
                     frame(FrameType::continuation, end_headers, 1, first_block.substr(9))),
         from_server(headers(status_200 + field("content-encoding", "deflate"), 0) +
                     data(deflated))});
}

}  // namespace
}  // namespace hornbill::http2
