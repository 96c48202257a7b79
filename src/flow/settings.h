#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/time.h"
#include "config/row.h"
#include "flow/exception_policy.h"
#include "flow/rate_meter.h"

namespace hornbill {

struct FlowSettings {
    // One for each FlowState of TCP, UDP, ICMP and all other protocols, in that order.
    static constexpr std::size_t timeout_classes = 16;

    // What a flow is charged against `flow.memcap`, so that a setting admits as many as in
    // Suricata.
    static constexpr std::size_t bytes_per_flow = 296;

    FlowSettings(const Setting& config, bool gives_verdicts);

    std::array<Seconds, timeout_classes> timeouts{};
    std::optional<std::uint64_t> memcap;
    RateTracking rates;
    bool vlans_separate_flows = false;
    bool tunnels_separate_flows = false;
    bool ips;
    PerException<Policy> policies;
};

extern const SettingRows flow_rows;

}  // namespace hornbill
