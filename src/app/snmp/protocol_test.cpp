#include "app/snmp/protocol.h"

#include <gmock/gmock.h>

#include "testing/ber_builder.h"
#include "testing/cuts.h"
#include "testing/secrets.h"

namespace hornbill::snmp {
namespace {

using enum Direction;
using ber::element;
using ber::number;
using ber::octets;
using ber::sequence_of;
using ber::tagged;
using std::string;
using testing::ElementsAre;
using testing::IsEmpty;

const ParserRig::Options over_udp{.transport = Transport::udp};

string bindings() {
    return sequence_of(sequence_of(element(6, "\x2b\x06\x81\x01") + element(5, "")));
}
string pdu(unsigned type, int error = 0) {
    return tagged(type, number(-9) + number(error) + number(0) + bindings());
}
string trap() {
    return tagged(4, element(6, "\x2b\x07") + element(0x40, "\1\2\3\4") + number(2) + number(0) +
                         number(7, 0x43) + sequence_of(""));
}
string with_community(int version, const string& data, const string& community = "public") {
    return sequence_of(number(version) + octets(community) + data);
}
string version3(const string& data, char flags = 4, int model = 3) {
    const string user = sequence_of(octets("engine") + number(1) + number(2) + octets("ann") +
                                    octets("") + octets(""));
    return sequence_of(number(3) +
                       sequence_of(number(1) + number(1500) + octets({flags}) + number(model)) +
                       octets(user) + data);
}
string scoped(const string& data) { return sequence_of(octets("engine") + octets("") + data); }

TEST(SnmpRecognition, NeedsALikelyPortAndTheFieldsOfAVersion) {
    const std::vector<std::tuple<string, bool, Recognition>> cases{
        {with_community(0, pdu(0)), true, Recognition::yes},
        {version3(octets("secret"), 7), true, Recognition::yes},
        {with_community(0, pdu(0)), false, Recognition::no},
        {with_community(2, pdu(0)), true, Recognition::no},
        {with_community(3, pdu(0)), true, Recognition::no},
    };
    for (const auto& [bytes, likely, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, Transport::udp, likely}), expected)
            << testing::PrintToString(bytes);
}

TEST(SnmpRecord, DescribesEachKindOfMessage) {
    const std::vector<std::pair<string, string>> cases{
        {with_community(0, pdu(2, 2)),
         R"(1,"pdu_type":"response","error":"NoSuchName","vars":["1.3.6.129"],"community":"public")"},
        {with_community(1, pdu(5, 2)),
         R"(2,"pdu_type":"get_bulk_request","vars":["1.3.6.129"],"community":"public")"},
        {with_community(0, trap()),
         R"(1,"pdu_type":"trap_v1","trap_type":"linkDown","trap_oid":"1.3.7",)"
         R"("trap_address":"1.2.3.4","community":"public")"},
        {version3(scoped(pdu(8, 16))),
         R"x(3,"pdu_type":"report","error":"ErrorStatus(16)","vars":["1.3.6.129"],"usm":"ann")x"},
        {version3(octets("secret"), 7), R"(3,"pdu_type":"encrypted")"},
    };
    for (const auto& [bytes, expected] : cases)
        EXPECT_EQ(ParserRig(protocol, over_udp).client(bytes).records(),
                  R"({"snmp":{"version":)" + expected + "}}\n");
}

TEST(SnmpRecord, ShowsASecretCommunityOnlyIfAsked) {
    ParserRig rig{protocol, over_udp};
    rig.client(with_community(1, pdu(0), "sesame")).client(with_community(1, pdu(0), "private"));
    expect_logged_only_if_asked(protocol, rig, "sesame");
    EXPECT_THAT(rig.records(), testing::HasSubstr(R"("community":"private")"));
    EXPECT_THAT(rig.buffer("snmp.community", to_server), ElementsAre("sesame"));
}

TEST(SnmpKeywords, MatchOnlyWhatAMessageHas) {
    ParserRig rig{protocol, over_udp};
    rig.client(with_community(0, trap())).client(version3(octets("secret"), 7));
    EXPECT_THAT(rig.buffer("snmp.community", to_server), ElementsAre("public"));
    EXPECT_THAT(rig.buffer("snmp.usm", to_server), IsEmpty());
    EXPECT_THAT(rig.buffer("snmp.usm", to_server, 1), ElementsAre("ann"));
    EXPECT_TRUE(rig.holds("snmp.version", "1", to_server));
    EXPECT_TRUE(rig.holds("snmp.pdu_type", "4", to_server));
    EXPECT_TRUE(rig.holds("snmp.trap_type", "linkdown", to_server));
    EXPECT_FALSE(rig.holds("snmp.pdu_type", "!4", to_server, 1));
    EXPECT_FALSE(rig.holds("snmp.trap_type", "!2", to_server, 1));
}

TEST(SnmpEvents, AreRaised) {
    const std::vector<std::pair<string, std::string_view>> cases{
        {version3(scoped(pdu(9))), "malformed_data"},
        {version3(scoped(pdu(0)), 4, 4), "unknown_security_model"},
        {with_community(1, pdu(2)), "version_mismatch"},
    };
    for (const auto& [bytes, event] : cases)
        EXPECT_THAT(
            ParserRig(protocol, over_udp).client(version3(scoped(pdu(0)))).server(bytes).events(),
            ElementsAre(event));
}

TEST(SnmpParser, SurvivesAnyCut) {
    expect_any_cut_is_harmless(
        protocol, over_udp,
        {from_client(with_community(0, pdu(0))), from_server(with_community(0, trap())),
         from_client(version3(scoped(pdu(0))))});
}

}  // namespace
}  // namespace hornbill::snmp
