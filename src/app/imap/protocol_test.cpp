#include "app/imap/protocol.h"

#include <gtest/gtest.h>

namespace hornbill::imap {
namespace {

TEST(Imap, IsRecognisedOnAnyPort) {
    struct Case {
        Bytes bytes;
        Direction direction;
        Recognition expected;
    };
    using enum Direction;
    using enum Recognition;
    for (const Case& row : std::vector<Case>{
             {"* OK ready", to_client, yes},
             {"* BA", to_client, undecided},
             {"* OK ready", to_server, reversed},
             {"* CAPABILITY IMAP4rev1", to_client, no},
             {"C00001 capability\r\n", to_server, yes},
             {"a1 CAP", to_server, undecided},
             {"a1", to_server, undecided},
             {"C000001 CAPABILITY\r\n", to_server, no},
             {"GET /", to_server, no},
             {"\x16\x03", to_server, no},
         })
        EXPECT_EQ(protocol.recognise({row.bytes, row.direction, Transport::tcp, false}),
                  row.expected)
            << row.bytes;
}

}  // namespace
}  // namespace hornbill::imap
