#include "app/dnp3/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/industrial_builder.h"

namespace hornbill::dnp3 {
namespace {

using enum Direction;
using namespace industrial;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Not;

std::string poll() { return dnp3_request("01 3c0206"); }

TEST(Dnp3Link, HasTheCrcOfTheStandard) { EXPECT_EQ(crc_of("123456789"), 0xea82); }

TEST(Dnp3Recognition, NeedsItsPortAndAHeaderOrABanner) {
    using enum Recognition;
    const std::string ask = poll(), answer = dnp3_response("");
    const std::vector<std::pair<Sample, Recognition>> cases{
        {{ask, to_server, Transport::tcp, true}, yes},
        {{ask, to_server, Transport::tcp, false}, no},
        {{first(ask, 9), to_server, Transport::tcp, true}, undecided},
        {{after(ask, 1), to_server, Transport::tcp, true}, no},
        {{answer, to_server, Transport::tcp, true}, yes},
        {{answer, to_server, Transport::tcp, true, true}, reversed},
        {{"DNP3 ready\r\n", to_client, Transport::tcp, true}, yes},
    };
    for (const auto& each : cases)
        EXPECT_EQ(protocol.recognise(each.first), each.second) << &each - cases.data();
}

TEST(Dnp3Response, IsLoggedAndMatched) {
    ParserRig rig{protocol};
    rig.server(dnp3_response("1e0400 0505 feff", "8010"));
    EXPECT_EQ(rig.records(),
              R"({"dnp3":{"type":"response","control":{"dir":false,"pri":true,"fcb":false,)"
              R"("fcv":false,"function_code":4},"src":1,"dst":2,"application":{"control":)"
              R"({"fir":true,"fin":true,"con":false,"uns":false,"sequence":0},"function_code":129,)"
              R"("objects":[{"group":30,"variation":4,"qualifier":0,"prefix_code":0,)"
              R"("range_code":0,"start":5,"stop":5,"count":1,"points":[{"prefix":0,"index":5,)"
              R"("value":-2}]}],"complete":true},"iin":{"indicators":["device_restart",)"
              R"("already_executing"]}}})"
              "\n");
    EXPECT_THAT(rig.buffer("dnp3.data", to_client), ElementsAre(hex("c0818010 1e04000505feff")));
    EXPECT_TRUE(rig.holds("dnp3_ind", "need_time, already_executing", to_client));
    EXPECT_TRUE(rig.holds("dnp3_ind", "0x8000", to_client));
    EXPECT_FALSE(rig.holds("dnp3_ind", "need_time", to_client));
    for (const char* faulty : {"", "late", "need_time,"})
        EXPECT_THROW(rig.holds("dnp3_ind", faulty, to_client), Error) << faulty;
    for (const char* faulty : {"30", "30,256", "1,2,3"})
        EXPECT_THROW(rig.holds("dnp3_obj", faulty, to_client), Error) << faulty;
}

TEST(Dnp3Objects, AreReadToTheirEnds) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"010100 0007 80", R"("index":6,"state":0},{"prefix":0,"index":7,"state":1}])"},
        {"030100 0004 0002", R"("index":4,"state":2}])"},
        {"020228 0100 0701 81 010000000001", R"("index":263,"online":1,"restart":0,)"},
        {"020228 0100 0701 81 010000000001", R"("state":1,"timestamp":1099511627777}])"},
        {"0c0117 01 03 41 01 64000000 c8000000 00",
         R"("op_type":1,"qu":0,"cr":0,"tcc":1,"count":1,"ontime":100,"offtime":200,)"},
        {"140539 01000000 09000000 ffffffff", R"("index":9,"count":4294967295}])"},
        {"290307 02 0000c03f00 0000c07f00", R"("value":1.5,"control_status":0})"},
        {"290307 02 0000c03f00 0000c07f00", R"("value":null,)"},
        {"290407 01 00000000000004c0 00", R"("value":-2.5,)"},
        {"46055b 01 0a00 01000000 02000000 6869",
         R"("size":10,"file_handle":1,"block_number":2,"file_data":"hi"}])"},
        {"46025b 01 0f00 0c000100 0d000200 00000000 61 7077",
         R"("username":"a","password":"[redacted]"}])"},
        {"78095b 01 0300 666f6f", R"("data->mac_value":"Zm9v"}])"},
        {"6e0300 0000 616263", R"("data":"abc"}])"},
        {"00fc00 0000 0102 4869", R"("data_type":1,"length":2,"data":"Hi"}])"},
    };
    for (const auto& [object, text] : cases) {
        ParserRig rig{protocol};
        rig.server(dnp3_response(object + "340207 01 0500"));
        EXPECT_THAT(rig.records(), HasSubstr(text));
        EXPECT_THAT(rig.records(), HasSubstr(R"("delay_ms":5}]}],"complete":true)")) << object;
    }
}

TEST(Dnp3Objects, ShowAPasswordOnlyOnRequest) {
    ParserRig rig{protocol};
    rig.client(dnp3_request("1d 46025b 01 0f00 0c000100 0d000200 00000000 61 7077"));
    EXPECT_THAT(rig.records("passwords: yes"), HasSubstr(R"("password":"pw")"));
}

TEST(Dnp3Objects, HaveNoValuesInARead) {
    ParserRig rig{protocol};
    rig.client(dnp3_request("01 1e0100 0009 010217 02 0408 3c0207 05 140006"));
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_THAT(rig.records(), HasSubstr(R"([{"prefix":4,"index":4},{"prefix":8,"index":8}])"));
    EXPECT_TRUE(rig.holds("dnp3_obj", "20,0", to_server));
}

TEST(Dnp3Faults, AreNamedAndHideNothingThatFollows) {
    const auto damaged = [](std::size_t at) {
        std::string frame = poll();
        ++frame.at(at);
        return frame;
    };
    const std::string short_header = hex("056404c4 02000100");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"junk", "MALFORMED"},
        {damaged(8), "BAD_LINK_CRC"},
        {damaged(12), "BAD_TRANSPORT_CRC"},
        {short_header + little(crc_of(short_header), 2), "LEN_TOO_SMALL"},
        {dnp3_frame(from_master, "\xc0"), "LEN_TOO_SMALL"},
        {dnp3_request(""), "LEN_TOO_SMALL"},
        {dnp3_request("02 630100 0000 01"), "UNKNOWN_OBJECT"},
        {dnp3_request("02 1e0100 0001 01"), "UNKNOWN_OBJECT"},
        {dnp3_request("02 010101 00000040"), "TOO_MANY_POINTS"},
        {dnp3_request("01 3c0206 3c0306 3c0406"), "TOO_MANY_OBJECTS"},
        {dnp3_frames(from_master, std::string(17'000, '\2')), "TOO_LONG_REASSEMBLY"},
    };
    for (const auto& [bytes, event] : cases) {
        ParserRig rig{protocol, {.section = "max-objects: 2"}};
        rig.client(bytes + dnp3_request("0d"));
        EXPECT_THAT(rig.events(), ElementsAre(event));
        EXPECT_TRUE(rig.holds("dnp3_func", "cold_restart", to_server, 1)) << event;
    }
}

TEST(Dnp3Segments, AreJoinedByStationAndTurn) {
    ParserRig rig{protocol};
    rig.client(dnp3_frame(from_master, hex("7f c001"), 1) +
               dnp3_frame(from_master, hex("7f c002"), 9) +
               dnp3_frame(from_master, hex("81 ffffff"), 1) +
               dnp3_frame(from_master, hex("80 3c0206"), 1));
    EXPECT_THAT(rig.buffer("dnp3.data", to_server, 0), ElementsAre(hex("c001 3c0206")));
    EXPECT_THAT(rig.buffer("dnp3.data", to_server, 1), ElementsAre(hex("c002")));
    EXPECT_THAT(rig.records(), Not(HasSubstr(R"("src":9)")));
}

TEST(Dnp3Segments, ThatNeverEndAreAFloodOnce) {
    ParserRig rig{protocol, {.section = "max-tx: 2"}};
    for (int count = 0; count < 4; ++count) rig.client(dnp3_frame(from_master, hex("40 c001")));
    EXPECT_THAT(rig.events(), ElementsAre("FLOODED"));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(1)));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(2)));
}

TEST(Dnp3Confirmation, IsSeenOnlyByRulesAndTakesNoId) {
    EXPECT_THAT(ParserRig{protocol}.client(dnp3_request("00")).conversation.transactions,
                IsEmpty());
    ParserRig rig{protocol, {.demand = {.keywords = {"dnp3_func"}}}};
    EXPECT_EQ(rig.client(dnp3_request("00")).records(), "");
    EXPECT_TRUE(rig.holds("dnp3_func", "confirm", to_server));
    EXPECT_EQ(rig.client(poll()).transaction(1).id, 0U);
}

TEST(Dnp3Roles, FollowTheMessagesIfTheOutstationConnects) {
    ParserRig rig{protocol};
    rig.client(dnp3_response("", "1000")).server(poll());
    EXPECT_TRUE(rig.holds("dnp3_ind", "need_time", to_server, 0));
    EXPECT_TRUE(rig.holds("dnp3_obj", "60,2", to_client, 1));
}

TEST(Dnp3Stream, GoesOnAfterAGapAndMayBeCutAnywhere) {
    ParserRig rig{protocol};
    rig.client(poll()).gap(to_server, 5).client("rest" + dnp3_request("0d"));
    EXPECT_TRUE(rig.holds("dnp3_func", "13", to_server, 1));
    const std::string long_answer =
        dnp3_frames(from_outstation, hex("c0810000 1e0300 0005") + std::string(24, 'x'), 20);
    const std::vector<Turn> turns{from_server("DNP3 ready"), from_client(poll() + poll()),
                                  from_server(long_answer)};
    EXPECT_THAT(outcome_of(protocol, {}, turns),
                testing::EndsWith("\"complete\":true},\"iin\":{}}}\n"));
    expect_any_cut_is_harmless(protocol, {}, turns);
}

}  // namespace
}  // namespace hornbill::dnp3
