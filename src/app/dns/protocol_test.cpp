#include "app/dns/protocol.h"

#include <gmock/gmock.h>

#include "testing/dns_builder.h"
#include "testing/parser_rig.h"

namespace hornbill::dns {
namespace {

using enum Direction;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const ParserRig::Options over_udp{.transport = Transport::udp,
                                  .demand = {.keywords = {"dns.response.rrname"}}};

MessageBuilder request() { return MessageBuilder{0x0100}.ask(wire_name("a.test")); }
MessageBuilder response() { return MessageBuilder{0x8180}.ask(wire_name("a.test")); }
MessageBuilder aliased() {
    return response()
        .answer(Type::cname, wire_string("b") + wire_pointer(14))
        .answer(Type::a, "\1\2\3\4");
}

std::string repeated(const std::string& text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

TEST(DnsRecognition, NeedsALikelyPortAndASoundMessage) {
    struct Case {
        std::string bytes;
        Transport transport;
        bool likely;
        Recognition expected;
    };
    using enum Recognition;
    const std::string datagram = request().datagram();
    const std::vector<Case> cases{
        {datagram, Transport::udp, true, yes},
        {datagram, Transport::udp, false, no},
        {datagram.substr(0, datagram.size() - 1), Transport::udp, true, no},
        {aliased().datagram(), Transport::udp, true, reversed},
        {MessageBuilder{0}.datagram(), Transport::udp, true, no},
        {request().framed().substr(0, 13), Transport::tcp, true, undecided},
        {request().framed().substr(0, 14), Transport::tcp, true, yes},
        {"GET / HTTP/1.1\r\n", Transport::tcp, true, no},
    };
    for (const Case& row : cases)
        EXPECT_EQ(protocol.recognise({row.bytes, to_server, row.transport, row.likely}),
                  row.expected)
            << printable(row.bytes);
}

TEST(DnsBuffers, HoldTheNamesOfEachSection) {
    ParserRig rig{protocol, over_udp};
    rig.client(request().ask(wire_name("c.test")).datagram());
    rig.server(aliased()
                   .add(Section::authorities, wire_pointer(14), Type::ns, wire_name("ns.test"))
                   .add(Section::additionals, wire_name("ns.test"), Type::a, "abcd")
                   .datagram());
    EXPECT_THAT(rig.buffer("dns.query", to_server), ElementsAre("a.test", "c.test"));
    EXPECT_THAT(rig.buffer("dns.queries.rrname", to_client, 1), ElementsAre("a.test"));
    EXPECT_THAT(rig.buffer("dns.answers.rrname", to_client, 1), ElementsAre("a.test", "a.test"));
    EXPECT_THAT(rig.buffer("dns.authorities.rrname", to_client, 1), ElementsAre("test"));
    EXPECT_THAT(rig.buffer("dns.additionals.rrname", to_client, 1), ElementsAre("ns.test"));
    EXPECT_THAT(rig.buffer("dns.response.rrname", to_client, 1),
                ElementsAre("a.test", "a.test", "b.test", "a.test", "test", "ns.test", "ns.test"));
}

TEST(DnsKeywords, TestTheHeaderAndTheTypes) {
    ParserRig rig{protocol, over_udp};
    rig.client(MessageBuilder{0x2800}.ask(wire_name("a"), Type::mx).datagram());
    rig.server(MessageBuilder{0x8183}.ask(wire_name("a")).answer(Type::txt, "").datagram());
    EXPECT_TRUE(rig.holds("dns.opcode", "5", to_server));
    EXPECT_FALSE(rig.holds("dns.opcode", "!4-6", to_server));
    EXPECT_TRUE(rig.holds("dns.rrtype", "MX", to_server));
    EXPECT_TRUE(rig.holds("dns.rcode", "nxdomain", to_client, 1));
    EXPECT_TRUE(rig.holds("dns.rrtype", "16", to_client, 1));
    EXPECT_FALSE(rig.holds("dns.rrtype", "A", to_client, 1));
    EXPECT_THROW(rig.holds("dns.rcode", "fine", to_client), Error);
}

TEST(DnsEvents, NameWhatIsWrongWithAResponse) {
    struct Case {
        MessageBuilder message;
        std::vector<std::string_view> events;
    };
    constexpr unsigned first_data = 36;  // where the data of the first answer lies
    const std::string long_name = repeated(wire_string(std::string(63, 'x')), 17) + '\0';
    const std::vector<Case> cases{
        {aliased(), {}},
        {request(), {"not_response"}},
        {MessageBuilder{0x8040}.ask(wire_name("a")), {"z_flag_set"}},
        {MessageBuilder{0xb800}.ask(wire_name("a")), {"invalid_opcode"}},
        {response().answer(Type::ptr, long_name), {"name_too_long"}},
        {response().answer(Type::ptr, wire_pointer(first_data)).answer(Type::a, "abcd"),
         {"infinite_loop"}},
        {response().answer(Type::ptr, wire_string("x") + wire_pointer(first_data)),
         {"name_too_long", "too_many_labels"}},
        {response().add(Section::authorities, wire_name(""), Type::soa, "\1"),
         {"invalid_authorities"}},
        {response().add(Section::additionals, wire_name(""), Type::opt, "abc"),
         {"invalid_additionals"}},
    };
    for (const Case& row : cases) {
        ParserRig rig{protocol, over_udp};
        rig.server(row.message.datagram());
        EXPECT_EQ(rig.conversation.opened(), 1U);
        EXPECT_EQ(rig.events(), row.events) << printable(row.message.datagram());
    }
}

TEST(DnsEvents, OfAnUnreadableMessageGoToTheOneBefore) {
    const std::vector<std::pair<MessageBuilder, std::string_view>> cases{
        {response(), "not_request"},
        {MessageBuilder{0}.ask(wire_pointer(Header::size)), "malformed_data"},
        {MessageBuilder{0}.ask(wire_pointer(999)), "malformed_data"},
        {MessageBuilder{0}.ask(repeated(wire_string("x"), 256) + '\0'), "malformed_data"},
        {request().answer(Type::txt, "\5abc"), "malformed_data"},
    };
    for (const auto& [message, event] : cases) {
        ParserRig rig{protocol};
        rig.client(request().framed() + message.framed());
        EXPECT_TRUE(rig.failed);
        EXPECT_EQ(rig.conversation.opened(), 1U);
        EXPECT_THAT(rig.events(), ElementsAre(event));
    }
}

TEST(DnsNames, AreCutAtTheLimit) {
    ParserRig rig{protocol, over_udp};
    rig.client(MessageBuilder{0}.ask(repeated(wire_string("12345678"), 200) + '\0').datagram());
    EXPECT_EQ(rig.buffer("dns.query", to_server).at(0).size(), Message::longest_name);
    EXPECT_THAT(rig.records(), HasSubstr(R"("rrname_truncated":true)"));
}

TEST(DnsOverTcp, GivesTheSameRecordsHoweverItIsCut) {
    const std::string stream = aliased().framed() + wire_number(0, 2) + response().framed();
    const std::string whole = ParserRig{protocol}.server(stream).records();
    EXPECT_EQ(std::ranges::count(whole, '\n'), 2);
    for (std::size_t at = 1; at < stream.size(); ++at)
        EXPECT_EQ(ParserRig{protocol}.server(first(stream, at)).server(after(stream, at)).records(),
                  whole);
}

TEST(DnsOverTcp, LosesOnlyTheMessageWithAGap) {
    const std::string message = request().framed();
    ParserRig rig{protocol};
    rig.client(first(message, 5)).gap(to_server, 4).client(message.substr(9) + message);
    EXPECT_EQ(rig.conversation.opened(), 1U);
    EXPECT_TRUE(rig.conversation.requests.inspect_stream[to_server]);
}

TEST(DnsOverTcp, WaitsForAMessageAfterALongGap) {
    ParserRig rig{protocol};
    rig.gap(to_server, 1000).client("the end of something else").client(request().framed());
    EXPECT_FALSE(rig.failed);
    EXPECT_EQ(rig.conversation.opened(), 1U);
}

TEST(DnsLog, WritesVersion3) {
    EXPECT_EQ(ParserRig(protocol, over_udp).server(aliased().datagram()).records(),
              R"({"dns":{"version":3,"type":"response","tx_id":0,"id":7,"flags":"8180","qr":true,)"
              R"("rd":true,"ra":true,"opcode":0,"rcode":"NOERROR",)"
              R"("queries":[{"rrname":"a.test","rrtype":"A"}],)"
              R"("answers":[{"rrname":"a.test","rrtype":"CNAME","ttl":60,"rdata":"b.test"},)"
              R"({"rrname":"a.test","rrtype":"A","ttl":60,"rdata":"1.2.3.4"}],)"
              R"("grouped":{"CNAME":["b.test"],"A":["1.2.3.4"]}}})"
              "\n");
}

TEST(DnsLog, WritesVersion2) {
    ParserRig rig{protocol, over_udp};
    rig.client(request().datagram()).server(aliased().datagram());
    EXPECT_EQ(rig.records("{version: 2, formats: [grouped]}"),
              R"({"dns":{"version":2,"type":"query","id":7,"rrname":"a.test","rrtype":"A",)"
              R"("tx_id":0,"opcode":0}})"
              "\n"
              R"({"dns":{"version":2,"type":"answer","id":7,"flags":"8180","qr":true,"rd":true,)"
              R"("ra":true,"opcode":0,"rrname":"a.test","rrtype":"A","rcode":"NOERROR",)"
              R"("grouped":{"CNAME":["b.test"],"A":["1.2.3.4"]}}})"
              "\n");
}

TEST(DnsLog, WritesTheDataOfEachType) {
    struct Case {
        Type type;
        std::string data;
        std::string json;
    };
    const std::string one = wire_number(1, 4);
    const std::vector<Case> cases{
        {Type::aaaa, repeated("\xab\x01", 8), R"("rdata":"ab01:ab01:ab01:ab01:ab01:ab01:ab01:)"},
        {Type::a, "abc", R"("rdata":"")"},
        {Type::mx, "\1\1" + wire_name("mx"), R"("rdata":"mx")"},
        {Type::txt, "\1x\1y",
         R"("rdata":"x"},{"rrname":"a.test","rrtype":"TXT","ttl":60,"rdata":"y")"},
        {Type::soa, wire_name("m") + wire_name("r") + repeated(one, 5),
         R"("soa":{"mname":"m","rname":"r","serial":1,"refresh":1,"retry":1,"expire":1,)"},
        {Type::srv, one + "\1\1" + wire_name("s"),
         R"("srv":{"priority":0,"weight":1,"port":257,"name":"s"})"},
        {Type::sshfp, "\1\2\xab\xcd", R"("sshfp":{"fingerprint":"ab:cd","algo":1,"type":2})"},
        {Type::opt, "\1\1" + wire_number(1, 2) + "z", R"("opt":[{"code":257,"data":"7a"}])"},
        {Type{999}, "abc", R"("rrtype":"999","ttl":60}],"grouped":{})"},
    };
    for (const Case& row : cases)
        EXPECT_THAT(ParserRig(protocol, over_udp)
                        .server(response().answer(row.type, row.data).datagram())
                        .records(),
                    HasSubstr(row.json));
}

TEST(DnsLog, SilencingARequestSilencesOneResponse) {
    Pool pool;
    Conversation conversation{pool};
    const Owned<Parser> parser = protocol.configure({}, {})(pool, {.transport = Transport::udp});
    parser->parse(conversation, to_server, request().datagram());
    parser->logging_disabled(conversation.transactions.back());
    for (const bool silenced : {true, false}) {
        parser->parse(conversation, to_client, response().datagram());
        EXPECT_EQ(conversation.transactions.back().notes.logging_disabled, silenced);
    }
}

TEST(DnsLog, ObeysItsFilters) {
    ParserRig rig{protocol, over_udp};
    rig.client(request().datagram()).server(aliased().datagram());
    EXPECT_THAT(rig.records("requests: no"), Not(HasSubstr("request")));
    EXPECT_THAT(rig.records("responses: no"), Not(HasSubstr("response")));
    EXPECT_THAT(rig.records("formats: [detailed]"), Not(HasSubstr("grouped")));
    EXPECT_THAT(rig.records("types: [mx, aaaa]"), IsEmpty());
    EXPECT_EQ(rig.records("types: [a]"), rig.records());
    for (const char* options : {"types: [b]", "formats: [long]", "version: 4"})
        EXPECT_THROW(rig.records(options), Error) << options;
}

TEST(DnsFrames, HoldTheMessageWithoutItsLength) {
    const MessageBuilder query = MessageBuilder{0}.ask(wire_name("a.test"));
    EXPECT_THAT(ParserRig{protocol}.client(query.framed()).frames(Direction::to_server),
                testing::ElementsAre("pdu 2+24"));
}

}  // namespace
}  // namespace hornbill::dns
