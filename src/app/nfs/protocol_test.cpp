#include "app/nfs/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/nfs_builder.h"
#include "testing/support.h"

namespace hornbill::nfs {
namespace {

using enum Direction;
using namespace made;
using std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const ParserRig::Options over_tcp{.demand = {.keywords = {"file.data"}}};
const ParserRig::Options over_udp{.transport = Transport::udp, .demand = over_tcp.demand};

// SEQUENCE and PUTFH come before the operations.
string compound(unsigned xid, std::size_t count, const string& operations) {
    return call(xid, 4, 1,
                opaque("tag") + words({1, count + 2, 53}) + zeros(32) + words({22}) +
                    opaque("file") + operations);
}
string compound_reply(unsigned xid, std::size_t count, const string& results, unsigned status = 0) {
    return reply(xid, words({status}) + opaque("tag") + words({count + 2, 53, 0}) + zeros(36) +
                          words({22, 0}) + results);
}

// Each as `NAME STATE CONTENT`.
std::vector<string> files_of(const ParserRig& rig) {
    std::vector<string> files;
    for (const auto& transaction : rig.conversation.transactions)
        for (const auto& file : transaction.files) {
            const char* ending = file->truncated() ? "truncated" : "whole";
            files.push_back(fmt::format("{} {} {}", file->name.view(),
                                        file->closed() ? ending : "open", file->content.kept()));
        }
    return files;
}

TEST(NfsRecognition, TellsCallsFromReplies) {
    using enum Recognition;
    using enum Transport;
    const std::vector<std::tuple<string, Transport, bool, Recognition>> cases{
        {lookup(), udp, true, yes},
        {lookup(), udp, false, no},
        {call(1, 5, 0, ""), udp, true, no},
        {call(1, 3, 0, "", words({0, 0})), udp, true, undecided},
        {content(1, "twelve bytes", true), udp, true, reversed},
        {record(lookup()), tcp, true, yes},
        {record(lookup()).substr(0, 20), tcp, true, undecided},
        {record(reply(1, "")), tcp, true, reversed},
        {"GET / HTTP/1.1", tcp, true, no},
    };
    for (const auto& [bytes, transport, likely, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, transport, likely}), expected)
            << testing::PrintToString(bytes);
}

TEST(NfsRecord, PairsACallWithItsReply) {
    EXPECT_EQ(ParserRig(protocol, over_udp).client(lookup()).server(found()).records(),
              R"({"rpc":{"xid":1,"status":"ACCEPTED","auth_type":"UNIX",)"
              R"("creds":{"machine_name":"host","uid":10,"gid":20}},)"
              R"("nfs":{"version":3,"procedure":"LOOKUP","filename":"a.txt","hhash":"8c9f3610",)"
              R"("id":1,"file_tx":false,"type":"response","status":"OK"}})"
              "\n");
}

TEST(NfsRecord, DescribesEachKindOfExchange) {
    const string integrity = words({6}) + opaque(words({1, 0, 7, 2}) + opaque("context"));
    const auto signed_part = [](const string& bytes) {
        return opaque(words({7}) + bytes) + opaque("checksum");
    };
    const std::vector<std::tuple<string, string, string>> cases{
        {call(1, 3, 14, opaque("d") + opaque("old") + opaque("d") + opaque("new")),
         reply(1, words({13})), R"("status":"ERR_ACCES","rename":{"from":"old","to":"new"})"},
        {lookup(), words({1, 1, 1, 1, 5}), R"("status":"DENIED")"},
        {read(1, 0), reply(1, words({70, 0})),
         R"("status":"ERR_STALE","read":{"first":true,"last":false)"},
        {read(1, 0), content(1, "abc", true),
         R"("read":{"first":true,"last":true,"last_xid":1,"chunks":1})"},
        {call(1, 2, 14, ""), reply(1, words({17})), R"("version":2,"procedure":"MKDIR")"},
        {call(1, 3, 12, signed_part(opaque("d") + opaque("old")), integrity),
         reply(1, signed_part(words({2}))),
         R"("filename":"old","hhash":"98dd4acc","id":1,"file_tx":false,"type":"response","status":"ERR_NOENT")"},
        {compound(1, 1, words({6, 5}) + opaque("target") + opaque("link") + words({0, 0})),
         compound_reply(1, 1, words({6, 0}) + zeros(24)),
         R"("version":4,"procedure":"CREATE","filename":"link")"},
        {compound(1, 1, words({28}) + opaque("old")), compound_reply(1, 1, words({28, 2}), 2),
         R"("procedure":"REMOVE","filename":"old","id":1,"file_tx":false,"type":"response","status":"ERR_NOENT")"},
    };
    for (const auto& [request, response, expected] : cases) {
        ParserRig rig{protocol, over_udp};
        EXPECT_THAT(rig.client(request).server(response).records(), HasSubstr(expected));
        EXPECT_TRUE(protocol.is_complete(rig.transaction())) << expected;
        EXPECT_THAT(rig.events(), IsEmpty()) << expected;
    }
    EXPECT_EQ(ParserRig(protocol, over_udp).client(call(1, 3, 1, opaque("file"))).records(), "");
}

TEST(NfsFiles, ArePutTogetherByOffset) {
    const auto c = from_client;
    const auto s = from_server;
    const string version2_attributes = zeros(20) + words({4}) + zeros(44);
    const string listing = words({0, 0, 0, 0, 1, 0, 1}) + opaque("b.txt") + words({0, 0, 0, 1}) +
                           opaque("file") + words({0, 1});
    const string open = words({18, 0, 1, 0, 0, 0}) + opaque("owner") + words({0, 0}) +
                        opaque("c.txt") + words({10});
    const string opened = words({18, 0}) + zeros(48) + words({10, 0}) + opaque("file");
    const string write4 = words({38}) + zeros(28) + opaque("abc") + words({9, 1, 0});
    const std::vector<std::pair<std::vector<Turn>, string>> cases{
        {{c(lookup()), s(found()), c(read(2, 0)), c(read(3, 2)), s(content(2, "ab", false)),
          s(content(3, "c", true))},
         "a.txt whole abc"},
        {{c(read(2, 2)), s(content(2, "c", true))}, " truncated c"},
        {{c(write(1, 8, "ab", 2))}, " truncated ab"},
        {{c(write(1, 2, "c")), c(write(2, 0, "ab")), c(write(2, 0, "ab")), c(commit(3))},
         " whole abc"},
        {{c(write(1, 0, "ab")), c(write(2, 9, "c")), c(commit(3))}, " truncated ab"},
        {{c(write(1, 0, "ab")), c(write(2, 1, "xyz"))}, " truncated ab"},
        {{c(call(1, 2, 9, zeros(32) + opaque("d.txt"))), s(reply(1, zeros(36))),
          c(call(2, 2, 8, zeros(44) + opaque("ab"))),
          c(call(3, 2, 8, zeros(36) + words({2, 0}) + opaque("c")))},
         "d.txt open abc"},
        {{c(call(1, 3, 17, opaque("dir"))), s(reply(1, listing)), c(write(2, 0, "ab", 2))},
         "b.txt whole ab"},
        {{c(call(1, 2, 6, zeros(44))),
          s(reply(1, words({0}) + version2_attributes + opaque("abcd")))},
         " whole abcd"},
        {{c(compound(1, 2, open)), s(compound_reply(1, 2, opened)), c(compound(2, 2, write4)),
          c(compound(3, 1, words({4}) + zeros(20)))},
         "c.txt whole abc"},
        {{c(compound(1, 1, words({25}) + zeros(28))),
          s(compound_reply(1, 1, words({25, 0, 1}) + opaque("abc")))},
         " whole abc"},
    };
    for (const auto& [turns, expected] : cases) {
        ParserRig rig{protocol, over_tcp};
        for (const Turn& turn : turns) rig.send(turn.direction, record(turn.bytes));
        EXPECT_THAT(files_of(rig), ElementsAre(expected));
        EXPECT_THAT(rig.events(), IsEmpty()) << expected;
    }
}

TEST(NfsFiles, StartAnewWhenTheyAreRewritten) {
    ParserRig rig{protocol, over_udp};
    rig.client(write(1, 0, "ab")).client(write(2, 0, "xyz")).client(commit(3));
    EXPECT_THAT(files_of(rig), ElementsAre(" truncated ab", " whole xyz"));
}

TEST(NfsFiles, GrowBeforeTheirRecordEndsAndGoOnAfterAGap) {
    ParserRig rig{protocol, over_tcp};
    const string whole = record(write(1, 0, string(3000, 'x')));
    rig.client(whole.substr(0, whole.size() - 1000));
    const File& file = *rig.transaction().files.at(0);
    EXPECT_EQ(file.size(), 2000U);
    rig.gap(to_server, 1010).client("lost" + record(write(2, 3000, "y")) + record(commit(3)));
    EXPECT_EQ(file.size(), 3001U);
    EXPECT_TRUE(file.has_gaps() && file.closed());
}

TEST(NfsParser, StopsWaitingAMinuteAfterAGap) {
    ParserRig rig{protocol};
    rig.client(record(lookup())).gap(to_client, 44).client(record(lookup(2)));
    EXPECT_FALSE(protocol.is_complete(rig.transaction()));
    rig.conversation.now += Seconds{61};
    rig.client(record(lookup(3)));
    EXPECT_TRUE(protocol.is_complete(rig.transaction()));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(1)));
}

TEST(NfsParser, JoinsFragmentsAndReadsAStreamWhereverItIsCut) {
    const string fragments = words({9}) + lookup().substr(0, 9) + record(lookup().substr(9));
    const std::vector<Turn> turns{
        from_client(fragments), from_server(record(found())),
        from_client(record(read(2, 0)) + record(write(3, 0, string(1101, 'x'), 2))),
        from_server(record(content(2, string(1101, 'y'), true)))};
    EXPECT_THAT(outcome_of(protocol, over_tcp, turns),
                testing::EndsWith("a.txt 1101\na.txt 1101\n"));
    expect_any_cut_is_harmless(protocol, over_tcp, turns);
}

TEST(NfsParser, MarksFrames) {
    ParserRig rig{protocol};
    rig.client(record(lookup())).server(record(found()));
    EXPECT_THAT(rig.frames(to_server),
                ElementsAre("rpc.pdu 0+88", "rpc.creds 28+32", "nfs.pdu 68+20"));
    EXPECT_THAT(rig.frames(to_client), ElementsAre("rpc.pdu 0+48", "rpc.hdr 0+12", "rpc.data 12+36",
                                                   "nfs.pdu 28+20", "nfs.status 28+4"));
    EXPECT_THAT(ParserRig(protocol, over_udp).client(compound(1, 0, "")).frames(to_server),
                ElementsAre("rpc.pdu 0+128", "rpc.creds 24+32", "nfs4.pdu 64+64", "nfs4.hdr 64+8",
                            "nfs4.ops 72+56"));
}

TEST(NfsEvents, AreRaised) {
    const std::vector<std::tuple<string, string, std::string_view>> cases{
        {"", call(2, 3, 6, words({999})), "malformed_data"},
        {"", compound(2, 2, words({999, 10})), "malformed_data"},
        {"", call(2, 9, 0, ""), "non_existing_version"},
        {"max-tx: 0", lookup(2), "too_many_transactions"},
    };
    for (const auto& [section, bytes, event] : cases) {
        ParserRig rig{protocol, {.section = section}};
        EXPECT_THAT(rig.client(record(lookup()) + record(bytes)).events(), ElementsAre(event));
        EXPECT_FALSE(rig.failed);
    }
    EXPECT_THAT(error_of([] { ParserRig(protocol, {.section = "max-names: 0"}).close(); }),
                HasSubstr("max-names: it must be at least 1"));
}

TEST(NfsKeywords, TakeRangesWithTheirEnds) {
    ParserRig rig{protocol, over_udp};
    rig.client(write(1, 0, "a")).client(commit(2));
    const std::vector<std::tuple<const char*, const char*, bool>> cases{
        {"nfs_procedure", "7", true},    {"nfs_procedure", "21", true},
        {"nfs_procedure", "6<>7", true}, {"nfs_procedure", "8-20", false},
        {"nfs.version", "<4", true},     {"nfs.version", "!2-3", false},
    };
    for (const auto& [keyword, argument, expected] : cases)
        EXPECT_EQ(rig.holds(keyword, argument, to_server), expected) << keyword << ':' << argument;
}

}  // namespace
}  // namespace hornbill::nfs
