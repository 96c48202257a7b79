#include "base/prefix.h"

#include <gtest/gtest.h>

namespace hornbill {
namespace {

TEST(Prefix, IsReadInEachSpelling) {
    struct Case {
        std::string_view text, first, last;
    };
    for (const auto& [text, first, last] : std::initializer_list<Case>{
             {"10.1.2.3", "10.1.2.3", "10.1.2.3"},
             {"10.1.2.3/8", "10.0.0.0", "10.255.255.255"},
             {"10.1.2.3/255.255.0.0", "10.1.0.0", "10.1.255.255"},
             {"0.0.0.0/0", "0.0.0.0", "255.255.255.255"},
             {"fd00::1/16", "fd00::", "fd00:ffff:ffff:ffff:ffff:ffff:ffff:ffff"},
         }) {
        EXPECT_EQ(parse_prefix(text).value().first, parse_address(first)) << text;
        EXPECT_EQ(parse_prefix(text).value().last(), parse_address(last)) << text;
    }
    for (const std::string_view text : {"", "10.1.2/8", "10.0.0.0/", "10.0.0.0/33", "::/129",
                                        "10.0.0.0/255.0.255.0", "::/255.0.0.0", "10.0.0.0/::"})
        EXPECT_FALSE(parse_prefix(text)) << text;
}

TEST(PrefixMap, FindsTheLongestPrefix) {
    PrefixMap<int> map;
    map.assign(parse_prefix("10.0.0.0/8").value(), 1);
    map.assign(parse_prefix("10.1.0.0/16").value(), 2);
    map.insert(parse_prefix("10.1.0.0/16").value(), 3);
    EXPECT_EQ(map.find(parse_address("10.2.0.1").value()), 1);
    EXPECT_EQ(map.find(parse_address("10.1.0.1").value()), 2);
    EXPECT_EQ(map.find(parse_address("::10.1.0.1").value()), std::nullopt);
}

}  // namespace
}  // namespace hornbill
