#include "app/ssh/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/wire_builder.h"

namespace hornbill::ssh {
namespace {

using enum Direction;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;
using wire::counted, wire::number, wire::zeros;

std::string record(std::uint8_t message, const std::string& content) {
    return counted(wire::bytes({0, message}) + content, 4);
}

std::string key_exchange() {
    std::string lists;
    for (const char* list :
         {"kex", "host", "enc-c", "enc-s", "mac-c", "mac-s", "zip-c", "zip-s", "", ""})
        lists += counted(list, 4);
    return record(20, zeros(16) + lists + zeros(5));
}

std::vector<Turn> handshake() {
    return {from_server("SSH-2.0-OpenSSH_9.2 Debian\r\n"),
            from_client("SSH-1.99-PuTTY\n" + key_exchange()),
            from_server(key_exchange() + record(31, "reply") + record(21, "pad")),
            from_client(record(21, "") + zeros(9))};
}

TEST(SshRecognition, GoesByTheBannerOnAnyPort) {
    EXPECT_EQ(protocol.recognise({"SSH-2", to_client, Transport::tcp, false}), Recognition::yes);
    EXPECT_EQ(protocol.recognise({"SS", to_server, Transport::tcp, false}), Recognition::undecided);
    EXPECT_EQ(protocol.recognise({"SSL-2", to_server, Transport::tcp, true}), Recognition::no);
}

TEST(SshBanner, IsLoggedOnceBothAreSeen) {
    const auto recorder = protocol.make_recorder({});
    ParserRig rig{protocol};
    rig.server("SSH-2.0-OpenSSH_9.2 Debian\r\n");
    EXPECT_FALSE(recorder->due(rig.transaction()));
    rig.client("SSH-1.99-PuTTY\r" + key_exchange());
    EXPECT_TRUE(recorder->due(rig.transaction()));
    EXPECT_THAT(rig.buffer("ssh.proto", to_server), ElementsAre("1.99"));
    EXPECT_THAT(rig.buffer("ssh.software", to_client), ElementsAre("OpenSSH_9.2"));
    EXPECT_EQ(rig.records(),
              R"({"ssh":{"client":{"proto_version":"1.99","software_version":"PuTTY"},)"
              R"("server":{"proto_version":"2.0","software_version":"OpenSSH_9.2"}}})"
              "\n");
}

TEST(SshBanner, IsCutInTheLogIfItIsLong) {
    EXPECT_THAT(ParserRig{protocol}.client("SSH-2.0-" + std::string(258, 'x') + "\n").records(),
                HasSubstr(std::string(256, 'x') + "[truncated 2 additional bytes]\"}"));
}

TEST(SshHassh, IsOfWhatEachPeerOffersToSend) {
    ParserRig rig{protocol, {.demand = {.keywords = {"ssh.hassh.server"}}}};
    for (const Turn& turn : handshake()) rig.send(turn.direction, turn.bytes);
    EXPECT_THAT(rig.buffer("ssh.hassh.string", to_server), ElementsAre("kex;enc-c;mac-c;zip-c"));
    EXPECT_THAT(rig.buffer("ssh.hassh.server.string", to_client),
                ElementsAre("kex;enc-s;mac-s;zip-s"));
    EXPECT_THAT(rig.buffer("ssh.hassh", to_server),
                ElementsAre("27a19d9b32c3766d851e1150e4ae9867"));
    EXPECT_THAT(rig.events(), IsEmpty());
}

TEST(SshEncryption, IsHandledAsTheSettingSays) {
    struct Case {
        const char* mode;
        bool hides_payload, bypasses;
    };
    for (const Case& each :
         {Case{"track-only", true, false}, {"bypass", true, true}, {"full", false, false}}) {
        ParserRig rig{protocol, {.section = std::string{"encryption-handling: "} + each.mode}};
        for (const Turn& turn : handshake()) {
            EXPECT_FALSE(rig.conversation.requests.stop_payload_inspection);
            rig.send(turn.direction, turn.bytes);
        }
        EXPECT_TRUE(protocol.is_complete(rig.transaction()));
        EXPECT_EQ(rig.conversation.requests.stop_payload_inspection, each.hides_payload)
            << each.mode;
        EXPECT_EQ(rig.conversation.requests.bypass, each.bypasses) << each.mode;
    }
}

TEST(SshEvents, NameEachFault) {
    const std::vector<std::pair<std::string, std::string_view>> cases{
        {"SSH-2.0\r\n", "invalid_banner"},
        {"SSH-2.0-" + std::string(300, 'x'), "long_banner"},
        {"SSH-2.0-x\n" + number(1, 4) + zeros(2), "invalid_record"},
        {"SSH-2.0-x\n" + number(70000, 4) + wire::bytes({0, 20}), "long_kex_record"},
    };
    for (const auto& [bytes, event] : cases)
        EXPECT_THAT(ParserRig(protocol, {.section = "hassh: yes"}).client(bytes).events(),
                    ElementsAre(event));
}

TEST(SshFrames, CoverEachRecord) {
    EXPECT_THAT(ParserRig{protocol}.client("SSH-2.0-x\n" + record(30, "abc")).frames(to_server),
                ElementsAre("record.hdr 10+6", "record.data 16+3", "record.pdu 10+9"));
}

TEST(SshParser, IsNotUpsetByAnyCut) {
    expect_any_cut_is_harmless(protocol, {.section = "hassh: yes"}, handshake());
}

}  // namespace
}  // namespace hornbill::ssh
