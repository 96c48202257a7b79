#include "app/mdns/protocol.h"

#include <gmock/gmock.h>

#include "testing/dns_builder.h"
#include "testing/parser_rig.h"

namespace hornbill::mdns {
namespace {

using dns::MessageBuilder, dns::Section, dns::Type, dns::wire_name;
using enum Direction;
using testing::ElementsAre;
using testing::IsEmpty;

const ParserRig::Options options{.transport = Transport::udp,
                                 .demand = {.keywords = {"mdns.response.rrname"}}};

std::string question() {
    return MessageBuilder{0}.ask(wire_name("_ipp.local"), Type::ptr).datagram();
}

std::string announcement() {
    return MessageBuilder{0x8400}
        .add(Section::answers, wire_name("_ipp.local"), Type::ptr, wire_name("p.local"))
        .add(Section::additionals, wire_name("p.local"), Type::txt, "\1x\1y")
        .add(Section::additionals, wire_name("q.local"), Type{999}, "raw")
        .add(Section::additionals, wire_name(""), Type::opt, "")
        .datagram();
}

TEST(MdnsRecognition, TakesAResponseFromTheFirstSpeaker) {
    EXPECT_EQ(protocol.recognise({announcement(), to_server, Transport::udp, true}),
              Recognition::yes);
    EXPECT_EQ(protocol.recognise({announcement(), to_server, Transport::udp, false}),
              Recognition::no);
    EXPECT_EQ(protocol.recognise({"not a message", to_server, Transport::udp, true}),
              Recognition::no);
}

TEST(MdnsBuffers, GoByTheHeaderAndNotTheDirection) {
    ParserRig rig{protocol, options};
    rig.client(question()).client(announcement());
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_THAT(rig.buffer("mdns.queries.rrname", to_server), ElementsAre("_ipp.local"));
    EXPECT_THAT(rig.buffer("mdns.response.rrname", to_server), IsEmpty());
    EXPECT_THAT(rig.buffer("mdns.answers.rrname", to_server, 1), ElementsAre("_ipp.local"));
    EXPECT_THAT(rig.buffer("mdns.additionals.rrname", to_server, 1),
                ElementsAre("p.local", "q.local"));
    EXPECT_THAT(rig.buffer("mdns.response.rrname", to_server, 1),
                ElementsAre("_ipp.local", "p.local", "p.local", "q.local"));
}

TEST(MdnsLog, PutsDataUnderTheNameOfItsType) {
    EXPECT_EQ(ParserRig(protocol, options).client(question()).client(announcement()).records(),
              R"({"mdns":{"type":"request","id":7,"opcode":0,"rcode":0,)"
              R"("queries":[{"rrname":"_ipp.local","rrtype":"ptr"}]}})"
              "\n"
              R"({"mdns":{"type":"response","id":7,"flags":["aa"],"opcode":0,"rcode":0,)"
              R"("answers":[{"rrname":"_ipp.local","ptr":"p.local"}],"additionals":[)"
              R"({"rrname":"p.local","txt":["x","y"]},{"rrname":"q.local","999":"raw"}]}})"
              "\n");
}

}  // namespace
}  // namespace hornbill::mdns
