#include "flow/settings.h"

namespace hornbill {

FlowSettings::FlowSettings(const Setting& config)
    : memcap{config["flow.memcap"].size(128U << 20U, INT64_MAX)},
      vlans_separate_flows{config["vlan.use-for-tracking"].boolean(true)},
      tunnels_separate_flows{config["decoder.recursion-level.use-for-tracking"].boolean(true)},
      ips{is_ips_mode(config)},
      policies{exception_policies(config)} {
    struct Defaults {
        std::string_view protocol;
        std::array<std::uint64_t, 4> seconds;
    };
    constexpr std::array<std::string_view, 4> states{"new", "established", "closed", "bypassed"};
    constexpr auto protocols = std::to_array<Defaults>({{"tcp", {60, 600, 60, 100}},
                                                        {"udp", {30, 300, 0, 100}},
                                                        {"icmp", {30, 300, 0, 100}},
                                                        {"default", {30, 300, 0, 100}}});
    std::size_t next = 0;
    for (const auto& [protocol, seconds] : protocols)
        for (std::size_t state = 0; state < states.size(); ++state)
            timeouts[next++] =
                Seconds{config["flow-timeouts"][protocol][states[state]].integer(seconds[state])};
}

}  // namespace hornbill
