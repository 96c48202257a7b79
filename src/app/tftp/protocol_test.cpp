#include "app/tftp/protocol.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "testing/parser_rig.h"

namespace hornbill::tftp {
namespace {

using namespace std::string_view_literals;

constexpr Bytes read_request = "\0\1a.txt\0Octet\0"sv;

std::string record_of(Bytes datagram) {
    ParserRig rig{protocol, {.transport = Transport::udp}};
    return rig.client(datagram).failed ? "failure" : rig.records();
}

TEST(Tftp, IsRecognisedOnlyOnALikelyPort) {
    const auto recognise = [](Bytes bytes, bool likely) {
        return protocol.recognise({bytes, Direction::to_server, Transport::udp, likely});
    };
    EXPECT_EQ(recognise(read_request, true), Recognition::yes);
    EXPECT_EQ(recognise(read_request, false), Recognition::no);
    EXPECT_EQ(recognise("text", true), Recognition::no);
}

TEST(Tftp, LogsSoundRequests) {
    for (const auto& [datagram, expected] : std::vector<std::pair<Bytes, Bytes>>{
             {read_request, R"({"tftp":{"packet":"read","file":"a.txt","mode":"octet"}})"},
             {"\0\2b\0netascii\0tsize\0009\0"sv,
              R"({"tftp":{"packet":"write","file":"b","mode":"netascii"}})"},
             {"\0\1a\0binary\0"sv, "failure"},
             {"\0\6a\0octet\0"sv, "failure"},
         })
        EXPECT_EQ(trim(record_of(datagram)), expected);
}

TEST(Tftp, RefusesARequestThatIsCutShort) {
    for (std::size_t size = 1; size < read_request.size(); ++size)
        EXPECT_EQ(record_of(first(read_request, size)), "failure") << size;
}

}  // namespace
}  // namespace hornbill::tftp
