// For tests: what a protocol's logs give away.
#pragma once

#include <gmock/gmock.h>

#include "testing/parser_rig.h"

namespace hornbill {

// The objects that alerts on each transaction would have, even if they ask for passwords.
inline std::string alert_objects(const Protocol& protocol, const ParserRig& rig) {
    ByteBuffer text;
    JsonWriter json{text};
    const Describer describe = protocol.make_describer(Config{"passwords: yes"}.root());
    for (const auto& transaction : rig.conversation.transactions) describe(json, transaction);
    return std::string{text.view()};
}

inline void expect_logged_only_if_asked(const Protocol& protocol, const ParserRig& rig,
                                        const std::string& secret) {
    EXPECT_THAT(rig.records(), testing::Not(testing::HasSubstr(secret)));
    EXPECT_THAT(alert_objects(protocol, rig), testing::Not(testing::HasSubstr(secret)));
    EXPECT_THAT(rig.records("passwords: yes"), testing::HasSubstr(secret));
}

}  // namespace hornbill
