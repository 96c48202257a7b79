#include "app/telnet/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"

namespace hornbill::telnet {
namespace {

using enum Direction;
using testing::ElementsAre;

TEST(Telnet, IsRecognisedByItsPortAlone) {
    EXPECT_EQ(protocol.recognise({"ab", to_client, Transport::tcp, true}), Recognition::yes);
    EXPECT_EQ(protocol.recognise({"a", to_client, Transport::tcp, true}), Recognition::undecided);
    EXPECT_EQ(protocol.recognise({"\xff\xfd\x01", to_client, Transport::tcp, false}),
              Recognition::no);
}

TEST(Telnet, MarksTheSameFramesInPiecesOfAnySize) {
    const std::vector<Turn> turns{
        from_server("\xff\xfd\x18\xff\xfa\x18\x01\xff\xf0hi\r\nlogin: "),
        from_client("me\r\n"),
        from_server("Password: "),
        from_client("\xff\xf1pw\r\n"),
        from_server("Last: x\r\n$ "),
    };
    for (std::size_t size = 1; size <= turns.front().bytes.size(); ++size) {
        SCOPED_TRACE(size);
        ParserRig rig{protocol};
        for (const Turn& turn : turns)
            for (Bytes rest = turn.bytes; !rest.empty(); rest = after(rest, size))
                rig.send(turn.direction, first(rest, size));
        EXPECT_THAT(rig.frames(to_server), ElementsAre("pdu 0+4", "data 0+4", "pdu 4+2", "ctl 4+2",
                                                       "pdu 6+4", "data 6+4"));
        EXPECT_THAT(rig.frames(to_client),
                    ElementsAre("pdu 0+3", "ctl 0+3", "pdu 3+4", "ctl 3+4", "pdu 7+2", "ctl 7+2",
                                "pdu 9+11", "data 9+11", "pdu 20+10", "data 20+10", "pdu 30+9",
                                "data 30+9", "pdu 39+", "data 39+"));
    }
}

}  // namespace
}  // namespace hornbill::telnet
