#include "app/dhcp/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"
#include "testing/wire_builder.h"

namespace hornbill::dhcp {
namespace {

using enum Direction;
using testing::ElementsAre, testing::IsEmpty;
using wire::bytes, wire::counted, wire::number, wire::zeros;

const ParserRig::Options over_udp{.transport = Transport::udp};

std::string option(std::uint8_t code, const std::string& value) {
    return bytes({code}) + counted(value, 1);
}

std::string message(std::uint8_t operation, const std::string& options) {
    return bytes({operation, 1, 6, 0}) + number(77, 4) + zeros(8) +
           bytes({10, 0, 0, 9, 10, 0, 0, 1}) + zeros(4) + bytes({2, 0, 0, 0, 0, 0xab}) +
           zeros(202) + number(0x63825363, 4) + options;
}

std::string discover() {
    return message(1, option(53, "\1") + zeros(3) + option(12, "pc") + option(61, "\1\2\3") +
                          option(55, "\1\2\3") + option(50, bytes({10, 0, 0, 9})) +
                          option(60, "acme") + bytes({255}));
}

std::string acknowledgement() {
    return message(2, option(53, "\5") + option(51, number(3600, 4)) + option(58, number(1800, 4)) +
                          option(59, number(3000, 4)) + option(1, bytes({255, 0, 0, 0})) +
                          option(3, bytes({10, 0, 0, 1})) +
                          option(6, bytes({1, 1, 1, 1, 8, 8, 8, 8})) + bytes({255}));
}

TEST(DhcpRecognition, NeedsThePortAndAWholeHeader) {
    EXPECT_EQ(protocol.recognise({discover(), to_server, Transport::udp, true}), Recognition::yes);
    EXPECT_EQ(protocol.recognise({discover(), to_server, Transport::udp, false}), Recognition::no);
    EXPECT_EQ(protocol.recognise({zeros(239), to_server, Transport::udp, true}), Recognition::no);
}

TEST(DhcpLog, HasOnlyAcknowledgementsUnlessExtended) {
    ParserRig rig{protocol, over_udp};
    rig.client(discover()).server(acknowledgement());
    const std::string hosts =
        R"("id":77,"client_mac":"02:00:00:00:00:ab","assigned_ip":"10.0.0.9",)";
    const std::string basics =
        R"({"dhcp":{"type":"reply",)" + hosts + R"("dhcp_type":"ack","renewal_time":1800)";
    EXPECT_THAT(rig.events(), IsEmpty());
    EXPECT_EQ(rig.records(), basics + "}}\n");
    EXPECT_EQ(
        rig.records("extended: yes"),
        R"({"dhcp":{"type":"request",)" + hosts +
            R"("dhcp_type":"discover","client_id":"02:03","hostname":"pc","client_ip":"0.0.0.0",)"
            R"("requested_ip":"10.0.0.9","vendor_class_identifier":"acme","params":["subnet_mask","router"]}})"
            "\n" +
            basics +
            R"(,"client_ip":"0.0.0.0","relay_ip":"0.0.0.0","next_server_ip":"10.0.0.1",)"
            R"("subnet_mask":"255.0.0.0","lease_time":3600,"rebinding_time":3000,)"
            R"("routers":["10.0.0.1"],"dns_servers":["1.1.1.1","8.8.8.8"]}})"
            "\n");
}

TEST(DhcpKeywords, CompareTimesThatArePresent) {
    ParserRig rig{protocol, over_udp};
    rig.server(acknowledgement()).client(discover());
    EXPECT_TRUE(rig.holds("dhcp.leasetime", "3600", to_client));
    EXPECT_TRUE(rig.holds("dhcp.renewal_time", "<1801", to_client));
    EXPECT_FALSE(rig.holds("dhcp.rebinding_time", ">3000", to_client));
    EXPECT_FALSE(rig.holds("dhcp.leasetime", "!1", to_server, 1));
}

TEST(DhcpEvents, NameEachFault) {
    const std::vector<std::pair<std::string, std::string_view>> cases{
        {option(12, "pc"), "truncated_options"},
        {bytes({51, 4, 0}), "truncated_options"},
        {option(51, "\1") + bytes({255}), "malformed_options"},
    };
    for (const auto& [options, event] : cases)
        EXPECT_THAT(ParserRig(protocol, over_udp).client(message(1, options)).events(),
                    ElementsAre(event));
}

TEST(DhcpParser, IsNotUpsetByAnyCut) {
    expect_any_cut_is_harmless(
        protocol, over_udp,
        {from_server(acknowledgement()), from_client(discover()), from_server(acknowledgement())});
}

}  // namespace
}  // namespace hornbill::dhcp
