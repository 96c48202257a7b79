#include "app/krb5/protocol.h"

#include <gmock/gmock.h>

#include "app/krb5/ticket.h"
#include "testing/ber_builder.h"
#include "testing/cuts.h"
#include "testing/support.h"

namespace hornbill::krb5 {
namespace {

using enum Direction;
using ber::element;
using ber::number;
using ber::sequence_of;
using ber::tagged;
using std::string;
using testing::ElementsAre;
using testing::HasSubstr;

const ParserRig::Options over_udp{.transport = Transport::udp};

string text(const string& content) { return element(27, content); }
string principal(const string& components) {
    return sequence_of(tagged(0, number(1)) + tagged(1, sequence_of(components)));
}
string encrypted(int type) {
    return sequence_of(tagged(0, number(type)) + tagged(2, ber::octets("x")));
}
string application(unsigned tag, const string& fields) {
    return element(0x60 + tag, sequence_of(fields));
}
string opening(int type, unsigned first_tag = 0) {
    return tagged(first_tag, number(5)) + tagged(first_tag + 1, number(type));
}
string service() { return principal(text("cifs") + text("a.test")); }
string ticket(int encryption) {
    return application(1, tagged(0, number(5)) + tagged(1, text("TEST")) + tagged(2, service()) +
                              tagged(3, encrypted(encryption)));
}
string request() {
    return application(
        10,
        opening(10, 1) + tagged(4, sequence_of(tagged(0, element(3, "opts")) +
                                               tagged(1, principal(text("ann"))) +
                                               tagged(2, text("TEST")) + tagged(3, service()))));
}
string reply(int encryption, int ticket_encryption) {
    return application(11,
                       opening(11) + tagged(3, text("TEST")) + tagged(4, principal(text("ann"))) +
                           tagged(5, ticket(ticket_encryption)) + tagged(6, encrypted(encryption)));
}
string error(int code) {
    return application(30, opening(30) + tagged(4, element(24, "20300101000000Z")) +
                               tagged(5, number(0)) + tagged(6, number(code)) +
                               tagged(9, text("TEST")) + tagged(10, service()));
}
string framed(const string& message) {
    ByteBuffer length;
    append_big_endian(length, message.size(), 4);
    return string{length.view()} + message;
}

TEST(Krb5Recognition, NeedsALikelyPortAndVersion5) {
    using enum Recognition;
    using enum Transport;
    const std::vector<std::tuple<string, Transport, bool, Recognition>> cases{
        {request(), udp, true, yes},
        {request(), udp, false, no},
        {application(10, tagged(1, number(4))), udp, true, no},
        {framed(error(6)), tcp, true, yes},
        {framed(request()).substr(0, 4), tcp, true, undecided},
        {"GET /", tcp, true, no},
    };
    for (const auto& [bytes, transport, likely, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, transport, likely}), expected)
            << testing::PrintToString(bytes);
}

TEST(Krb5Record, DescribesEachKindOfMessage) {
    ParserRig rig{protocol, over_udp};
    rig.client(request()).server(error(25)).server(reply(23, -7));
    EXPECT_EQ(
        rig.records(),
        R"({"krb5":{"msg_type":"KRB_AS_REQ","cname":"ann","realm":"TEST","sname":"cifs/a.test",)"
        R"("encryption":"<none>","weak_encryption":false}})"
        "\n"
        R"({"krb5":{"msg_type":"KRB_ERROR","failed_request":"KRB_AS_REQ",)"
        R"("error_code":"KDC_ERR_PREAUTH_REQUIRED","cname":"<empty>","realm":"<empty>",)"
        R"("sname":"cifs/a.test","encryption":"<none>","weak_encryption":false}})"
        "\n"
        R"({"krb5":{"msg_type":"KRB_AS_REP","cname":"ann","realm":"TEST","sname":"cifs/a.test",)"
        R"("encryption":"rc4-hmac","weak_encryption":true,)"
        R"x("ticket_encryption":"EncryptionType(-7)","ticket_weak_encryption":true}})x"
        "\n");
    EXPECT_THAT(rig.events(), ElementsAre("weak_encryption"));
    EXPECT_THAT(rig.server(error(99)).records(),
                HasSubstr(R"x("UNKNOWN","error_code":"ErrorCode(99)")x"));
}

TEST(Krb5Keywords, MatchNamesTypesAndCodes) {
    ParserRig rig{protocol, over_udp};
    rig.server(reply(18, -128)).server(error(6));
    EXPECT_THAT(rig.buffer("krb5.cname", to_client), ElementsAre("ann"));
    EXPECT_THAT(rig.buffer("krb5.sname", to_client), ElementsAre("cifs", "a.test"));
    const std::vector<std::tuple<const char*, const char*, std::size_t, bool>> cases{
        {"krb5_msg_type", "11", 0, true},
        {"krb5_msg_type", "11", 1, false},
        {"krb5_err_code", "6", 1, true},
        {"krb5_err_code", "0", 0, false},
        {"krb5.ticket_encryption", "weak", 0, true},
        {"krb5.ticket_encryption", "!weak", 0, false},
        {"krb5.ticket_encryption", "!weak", 1, false},
        {"krb5.ticket_encryption", "23, rc4-md4", 0, true},
        {"krb5.ticket_encryption", "-128", 0, true},
        {"krb5.ticket_encryption", "18 rc4-hmac", 0, false},
    };
    for (const auto& [keyword, argument, index, expected] : cases)
        EXPECT_EQ(rig.holds(keyword, argument, to_client, index), expected)
            << keyword << ':' << argument;
    EXPECT_THAT(error_of([&] { rig.holds("krb5.ticket_encryption", "rot13", to_client); }),
                HasSubstr("'rot13'"));
}

TEST(Krb5Parser, ReadsAStreamWhereverItIsCut) {
    expect_any_cut_is_harmless(protocol, {},
                               {from_client(framed(request()) + framed(request())),
                                from_server(framed(error(25)) + framed(reply(18, 18)))});
}

TEST(Krb5Parser, GoesOnAfterAGapAndStopsAtNonsense) {
    ParserRig rig{protocol};
    rig.gap(to_server, 9).client("lost bytes").client(framed(request()));
    EXPECT_EQ(rig.conversation.opened(), 1U);
    EXPECT_TRUE(rig.client(framed("\x6a")).failed);
    EXPECT_THAT(rig.events(), ElementsAre("malformed_data"));
}

TEST(Krb5Parser, GoesOnAfterAMessageThatIsTooLong) {
    ParserRig rig{protocol};
    rig.client(framed(request()) + framed(request() + std::string(1 << 20, 'x')) +
               framed(request()));
    EXPECT_THAT(rig.events(), ElementsAre("malformed_data"));
    EXPECT_EQ(rig.conversation.opened(), 2U);
}

TEST(Krb5Ticket, IsFoundInABareOrFramedApRequest) {
    const string bare =
        application(14, opening(14) + tagged(2, element(3, "opts")) + tagged(3, ticket(18)));
    const string gss = element(0x60, element(6, "mech") + string{"\1\0", 2} + bare);
    for (const string& token : {bare, gss}) {
        const std::optional<Ticket> found = ticket_of_ap_request(token);
        ASSERT_TRUE(found);
        EXPECT_EQ(found->realm, "TEST");
        EXPECT_EQ(found->service.component(1), "a.test");
        EXPECT_FALSE(ticket_of_ap_request(token.substr(0, token.size() - 1)));
    }
}

}  // namespace
}  // namespace hornbill::krb5
