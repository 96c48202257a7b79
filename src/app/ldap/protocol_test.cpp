#include "app/ldap/protocol.h"

#include <gmock/gmock.h>

#include "testing/ber_builder.h"
#include "testing/cuts.h"
#include "testing/secrets.h"
#include "testing/support.h"
#include "testing/wire_builder.h"

namespace hornbill::ldap {
namespace {

using enum Direction;
using ber::element;
using ber::number;
using ber::octets;
using ber::sequence_of;
using ber::tagged;
using std::string;
using testing::ElementsAre;
using testing::HasSubstr;

string message(unsigned operation, const string& fields, int id = 1, const string& controls = "") {
    return sequence_of(number(id) + element(0x60 + operation, fields) + controls);
}
string choice(int value) { return number(value, 10); }
string attribute(const string& type, const string& value) {
    return sequence_of(octets(type) + element(0x31, octets(value)));
}
string search(int id = 1) {
    return message(3,
                   octets("dc=test") + choice(2) + choice(0) + number(9) + number(30) +
                       element(1, "\xff") + element(0x87, "cn") +
                       sequence_of(octets("cn") + octets("mail")),
                   id);
}
string entry() { return message(4, octets("cn=ann") + sequence_of(attribute("cn", "ann"))); }
string result(unsigned operation, int code, const string& more = "", int id = 1) {
    return message(operation, choice(code) + octets("dc=x") + octets("why") + more, id);
}
string extended(const string& name, const string& more = "") {
    return message(23, element(0x80, name) + more);
}
string sasl_bind(const string& mechanism, const string& credentials) {
    return message(0,
                   number(3) + octets("ann") + tagged(3, octets(mechanism) + octets(credentials)));
}

TEST(LdapRecognition, TellsRequestsFromResponses) {
    using enum Recognition;
    const std::vector<std::tuple<string, bool, Recognition>> cases{
        {search(), true, yes},
        {search(), false, no},
        {search().substr(0, 6), true, undecided},
        {search().substr(0, 7), true, yes},
        {entry(), true, reversed},
        {message(17, ""), true, no},
        {"\x16\x03\x01\x02", true, no},
    };
    for (const auto& [bytes, likely, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, Transport::tcp, likely}), expected)
            << testing::PrintToString(bytes);
}

TEST(LdapRecord, PairsASearchWithItsResponses) {
    EXPECT_EQ(
        ParserRig{protocol}.client(search()).server(entry() + result(5, 9)).records(),
        R"({"ldap":{"request":{"message_id":1,"operation":"search_request","search_request":{)"
        R"("base_object":"dc=test","scope":2,"deref_alias":0,"size_limit":9,"time_limit":30,)"
        R"("types_only":true,"filter":{"type":"present","value":"cn"},"attributes":["cn","mail"]}},)"
        R"("responses":[{"operation":"search_result_entry","search_result_entry":{)"
        R"("base_object":"cn=ann","attributes":[{"type":"cn","values":["ann"]}]}},)"
        R"({"operation":"search_result_done","search_result_done":{"result_code":"unknown-9",)"
        R"("matched_dn":"dc=x","message":"why"}}]}})"
        "\n");
}

TEST(LdapRecord, DescribesEachRequest) {
    const std::vector<std::pair<string, string>> cases{
        {sasl_bind("GSSAPI", "ab"),
         R"({"name":"ann","version":3,"sasl":{"mechanism":"GSSAPI","credentials":"6162"}})"},
        {message(2, "", 1, tagged(0, sequence_of(octets("1.2") + element(1, "\1") + octets("v")))),
         R"("unbind_request","controls":[{"control_type":"1.2","criticality":true,"control_value":"76"}])"},
        {message(6, octets("o") + sequence_of(sequence_of(choice(2) + attribute("cn", "b")))),
         R"({"object":"o","changes":[{"operation":"replace","modification":{"attribute_type":"cn",)"
         R"("attribute_values":["b"]}}]})"},
        {message(8, octets("e") + sequence_of(attribute("cn", "b"))),
         R"({"entry":"e","attributes":[{"name":"cn","values":["b"]}]})"},
        {message(10, "cn=old"), R"("del_request":{"dn":"cn=old"})"},
        {message(12, octets("e") + octets("cn=n") + element(1, "\1") + element(0x80, "ou=s")),
         R"({"entry":"e","new_rdn":"cn=n","delete_old_rdn":true,"new_superior":"ou=s"})"},
        {message(14, octets("e") + sequence_of(octets("cn") + octets("b"))),
         R"({"entry":"e","attribute_value_assertion":{"description":"cn","value":"b"}})"},
        {extended("1.2", element(0x81, "v")), R"("extended_request":{"name":"1.2","value":"v"})"},
    };
    for (const auto& [bytes, expected] : cases)
        EXPECT_THAT(ParserRig{protocol}.client(bytes).records(), HasSubstr(expected));
}

TEST(LdapRecord, ShowsPasswordsOnlyIfAsked) {
    const string password = attribute("userPassword;binary", "sesame");
    const std::vector<std::pair<string, string>> cases{
        {sasl_bind("PLAIN", "sesame"), "736573616d65"},
        {sasl_bind("OAUTHBEARER", "sesame"), "736573616d65"},
        {sasl_bind("GSS-SPNEGO", string{"NTLMSSP\0\3", 9} + "sesame"), "736573616d65"},
        {message(8, octets("e") + sequence_of(attribute("ms-Mcs-AdmPwd", "sesame"))), "sesame"},
        {message(8, octets("e") + sequence_of(attribute("sambaNTPassword", "sesame"))), "sesame"},
        {message(8, octets("e") + sequence_of(password)), "sesame"},
        {message(6, octets("e") + sequence_of(sequence_of(choice(2) + password))), "sesame"},
        {message(14, octets("e") + sequence_of(octets("unicodePwd") + octets("sesame"))), "sesame"},
        {extended("1.3.6.1.4.1.4203.1.11.1", element(0x81, "sesame")), "sesame"},
    };
    for (const auto& [bytes, secret] : cases) {
        ParserRig rig{protocol};
        expect_logged_only_if_asked(protocol, rig.client(bytes), secret);
    }
}

string wrapped(const string& token) { return wire::counted(token, 4); }
string kerberos_token(std::uint8_t flags, std::uint8_t rotation, const string& body) {
    return wire::bytes({5, 4, flags, 0xff, 0, 12, 0, rotation}) + wire::zeros(8) + body;
}
string ntlm_token(const string& body) { return "\1" + wire::zeros(15) + body; }

TEST(LdapParser, PassesOverWhatIsSealed) {
    const string noise = "0123456789 is no message at all";
    for (const string& token : {kerberos_token(6, 28, noise), ntlm_token(noise), noise, string{}}) {
        const std::vector<Turn> turns{
            from_client(sasl_bind("GSSAPI", "a")), from_server(result(1, 0) + wrapped(token)),
            from_client(wrapped(token) + wrapped(token) + message(2, ""))};
        ParserRig rig{protocol};
        for (const Turn& turn : turns) EXPECT_FALSE(rig.send(turn.direction, turn.bytes).failed);
        EXPECT_THAT(rig.events(), testing::IsEmpty());
        EXPECT_EQ(rig.conversation.opened(), 2U);
        expect_any_cut_is_harmless(protocol, {}, turns);
    }
    const string simple_bind = message(0, number(3) + octets("ann") + element(0x80, "x"));
    EXPECT_TRUE(ParserRig{protocol}.client(simple_bind + wrapped(noise)).failed);
}

TEST(LdapParser, ReadsWhatIsOnlySigned) {
    const string checksum(12, 'c');
    const string responses = entry() + result(5, 0);
    const string plain = ParserRig{protocol}.client(search()).server(responses).records();
    for (const auto& sign : std::vector<std::function<string(const string&)>>{
             [&](const string& part) { return kerberos_token(4, 12, checksum + part); },
             [&](const string& part) { return kerberos_token(4, 0, part + checksum); },
             ntlm_token,
         }) {
        ParserRig rig{protocol};
        rig.client(sasl_bind("GSS-SPNEGO", "a"))
            .server(result(1, 0))
            .client(wrapped(sign(search())));
        rig.server(wrapped(sign(responses.substr(0, 10))) + wrapped(sign(responses.substr(10))));
        EXPECT_THAT(rig.records(), testing::EndsWith(plain));
    }
}

TEST(LdapParser, GoesOnAfterAMessageThatIsTooLong) {
    ParserRig rig{protocol};
    rig.client(search() + message(8, string(17 << 20, 'x')) + search(2));
    EXPECT_THAT(rig.events(), ElementsAre("invalid_data"));
    EXPECT_EQ(rig.conversation.opened(), 2U);
}

TEST(LdapKeywords, MatchTheRequestAndItsResponses) {
    ParserRig rig{protocol, {.demand = {.keywords = {"ldap.request.attribute_type"}}}};
    rig.client(search()).server(entry() + result(5, 4));
    EXPECT_THAT(rig.buffer("ldap.request.dn", to_server), ElementsAre("dc=test"));
    EXPECT_THAT(rig.buffer("ldap.request.attribute_type", to_server), ElementsAre("cn", "mail"));
    EXPECT_THAT(rig.buffer("ldap.responses.dn", to_client), ElementsAre("cn=ann", "dc=x"));
    EXPECT_THAT(rig.buffer("ldap.responses.message", to_client), ElementsAre("", "why"));
    EXPECT_THAT(rig.buffer("ldap.responses.attribute_type", to_client), ElementsAre("cn"));
    const std::vector<std::tuple<const char*, const char*, bool>> cases{
        {"ldap.request.operation", "search_request", true},
        {"ldap.responses.count", "2", true},
        {"ldap.responses.operation", "5", true},
        {"ldap.responses.operation", "5,all", false},
        {"ldap.responses.operation", "search_result_entry,0", true},
        {"ldap.responses.operation", "5,-1", true},
        {"ldap.responses.operation", "4,-3", false},
        {"ldap.responses.result_code", "size_limit_exceeded,all", true},
        {"ldap.responses.result_code", "!success,0", false},
    };
    for (const auto& [keyword, argument, expected] : cases)
        EXPECT_EQ(rig.holds(keyword, argument, to_client), expected) << keyword << ':' << argument;
    EXPECT_THAT(error_of([&] { rig.holds("ldap.responses.operation", "5,most", to_client); }),
                HasSubstr("'most'"));
}

TEST(LdapEvents, AreRaised) {
    struct Case {
        ParserRig::Options options;
        Turn turn;
        std::string_view event;
    };
    const std::vector<Case> cases{
        {{}, from_server(result(5, 0, "", 2)), "request_not_found"},
        {{}, from_server(message(5, "")), "invalid_data"},
        {{}, from_client("GET / HTTP/1.1"), "invalid_data"},
        {{.transport = Transport::udp}, from_server(entry().substr(0, 9)), "incomplete_data"},
        {{.section = "max-responses: 1"}, from_server(entry() + entry()), "too_many_responses"},
        {{.section = "max-tx: 0"}, from_client(search(2)), "too_many_transactions"},
    };
    for (const auto& [options, turn, event] : cases)
        EXPECT_THAT(
            ParserRig(protocol, options).client(search()).send(turn.direction, turn.bytes).events(),
            ElementsAre(event));
}

TEST(LdapParser, HandsOverToTlsOnlyIfTheServerAgrees) {
    for (const int code : {0, 2}) {
        ParserRig rig{protocol};
        rig.client(extended("1.3.6.1.4.1.1466.20037"))
            .server(result(24, code))
            .client("\x16\x03\x01");
        EXPECT_EQ(rig.conversation.requests.switch_protocol.has_value(), code == 0);
        EXPECT_EQ(rig.unused(to_server), "\x16\x03\x01");
    }
}

TEST(LdapParser, MarksFramesAndGoesOnAfterAGap) {
    ParserRig rig{protocol};
    rig.client(message(2, "")).gap(to_server, 3).client("lost").client(message(2, ""));
    EXPECT_THAT(rig.frames(to_server), ElementsAre("pdu 0+7", "pdu 14+7"));
    EXPECT_EQ(rig.conversation.opened(), 2U);
}

TEST(LdapParser, ReadsAStreamWhereverItIsCut) {
    expect_any_cut_is_harmless(protocol, {},
                               {from_client(search() + search(2)),
                                from_server(entry() + result(5, 0, "", 2) +
                                            result(24, 52, element(0x8a, string(200, '1')), 0))});
}

}  // namespace
}  // namespace hornbill::ldap
