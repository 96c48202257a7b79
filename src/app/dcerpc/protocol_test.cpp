#include "app/dcerpc/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/dcerpc_builder.h"
#include "testing/support.h"

namespace hornbill::dcerpc::wire {
namespace {

using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;

const ParserRig::Options over_udp{.transport = Transport::udp};

std::string datagram(Type type, const std::string& stub, unsigned flags = 0) {
    return le<1>(4) + static_cast<char>(type) + le<2>(flags) + le<4>(0x10) + zeros(16) +
           std::string{uuid} + std::string(16, '\x11') + zeros(4) + le<4>(3) + le<4>(9) + le<2>(7) +
           zeros(4) + le<2>(stub.size()) + zeros(4) + stub;
}

TEST(DcerpcRecognition, GoesByTheHeaderOnAnyPort) {
    struct Case {
        std::string bytes;
        Direction direction;
        Transport transport;
        Recognition expected;
    };
    using enum Recognition;
    using enum Transport;
    const std::vector<Case> cases{
        {bind(), to_server, tcp, yes},
        {bind_ack(), to_client, tcp, yes},
        {response(1, "x"), to_server, tcp, reversed},
        {bind().substr(0, 15), to_server, tcp, undecided},
        {le<2>(5), to_client, tcp, no},
        {pdu(Type{21}, 1, ""), to_server, tcp, no},
        {"GET / HTTP/1.1\r\n\r\n", to_server, tcp, no},
        {datagram(Type::request, "x"), to_server, udp, yes},
        {datagram(Type::request, "x").substr(0, 80), to_server, udp, no},
        {bind(), to_server, udp, no},
    };
    for (const Case& row : cases)
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, row.transport, false}),
                  row.expected)
            << &row - cases.data();
}

TEST(DcerpcStream, RecordsABindAndACall) {
    ParserRig rig{protocol};
    rig.client(bind()).server(bind_ack()).client(request(2, 7, "ask")).server(response(2, "tell"));
    const std::string interfaces =
        R"("interfaces":[{"uuid":"64636261-6665-6867-696a-6b6c6d6e6f70","version":"3.1",)"
        R"("ack_result":0}],)";
    EXPECT_EQ(rig.records(),
              R"({"dcerpc":{"request":"BIND",)" + interfaces +
                  R"("response":"BINDACK","call_id":1,"rpc_version":"5.0"}})"
                  "\n"
                  R"({"dcerpc":{"request":"REQUEST","req":{"opnum":7,"frag_cnt":1,)"
                  R"("stub_data_size":3},)" +
                  interfaces +
                  R"("response":"RESPONSE","res":{"frag_cnt":1,"stub_data_size":12},)"
                  R"("call_id":2,"rpc_version":"5.0"}})"
                  "\n");
    EXPECT_THAT(rig.buffer("dcerpc.stub_data", to_server, 1), ElementsAre("ask"));
    EXPECT_TRUE(rig.transaction(1).little_endian);
    EXPECT_THAT(rig.frames(to_server), ElementsAre("hdr 0+16", "pdu 0+72", "data 16+56",
                                                   "hdr 72+16", "pdu 72+27", "data 88+11"));
}

TEST(DcerpcStream, JoinsFragments) {
    ParserRig rig{protocol};
    rig.client(request(2, 7, "ques", first_fragment));
    EXPECT_EQ(rig.transaction().progress.to_server, 0);
    rig.client(request(2, 7, "tion", last_fragment));
    rig.server(response(2, "ans", first_fragment) + response(2, "wer", last_fragment));
    EXPECT_THAT(rig.buffer("dcerpc.stub_data", to_server), ElementsAre("question"));
    EXPECT_THAT(rig.records(), HasSubstr(R"("res":{"frag_cnt":2,"stub_data_size":22})"));
    EXPECT_TRUE(protocol.is_complete(rig.transaction()));
}

TEST(DcerpcStream, DoesNotWaitForWhatAGapMayHaveTaken) {
    ParserRig rig{protocol};
    rig.gap(to_server, 100).server(response(2, "x"));
    rig.client(request(3, 7, "x")).gap(to_client, 100);
    EXPECT_TRUE(protocol.is_complete(rig.transaction(0)));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(1)));
}

TEST(DcerpcStream, ReadsBigEndianNumbers) {
    ParserRig rig{protocol};
    rig.client(le<3>(5) + le<5>(3) + zeros(1) + le<6>(25) + '\2' + zeros(7) + "\7x");
    EXPECT_THAT(rig.records(), HasSubstr(R"("opnum":7,"frag_cnt":1,"stub_data_size":1})"));
    EXPECT_THAT(rig.records(), HasSubstr(R"("call_id":2,)"));
    EXPECT_FALSE(rig.transaction().little_endian);
}

TEST(DcerpcKeywords, InterfaceNeedsAnAcceptedBindOfTheRequestsContext) {
    struct Case {
        std::string bind, answer, options;
        bool holds;
    };
    const std::vector<Case> cases{
        {bind(), bind_ack(), "", true},
        {bind(), bind_ack(), ",>2", true},
        {bind(), bind_ack(), ",!3", false},
        {bind(), bind_ack(2), "", false},
        {bind(), "", "", false},
        {bind(1), bind_ack(), "", false},
        {bind(0, last_fragment), bind_ack(), "", false},
        {bind(0, last_fragment), bind_ack(), ",=3,any_frag", true},
    };
    for (const Case& row : cases) {
        ParserRig rig{protocol};
        rig.client(row.bind + request(2, 7, "x")).server(row.answer);
        const std::string argument = std::string{uuid_text} + row.options;
        EXPECT_EQ(rig.holds("dcerpc.iface", argument, to_server, 1), row.holds)
            << &row - cases.data();
        EXPECT_FALSE(rig.holds("dcerpc.iface", argument, to_server, 0));
    }
}

TEST(DcerpcKeywords, OpnumRangesIncludeTheirEnds) {
    ParserRig rig{protocol};
    rig.client(request(2, 7, "x"));
    for (const char* argument : {"7", "1,7", "7-9", "1, 3-7"})
        EXPECT_TRUE(rig.holds("dcerpc.opnum", argument, to_server)) << argument;
    EXPECT_FALSE(rig.holds("dcerpc.opnum", "1-6,8", to_server));
    EXPECT_THAT(error_of([&] { rig.holds("dcerpc.opnum", "9-7", to_server); }),
                HasSubstr("backwards"));
    EXPECT_THAT(error_of([&] { rig.holds("dcerpc.iface", "1234", to_server); }),
                HasSubstr("not a UUID"));
}

TEST(DcerpcStream, FindsItsPlaceAfterAGapWhereverTheNextHeaderIsCut) {
    const std::string rest = "\5\5 lost \5" + request(3, 8, "found");
    for (std::size_t cut = 1; cut < rest.size(); ++cut) {
        ParserRig rig{protocol};
        rig.client(request(2, 7, "x")).gap(to_server, 100);
        rig.client(rest.substr(0, cut)).client(rest.substr(cut));
        ASSERT_THAT(rig.buffer("dcerpc.stub_data", to_server, 1), ElementsAre("found")) << cut;
    }
}

TEST(DcerpcStream, FailsOnWhatCannotBeFramed) {
    for (const std::string& bytes :
         {zeros(16), pdu(Type::request, 1, "short"), pdu(Type::bind, 1, zeros(8) + le<4>(1))})
        EXPECT_TRUE(ParserRig{protocol}.client(bytes).failed);
}

TEST(DcerpcStream, KeepsToItsLimits) {
    ParserRig rig{protocol, {.section = "{max-tx: 2, max-stub-size: 4}"}};
    for (std::uint32_t call = 0; call < 4; ++call) rig.client(request(call, 7, "too long"));
    EXPECT_THAT(rig.buffer("dcerpc.stub_data", to_server), ElementsAre("too "));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(0)));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(1)));
}

TEST(DcerpcDatagrams, JoinFragmentsAndNameTheirInterface) {
    ParserRig rig{protocol, over_udp};
    rig.client(datagram(Type::request, "one", 4)).client(datagram(Type::request, "two", 6));
    rig.server(datagram(Type::response, "x"));
    EXPECT_EQ(rig.records(),
              R"({"dcerpc":{"request":"REQUEST","req":{"opnum":7,"frag_cnt":2,"stub_data_size":6},)"
              R"("response":"RESPONSE","res":{"frag_cnt":1,"stub_data_size":1},)"
              R"("activityuuid":"11111111-1111-1111-1111-111111111111","seqnum":9,)"
              R"("rpc_version":"4.0"}})"
              "\n");
    EXPECT_TRUE(rig.holds("dcerpc.iface", std::string{uuid_text} + ",3", to_server));
}

TEST(Dcerpc, AnyCutIsHarmless) {
    expect_any_cut_is_harmless(protocol, {},
                               {from_client(bind()), from_server(bind_ack()),
                                from_client(request(2, 7, "a") + request(3, 8, "b")),
                                from_server(response(3, "c") + response(2, "d"))});
    const std::string ask = datagram(Type::request, "a");
    expect_any_cut_is_harmless(
        protocol, over_udp,
        {from_client(ask), from_server(datagram(Type::response, "b")), from_client(ask)});
}

}  // namespace
}  // namespace hornbill::dcerpc::wire
