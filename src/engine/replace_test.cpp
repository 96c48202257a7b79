#include <gmock/gmock.h>

#include <string>

#include "testing/engine_rig.h"

namespace hornbill {
namespace {

Inspection inspect_replacing(const std::string& options) {
    return inspect("alert tcp any any -> any any (" + options + ")",
                   TcpConversation{}.client("old").client("o").client("ld"),
                   {.yaml = "simulate-ips: yes"});
}

TEST(Replace, LooksAtSinglePackets) {
    const Inspection result = inspect_replacing(R"(content:"old"; replace:"n|65|w";)");
    EXPECT_EQ(result.alerts(), "1@4");
    EXPECT_EQ(result.stats["ips.replaced"], 1U);
}

TEST(Replace, RefusesWhatCannotBeDone) {
    for (const auto& [options, cause] : {
             std::pair{R"(replace:"new";)", "must follow a content"},
             {R"(content:"old"; replace:"newer";)", "as many bytes as its content, 3"},
             {R"(content:!"old"; replace:"new";)", "negation"},
             {R"(content:"old"; replace:"new"; replace:"two";)", "has one already"},
             {R"(http.uri; content:"old"; replace:"new";)", "of the raw payload"},
             {R"(content:"old"; replace:"new"; http_uri;)", "for single packets"},
             {"nfq_set_mark:1;", "expected MARK/MASK"},
         })
        EXPECT_THAT(inspect_replacing(options).messages, testing::HasSubstr(cause)) << options;
}

}  // namespace
}  // namespace hornbill
