#include "app/ntp/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"

namespace hornbill::ntp {
namespace {

using enum Direction;
using testing::ElementsAre;

const ParserRig::Options over_udp{.transport = Transport::udp};

std::string message(int version, int mode, std::size_t size = 48) {
    std::string bytes{static_cast<char>((version * 8) + mode), 2};
    bytes += std::string(10, '\0') + "LOCL";
    bytes.resize(size);
    return bytes;
}

TEST(NtpRecognition, NeedsALikelyPortAKnownVersionAndAWholeHeader) {
    const std::vector<std::tuple<std::string, bool, Recognition>> cases{
        {message(4, 3), true, Recognition::yes},     {message(3, 3, 60), true, Recognition::yes},
        {message(4, 3, 68), true, Recognition::yes}, {message(4, 3), false, Recognition::no},
        {message(2, 3), true, Recognition::no},      {message(4, 3, 44), true, Recognition::no},
        {message(4, 3, 49), true, Recognition::no},
    };
    for (const auto& [bytes, likely, expected] : cases)
        EXPECT_EQ(protocol.recognise({bytes, to_server, Transport::udp, likely}), expected)
            << bytes.size();
}

TEST(NtpMessage, IsLoggedAndMatched) {
    ParserRig rig{protocol, over_udp};
    rig.server(message(3, 4));
    EXPECT_EQ(rig.records(),
              R"({"ntp":{"version":3,"mode":4,"stratum":2,"reference_id":"4c:4f:43:4c"}})"
              "\n");
    EXPECT_THAT(rig.buffer("ntp.reference_id", to_client), ElementsAre("LOCL"));
    EXPECT_TRUE(rig.holds("ntp.version", "<4", to_client));
    EXPECT_TRUE(rig.holds("ntp.mode", "server", to_client));
    EXPECT_FALSE(rig.holds("ntp.stratum", "!2", to_client));
}

TEST(NtpMessage, ThatIsCutShortIsMalformed) {
    ParserRig rig{protocol, over_udp};
    EXPECT_TRUE(rig.client(message(4, 3)).server(message(4, 4, 47)).failed);
    EXPECT_THAT(rig.events(), ElementsAre("malformed_data"));
    expect_any_cut_is_harmless(
        protocol, over_udp,
        {from_client(message(4, 3)), from_server(message(4, 4)), from_client(message(3, 3, 60))});
}

}  // namespace
}  // namespace hornbill::ntp
