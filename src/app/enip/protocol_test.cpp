#include "app/enip/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/industrial_builder.h"

namespace hornbill::enip {
namespace {

using enum Direction;
using namespace industrial;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

// Get Attribute List of 1 and 7, and Read Data.
constexpr const char* two_requests =
    "0a02 20022401 0200 0600 1200 0302 20ac2401 0200 0100 0700 4c02 20722400 6162";

TEST(EnipRecognition, NeedsItsPortAndAKnownCommandAndStatus) {
    using enum Recognition;
    const std::vector<std::pair<std::string, Recognition>> cases{
        {enip_message(0x63), yes}, {enip_message(0x64), yes}, {enip_message(0x65, "1234"), yes},
        {enip_message(0x65), no},  {enip_message(0x62), no},  {enip_message(0x63, "", 9), no},
        {"c", undecided},
    };
    for (const auto& [bytes, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, Transport::tcp, true}), expected);
    EXPECT_EQ(protocol.recognise({cases[0].first, to_server, Transport::tcp, false}), no);
    EXPECT_EQ(protocol.recognise({"c", to_server, Transport::udp, true}), no);
}

TEST(EnipIdentity, IsLoggedAndMatchedAlsoInAnswerToABroadcast) {
    ParserRig rig{protocol, {.transport = Transport::udp}};
    rig.client(enip_message(0x63)).server(enip_identity());
    EXPECT_EQ(rig.records(),
              R"({"enip":{"request":{"command":"list_identity","status":"success"},"response":)"
              R"({"command":"list_identity","status":"success","identity":{"protocol_version":1,)"
              R"("revision":"4.5","vendor_id":"Honeywell Inc.","device_type":)"
              R"("Communications Adapter","product_code":58,"status":48,"serial":305419896,)"
              R"("product_name":"Adapter","state":2}}}})"
              "\n");
    rig.client(enip_identity());
    EXPECT_THAT(rig.buffer("enip.product_name", to_server, 1), ElementsAre("Adapter"));
}

TEST(EnipCip, ListedMessagesAreLoggedMatchedAndFramed) {
    ParserRig rig{protocol};
    rig.client(connected_cip(1, two_requests));
    rig.server(connected_cip(1, "8a001e00 0200 0600 0a00 83000000 cc000101 0001"));
    EXPECT_THAT(
        rig.records(),
        HasSubstr(R"("class_name":"Message Router","multiple":[{"service":)"
                  R"("Get Attribute List","path":[{"segment_type":"class","value":172},)"
                  R"({"segment_type":"instance","value":1}],"class_name":"unknown-172"},)"));
    EXPECT_THAT(rig.records(),
                HasSubstr(R"({"service":"Read Data","status":"Connection Failure",)"
                          R"("status_extended":"0001","status_extended_meaning":"Connection in)"));
    for (const char* hit : {"10", "76", "76, 114", "3,172,7", "3,172,!7"})
        EXPECT_TRUE(rig.holds("cip_service", hit, to_server)) << hit;
    for (const char* miss : {"77", "76,172", "3,172,2"})
        EXPECT_FALSE(rig.holds("cip_service", miss, to_server)) << miss;
    for (const char* faulty : {"", "128", "1,x", "1,2,3,4"})
        EXPECT_THROW(rig.holds("cip_service", faulty, to_server), Error) << faulty;
    EXPECT_TRUE(rig.holds("enip.cip_status", "1", to_client));
    EXPECT_THAT(rig.frames(to_server),
                ElementsAre("hdr 0+24", "data 24+54", "pdu 0+78", "enip.item 32+8",
                            "enip.item 40+38", "cip 46+32", "cip 58+12", "cip 70+6"));
}

TEST(EnipCip, PathsAreReadPastEverySortOfSegment) {
    for (const std::string path :
         {"2405", "2500 0500", "2600 05000000", "9103 616263 00 2405", "9102 6162 2405",
          "0100 2405", "1203 312e32 00 2405", "0f 1200 01 2405", "3404 0102030405060708 2405",
          "8001 0000 2405", "430a 2405", "62 6162 00 2405"}) {
        ParserRig rig{protocol};
        rig.client(unconnected_cip(fmt::format("4d{:02x}{}", hex(path).size() / 2, path)));
        EXPECT_THAT(rig.events(), IsEmpty()) << path;
        EXPECT_TRUE(rig.holds("enip.cip_instance", "5", to_server)) << path;
    }
}

TEST(EnipCip, RulesSeeWhatIsSentOnToAnotherDevice) {
    ParserRig rig{protocol};
    rig.client(
        unconnected_cip(std::string{"5202 20062401 0a0e 2000"} + two_requests + "0100 0100"));
    EXPECT_TRUE(rig.holds("cip_service", "76,114", to_server));
    EXPECT_THAT(rig.events(), IsEmpty());
}

TEST(EnipFaults, AreNamedAndHideNothingThatFollows) {
    for (const std::string& faulty :
         {enip_message(0x65, "1"), enip_message(0x6f), enip_message(0x63, hex("0100 0c00 0100 00")),
          enip_message(4, hex("0100 0001 0900")), unconnected_cip(""), unconnected_cip("0e09 2001"),
          unconnected_cip("0e01 e000"), unconnected_cip("0300 0200 0100"),
          unconnected_cip("0a00 0100 ff00"), unconnected_cip("0a00 0100 0000"),
          unconnected_cip("0a00 0200 0600 0600 0e00")}) {
        ParserRig rig{protocol};
        rig.client(faulty + enip_message(0x72));
        EXPECT_THAT(rig.events(), ElementsAre("invalid_pdu"));
        EXPECT_TRUE(rig.holds("enip_command", "indicate_status", to_server, 1));
    }
}

TEST(EnipResponse, JoinsTheRequestWithItsSequenceNumber) {
    ParserRig rig{protocol};
    for (unsigned sequence = 0; sequence < 3; ++sequence)
        rig.client(connected_cip(sequence, "0100"));
    rig.server(connected_cip(1, "81000500"));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(0)));
    EXPECT_FALSE(rig.holds("enip.cip_status", "5", to_client, 0));
    EXPECT_TRUE(rig.holds("enip.cip_status", "5", to_client, 1));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(2)));
}

TEST(EnipStream, GivesUpWhatWaitsAtTheLimit) {
    ParserRig rig{protocol, {.section = "max-tx: 2"}};
    for (int count = 0; count < 3; ++count) rig.client(enip_message(4));
    EXPECT_THAT(rig.events(), ElementsAre("too_many_transactions"));
    EXPECT_TRUE(protocol.is_complete(rig.transaction(1)));
    EXPECT_FALSE(protocol.is_complete(rig.transaction(2)));
}

TEST(EnipStream, GoesOnAfterAGapAndMayBeCutAnywhere) {
    ParserRig rig{protocol};
    rig.gap(to_server, 5).client(wire::zeros(30) + unconnected_cip("0500"));
    EXPECT_TRUE(rig.holds("cip_service", "5", to_server));
    for (const Transport transport : {Transport::tcp, Transport::udp})
        expect_any_cut_is_harmless(protocol, {.transport = transport},
                                   {from_client(enip_message(4)), from_server(enip_service()),
                                    from_client(unconnected_cip(two_requests))});
}

}  // namespace
}  // namespace hornbill::enip
