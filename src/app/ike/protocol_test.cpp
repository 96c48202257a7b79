#include "app/ike/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/support.h"
#include "testing/wire_builder.h"

namespace hornbill::ike {
namespace {

using enum Direction;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;
using wire::bytes, wire::number, wire::zeros;

const ParserRig::Options over_udp{.transport = Transport::udp};

std::string payload(std::uint8_t next, const std::string& body) {
    return bytes({next, 0}) + number(body.size() + 4, 2) + body;
}

std::string message(std::uint8_t version, std::uint8_t flags, std::uint8_t first_payload,
                    const std::string& payloads) {
    const std::uint8_t exchange = version == 0x10 ? 2 : 34;
    return number(0xab, 8) + zeros(8) + bytes({first_payload, version, exchange, flags}) +
           zeros(4) + number(28 + payloads.size(), 4) + payloads;
}

// AES, and a lifetime in the long form.
std::string transform_1() {
    return payload(0, zeros(4) + bytes({0x80, 1, 0, 7, 0, 12, 0, 4}) + number(86400, 4));
}
std::string association_1(std::uint8_t next, const std::string& transforms) {
    return payload(next, number(1, 4) + zeros(4) + payload(0, zeros(4) + transforms));
}
std::vector<Turn> main_mode() {
    return {
        from_client(message(0x10, 0, 1, association_1(13, transform_1()) + payload(0, "\xca\xfe"))),
        from_server(message(0x10, 0, 1, association_1(0, transform_1()))),
        from_client(message(0x10, 0, 4, payload(10, "key") + payload(0, "no") + zeros(3))),
        from_server(message(0x10, 1, 5, "encrypted"))};
}

// Each transform is a type and an id.
std::string association_2(std::uint8_t next, std::uint8_t protocol_id,
                          std::initializer_list<std::pair<std::uint8_t, unsigned>> transforms) {
    std::string proposal = bytes({1, protocol_id, 0, 0});
    for (const auto& [type, id] : transforms)
        proposal += payload(3, bytes({type, 0}) + number(id, 2));
    return payload(next, payload(0, proposal));
}
std::string reply_2() {
    return message(0x20, 0x20, 33,
                   association_2(41, 1, {{1, 20}, {2, 5}, {4, 99}}) + payload(41, number(14, 4)) +
                       payload(46, number(16388, 4)) + payload(35, "encrypted"));
}

TEST(IkeRecognition, NeedsThePortAndAHeader) {
    EXPECT_EQ(protocol.recognise({reply_2(), to_server, Transport::udp, true}), Recognition::yes);
    EXPECT_EQ(protocol.recognise({reply_2(), to_server, Transport::udp, false}), Recognition::no);
    EXPECT_EQ(protocol.recognise({reply_2() + "x", to_server, Transport::udp, true}),
              Recognition::no);
    EXPECT_EQ(protocol.recognise({main_mode()[0].bytes, to_client, Transport::udp, true}),
              Recognition::reversed);
}

TEST(IkeLog, RepeatsWhatVersion1HasSettled) {
    const std::string head =
        R"({"ike":{"version_major":1,"version_minor":0,"init_spi":"00000000000000ab",)"
        R"("resp_spi":"0000000000000000","message_id":0,"exchange_type":2,)";
    const std::string chosen =
        R"("alg_enc":"EncAesCbc","alg_enc_raw":7,"sa_life_duration":"Unknown","sa_life_duration_raw":86400)";
    const std::string clear = R"("ikev1":{"doi":1,"encrypted_payloads":false,"client":{)";
    EXPECT_EQ(outcome_of(protocol, over_udp, main_mode()),
              head + R"("payload":["SecurityAssociation","Proposal","Transform","VendorID"],)" +
                  clear + R"("proposals":[{)" + chosen +
                  R"(}]},"server":{},"vendor_ids":["cafe"]}}})"
                  "\n" +
                  head + chosen + R"(,"payload":["SecurityAssociation","Proposal","Transform"],)" +
                  clear +
                  R"(},"server":{}}}})"
                  "\n" +
                  head + chosen + R"(,"payload":["KeyExchange","Nonce"],)" + clear +
                  R"("key_exchange_payload":"6b6579","key_exchange_payload_length":3,)"
                  R"("nonce_payload":"6e6f","nonce_payload_length":2},"server":{}}}})"
                  "\n" +
                  head + chosen +
                  R"(,"payload":["Identification"],"ikev1":{"doi":1,"encrypted_payloads":true}}})"
                  "\n");
}

TEST(IkeLog, HasTheAlgorithmsOfVersion2) {
    ParserRig rig{protocol, over_udp};
    EXPECT_THAT(
        rig.server(reply_2()).records(),
        HasSubstr(R"("role":"responder","alg_enc":"ENCR_AES_GCM_16","alg_auth":"NONE",)"
                  R"x("alg_prf":"PRF_HMAC_SHA2_256","alg_dh":"IkeTransformDHType(99 / 0x63)",)x"
                  R"("alg_esn":"NoESN","payload":["SecurityAssociation","Notify","Notify",)"
                  R"("EncryptedAndAuthenticated","IdentInitiator"],"ikev2":{"errors":1,)"
                  R"("notify":["NO_PROPOSAL_CHOSEN","NAT_DETECTION_SOURCE_IP"]}})"));
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_TRUE(rig.holds("ike.chosen_sa_attribute", "alg_prf=5", to_client));
    EXPECT_FALSE(rig.holds("ike.chosen_sa_attribute", "alg_auth=0", to_client));
}

TEST(IkeKeywords, ReadVersion1) {
    ParserRig rig{protocol, over_udp};
    for (const Turn& turn : main_mode()) rig.send(turn.direction, turn.bytes);
    EXPECT_THAT(rig.buffer("ike.init_spi", to_server), ElementsAre("00000000000000ab"));
    EXPECT_THAT(rig.buffer("ike.vendor", to_server), ElementsAre("cafe"));
    EXPECT_THAT(rig.buffer("ike.nonce_payload", to_server, 2), ElementsAre("no"));
    EXPECT_TRUE(rig.holds("ike.exchtype", "2", to_server));
    EXPECT_TRUE(rig.holds("ike.key_exchange_payload_length", "3", to_server, 2));
    EXPECT_FALSE(rig.holds("ike.nonce_payload_length", "<9", to_server));
    EXPECT_TRUE(rig.holds("ike.chosen_sa_attribute", "sa_life_duration = 86400", to_client, 1));
    EXPECT_FALSE(rig.holds("ike.chosen_sa_attribute", "alg_enc=5", to_client, 1));
    EXPECT_THAT(error_of([&] { rig.holds("ike.chosen_sa_attribute", "cipher=5", to_client); }),
                HasSubstr("not an attribute"));
}

TEST(IkeEvents, NameEachFault) {
    const auto proposing = [](std::initializer_list<std::pair<std::uint8_t, unsigned>> transforms,
                              std::uint8_t protocol_id = 1) {
        return message(0x20, 0, 33, association_2(0, protocol_id, transforms));
    };
    const std::vector<std::pair<std::string, std::string_view>> cases{
        {proposing({{1, 3}, {3, 12}, {4, 14}}), "weak_crypto_enc"},
        {proposing({{2, 2}, {3, 12}, {4, 14}}), "weak_crypto_prf"},
        {proposing({{3, 2}, {4, 14}}), "weak_crypto_auth"},
        {proposing({{3, 12}, {4, 2}}), "weak_crypto_dh"},
        {proposing({{3, 12}}), "weak_crypto_no_dh"},
        {proposing({{1, 12}, {4, 14}}), "weak_crypto_no_auth"},
        {proposing({{3, 12}, {4, 14}}, 2), "no_encryption"},
        {proposing({{3, 12}, {4, 0}}), "invalid_proposal"},
        {proposing({{3, 12}, {4, 14}, {9, 1}}), "unknown_proposal"},
        {message(0x20, 0, 33, zeros(4)), "malformed_data"},
        {message(0x10, 0, 1, payload(0, "x")), "malformed_data"},
        {message(0x10, 0, 10, payload(0, "no") + "more"), "payload_extra_data"},
        {message(0x10, 0, 1, association_1(0, transform_1() + transform_1())),
         "multiple_server_proposal"},
    };
    for (const auto& [datagram, event] : cases)
        EXPECT_THAT(ParserRig(protocol, over_udp).server(datagram).events(), ElementsAre(event));
}

TEST(IkeParser, IsNotUpsetByAnyCut) {
    std::vector<Turn> turns = main_mode();
    turns.push_back(from_server(reply_2()));
    expect_any_cut_is_harmless(protocol, over_udp, turns);
}

}  // namespace
}  // namespace hornbill::ike
