#include "app/sip/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/secrets.h"

namespace hornbill::sip {
namespace {

using enum Direction;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::SizeIs;

const ParserRig::Options over_udp{.transport = Transport::udp, .demand = {.keywords = {"sip.via"}}};

constexpr Bytes offer =
    "v=0\r\no=- 1 2 IN IP4 h\r\ns=-\r\nb=AS:64\r\nt=0 0\r\nr=7d 1h 0\r\nt=1 2\r\na=sendrecv\r\n"
    "m=audio 4 RTP/AVP 0\r\nc=IN IP4 10.0.0.1\r\na=rtcp-mux\r\nm=video 6 RTP/SAVPF "
    "9\r\ni=camera\r\n";

std::string invite() {
    return "INVITE sip:bob@[::1] SIP/2.0\r\nVia: one\r\nf: alice\r\nv : two,\r\n three "
           "\r\nuser-agent: phone\r\nl: " +
           std::to_string(offer.size()) + "\r\n\r\n" + std::string{offer};
}

constexpr const char* ringing = "SIP/2.0 180 Now ringing\r\nTo: bob\r\n\r\n";

TEST(SipRecognition, GoesByTheWholeLine) {
    struct Case {
        Sample sample;
        Recognition expected;
    };
    using enum Transport;
    for (const Case& each : {Case{{"INVITE sip:", to_server, tcp, false}, Recognition::yes},
                             {{"INV", to_server, tcp, false}, Recognition::undecided},
                             {{"info all", to_server, tcp, false}, Recognition::no},
                             {{"OPTIONS sip:", to_server, udp, false}, Recognition::yes},
                             {{"UPDATE /a", to_server, tcp, false}, Recognition::undecided},
                             {{"UPDATE /a HTTP/1.1\r\n", to_server, tcp, false}, Recognition::no},
                             {{ringing, to_client, udp, false}, Recognition::yes},
                             {{ringing, to_server, udp, false}, Recognition::no},
                             {{ringing, to_server, udp, false, true}, Recognition::reversed}})
        EXPECT_EQ(protocol.recognise(each.sample), each.expected) << each.sample.bytes;
}

TEST(SipRecord, HasPasswordsAndKeysOnlyIfAsked) {
    ParserRig rig{protocol, over_udp};
    rig.client(
        "INVITE sip:bob:open@a.test:5060 SIP/2.0\r\n\r\nv=0\r\nk=clear:sesame\r\n"
        "m=audio 4 RTP/SAVP 0\r\na=crypto:1 AES inline:master\r\na=ice-pwd:frost\r\n");
    for (const char* secret : {"open", "sesame", "master", "frost"})
        expect_logged_only_if_asked(protocol, rig, secret);
    EXPECT_THAT(rig.records(), HasSubstr(R"("uri":"sip:bob:[redacted]@a.test:5060")"));
}

TEST(SipBuffers, KnowCompactFoldedAndRepeatedHeaders) {
    ParserRig rig{protocol, over_udp};
    rig.client(invite()).server(ringing);
    EXPECT_THAT(rig.buffer("sip.uri", to_server), ElementsAre("sip:bob@[::1]"));
    EXPECT_THAT(rig.buffer("sip.via", to_server), ElementsAre("one", "two,\r\n three"));
    EXPECT_THAT(rig.buffer("sip.from", to_server), ElementsAre("alice"));
    EXPECT_THAT(rig.buffer("sip.user_agent", to_server), ElementsAre("phone"));
    EXPECT_THAT(rig.buffer("sip.to", to_server), IsEmpty());
    EXPECT_THAT(rig.buffer("sip.to", to_client, 1), ElementsAre("bob"));
    EXPECT_THAT(rig.buffer("sip.stat_msg", to_client, 1), ElementsAre("Now ringing"));
}

TEST(SipBuffers, TellTheSessionFromItsMedia) {
    ParserRig rig{protocol, over_udp};
    rig.client(invite());
    EXPECT_THAT(rig.buffer("sdp.attribute", to_server), ElementsAre("sendrecv"));
    EXPECT_THAT(rig.buffer("sdp.time", to_server), ElementsAre("0 0", "1 2"));
    EXPECT_THAT(rig.buffer("sdp.connection_data", to_server), IsEmpty());
    EXPECT_THAT(rig.buffer("sdp.media.connection_data", to_server), ElementsAre("IN IP4 10.0.0.1"));
    EXPECT_THAT(rig.buffer("sdp.media.media_info", to_server), ElementsAre("camera"));
}

TEST(SipLog, HasTheFirstLineAndTheDescription) {
    EXPECT_EQ(ParserRig(protocol, over_udp).client(invite()).server(ringing).records(),
              R"({"sip":{"method":"INVITE","uri":"sip:bob@[::1]","version":"SIP/2.0",)"
              R"("request_line":"INVITE sip:bob@[::1] SIP/2.0","sdp":{"origin":"- 1 2 IN IP4 h",)"
              R"("session_name":"-","time_descriptions":[{"time":"0 0","repeat_time":"7d 1h 0"},)"
              R"({"time":"1 2"}],"bandwidths":["AS:64"],"attributes":["sendrecv"],)"
              R"("media_descriptions":[{"media":"audio 4 RTP/AVP 0",)"
              R"("connection_data":"IN IP4 10.0.0.1","attributes":["rtcp-mux"]},)"
              R"({"media":"video 6 RTP/SAVPF 9","media_info":"camera"}]}}})"
              "\n"
              R"({"sip":{"version":"SIP/2.0","code":"180","reason":"Now ringing",)"
              R"("response_line":"SIP/2.0 180 Now ringing"}})"
              "\n");
}

TEST(SipEvents, GoToTheMessageBefore) {
    const auto events_of = [](Bytes datagram) {
        return ParserRig(protocol, over_udp).client(invite()).client(datagram).events();
    };
    EXPECT_THAT(events_of("BYE sip:bob SIP/2.0\r\nVia: x\r\n"), ElementsAre("incomplete_data"));
    EXPECT_THAT(events_of("NOTIFY * HTTP/1.1\r\n\r\n"), ElementsAre("invalid_data"));
    EXPECT_THAT(events_of("\r\n\r\n"), IsEmpty());
}

TEST(SipOverTcp, MarksEachMessageWhereItIs) {
    EXPECT_THAT(
        ParserRig{protocol}
            .client("ACK a SIP/2.0\r\nl: 2\r\n\r\nhi\r\nBYE a SIP/2.0\r\n\r\n")
            .frames(to_server),
        ElementsAre("pdu 0+25", "request.line 0+15", "request.headers 15+6", "request.body 23+2",
                    "pdu 27+17", "request.line 27+15", "request.headers 42+0"));
}

TEST(SipOverTcp, RefusesAnEndlessHeadAndABadLength) {
    EXPECT_TRUE(ParserRig{protocol}.client("ACK a SIP/2.0\r\n" + std::string(70000, 'x')).failed);
    EXPECT_TRUE(ParserRig{protocol}.client("ACK a SIP/2.0\r\nl: -1\r\n\r\n").failed);
}

TEST(SipOverTcp, GoesOnAfterAGap) {
    ParserRig rig{protocol};
    rig.client("REGISTER sip:h SIP/2.0\r\nVia: a long one")
        .gap(to_server, 9)
        .client("x\r\n\r\n")
        .client("BYE a SIP/2.0\r\n\r\n");
    EXPECT_THAT(rig.conversation.transactions, SizeIs(1));
    EXPECT_THAT(rig.records(), HasSubstr(R"("method":"BYE")"));
}

TEST(SipParser, IsNotUpsetByAnyCut) {
    const std::vector<Turn> turns{from_client(invite() + "\r\n\r\n" + invite()),
                                  from_server(ringing), from_client(invite())};
    expect_any_cut_is_harmless(protocol, {}, turns);
    expect_any_cut_is_harmless(protocol, over_udp, turns);
}

}  // namespace
}  // namespace hornbill::sip
