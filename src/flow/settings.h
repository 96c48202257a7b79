#pragma once

#include <array>
#include <cstdint>

#include "base/time.h"
#include "config/setting.h"
#include "flow/exception_policy.h"

namespace hornbill {

struct FlowSettings {
    // One for each FlowState of TCP, UDP, ICMP and all other protocols, in that order.
    static constexpr std::size_t timeout_classes = 16;

    // What a flow is charged against `flow.memcap`, so that a setting admits as many as in
    // Suricata.
    static constexpr std::size_t bytes_per_flow = 296;

    explicit FlowSettings(const Setting& config);

    std::array<Seconds, timeout_classes> timeouts{};
    std::uint64_t memcap;
    bool vlans_separate_flows;
    bool tunnels_separate_flows;
    bool ips;
    PerException<Policy> policies;
};

}  // namespace hornbill
