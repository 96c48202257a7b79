#include "app/quic/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/quic_builder.h"
#include "testing/tls_builder.h"

namespace hornbill::quic {
namespace {

using namespace std::string_literals;
using enum Direction;
using namespace made;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using tls::big_endian, tls::code_list, tls::extension, tls::sized;

const ParserRig::Options over_udp{.transport = Transport::udp};

// The client's keys in appendix A.1 of RFC 9369.
const Keys version_2{unhex("d06b3343cf"), unhex("8b1a0bc121284290a29e0971b5cd045d"),
                     unhex("91f73e2351d8fa91660e909f"), unhex("45b95e15235d6f45a6b19cbcb0294ba9")};
// RFC 9001, appendix A.3
const std::string server_initial = unhex(
    "cf000000010008f067a5502a4262b5004075c0d95a482cd0991cd25b0aac406a5816b6394100f37a1c6979755478"
    "0bb38cc5a99f5ede4cf73c3ec2493a1839b3dbcba3f6ea46c5b7684df3548e7ddeb9c3bf9c73cc3f3bded74b562b"
    "fb19fb84022f8ef4cdd93795d77d06edbb7aaf2f58891850abbdca3d20398c276456cbc42158407dd074ee");

const std::string hello = tls::client_hello(
    extension(0x2a2a, "") + tls::sni("a.test") + extension(10, sized(2, code_list({0x3a3a, 29}))) +
    extension(13, sized(2, code_list({0x0403}))) + extension(16, sized(2, sized(1, "h3"))) +
    extension(43, sized(1, code_list({0x4a4a, 0x0303, 0x0304}))));

const std::string chlo = "CHLO\2\0\0\0SNI\0\6\0\0\0UAID\x0a\0\0\0a.testcurl"s;
const std::string gquic_frame = "\xa0\1" + sized(2, chlo);

TEST(QuicRecognition, NeedsItsPortAndAHeader) {
    const auto recognise = [](Bytes bytes, bool likely) {
        return protocol.recognise({bytes, to_server, Transport::udp, likely});
    };
    EXPECT_EQ(recognise(server_initial, true), Recognition::yes);
    EXPECT_EQ(recognise("@data", true), Recognition::yes);
    EXPECT_EQ(recognise(server_initial, false), Recognition::no);
    EXPECT_EQ(recognise(first(server_initial, 40), true), Recognition::no);
}

TEST(Quic, ReadsBothHellosAndThenStops) {
    ParserRig rig{protocol, over_udp};
    rig.client(initial(crypto(0, hello))).client(initial(crypto(0, hello)));
    EXPECT_FALSE(rig.conversation.requests.stop_parsing);
    EXPECT_TRUE(rig.server(server_initial).conversation.requests.stop_parsing);
    EXPECT_EQ(rig.conversation.opened(), 2);
    EXPECT_THAT(rig.buffer("quic.sni", to_server), ElementsAre("a.test"));
    EXPECT_THAT(rig.buffer("quic.version", to_server), ElementsAre("\0\0\0\1"s));
    EXPECT_THAT(rig.buffer("ja3.string", to_server),
                ElementsAre("771,6682-49199-4865,64250-0-10-13-16-43,14906-29,"));
    EXPECT_THAT(rig.buffer("ja4.hash", to_server), ElementsAre(testing::StartsWith("q13d0205h3_")));
    EXPECT_THAT(rig.buffer("ja3s.string", to_client, 1), ElementsAre("771,4865,51-43"));
    EXPECT_THAT(rig.records(), HasSubstr(R"({"type":64250},)"
                                         R"({"name":"server_name","type":0,"values":["a.test"]})"));
    EXPECT_THAT(rig.records(), HasSubstr(R"j(["TlsVersion(19018 / 0x4a4a)","Tls12","Tls13"])j"));
}

TEST(Quic, Version2HasOtherKeys) {
    ParserRig rig{protocol, over_udp};
    EXPECT_THAT(rig.client(initial(crypto(0, hello), version_2)).records(),
                HasSubstr(R"("version":"v2","sni":"a.test")"));
}

TEST(Quic, HelloMayBeCutAnywhereAndComeInAnyOrder) {
    for (std::size_t at = 1; at < hello.size(); ++at) {
        const std::string front = initial(crypto(0, first(hello, at)));
        const std::string back = initial("\1\2\0\0\0\0"s + crypto(at, after(hello, at)));
        for (const auto& packets :
             {std::array{front, front, back}, std::array{back, back, front}}) {
            ParserRig rig{protocol, over_udp};
            rig.client(packets[0]).client(packets[1] + packets[2]);
            ASSERT_THAT(rig.buffer("quic.sni", to_server, 1), IsEmpty()) << at;
            ASSERT_THAT(rig.buffer("quic.sni", to_server, 2), ElementsAre("a.test")) << at;
        }
    }
}

TEST(Quic, OneRetryLetsTheClientStartAgain) {
    const std::string retry = unhex("f0000000010000") + std::string(20, 't');
    const std::string packet = initial(crypto(0, hello));
    ParserRig rig{protocol, over_udp};
    rig.client(packet).server(retry).client(packet).server(retry).client(packet);
    EXPECT_EQ(rig.conversation.opened(), 4);
    EXPECT_THAT(rig.buffer("quic.sni", to_server, 2), ElementsAre("a.test"));
}

TEST(Quic, DecoyWithAnotherIdHidesNothing) {
    std::string decoy = initial("\1");
    decoy[6] = 'x';
    ParserRig rig{protocol, over_udp};
    rig.client(decoy).client(initial(crypto(0, hello)));
    EXPECT_THAT(rig.events(), ElementsAre("failed_decrypt"));
    EXPECT_THAT(rig.buffer("quic.sni", to_server, 1), ElementsAre("a.test"));
}

TEST(Quic, EventsNameWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string_view>> cases{
        {initial(crypto(65535, "x")), "crypto_frag_too_long"},
        {initial('\6' + varint(0) + varint(100)), "error_on_data"},
        {initial(crypto(0, tls::message(11, "x"))), "error_on_data"},
        {initial("\2\0\0"s + varint(0x3fffffff)), "error_on_data"},
    };
    for (const auto& [packet, event] : cases)
        EXPECT_THAT((ParserRig{protocol, over_udp}.client(packet).events()), ElementsAre(event));
}

TEST(Gquic, GivesNameAgentAndFingerprint) {
    const std::string hash(12, 'h');
    const std::vector<std::pair<std::string, std::string>> headers{
        {"43", "\x09" + connection_id + "Q043\1" + hash},
        {"46", "\xc3Q046\x50" + connection_id + "\0\0\0\1"s + hash},
    };
    for (const auto& [version, header] : headers) {
        ParserRig rig{protocol, over_udp};
        rig.client(header + gquic_frame).client("@data");
        EXPECT_EQ(rig.conversation.opened(), 1);
        EXPECT_THAT(rig.buffer("quic.cyu.string", to_server), ElementsAre(version + ",SNI-UAID"));
        EXPECT_THAT(rig.records(),
                    HasSubstr(R"("version":"Q0)" + version + R"(","sni":"a.test","ua":"curl")"));
    }
}

TEST(Quic, AnyCutIsHarmless) {
    const std::string plain = "\x09" + connection_id + "Q043\1" + std::string(12, 'h');
    expect_any_cut_is_harmless(
        protocol, over_udp,
        {from_client(plain + gquic_frame), from_client(initial("\1")),
         from_client(initial(crypto(0, hello))), from_server(server_initial)});
}

}  // namespace
}  // namespace hornbill::quic
