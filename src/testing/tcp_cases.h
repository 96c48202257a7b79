// For tests: tables of named traffic, with the alerts or flows that each should give.
#pragma once

#include <gtest/gtest.h>

#include "testing/engine_rig.h"

namespace hornbill::tcp_cases {

using Tcp = TcpConversation;
using enum Direction;

struct TcpCase {
    std::string name;
    Traffic traffic;
    std::string expected;
    std::string yaml{};
};

inline void expect_alerts(std::string_view rules, std::initializer_list<TcpCase> cases) {
    for (const auto& [name, traffic, expected, yaml] : cases) {
        const Inspection result = inspect(rules, traffic, {yaml});
        EXPECT_EQ(result.messages, "") << name;
        EXPECT_EQ(result.alerts(), expected) << name << ": " << rules;
    }
}

inline void expect_flows(std::string_view path, std::initializer_list<TcpCase> cases) {
    for (const auto& [name, traffic, expected, yaml] : cases)
        EXPECT_EQ(inspect("", traffic, {yaml}).column("flow", path), expected) << name;
}

inline constexpr auto needle_rule =
    R"(alert tcp any any -> any 80 (flow:established,to_server; content:"needle";))";
inline constexpr auto uri_rule = R"(alert http any any -> any any (http.uri; content:"/needle";))";
inline constexpr auto get_needle = "GET /needle HTTP/1.1\r\nHost: a.test\r\n\r\n";
inline constexpr auto empty_response = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
inline constexpr auto inline_mode = "stream.inline: yes";
inline constexpr auto midstream_mode = "stream.midstream: yes";

inline std::string dots(std::size_t count) { return std::string(count, '.'); }

inline constexpr auto pick_up_all = "stream: {midstream: yes, async-oneside: yes}";

}  // namespace hornbill::tcp_cases
