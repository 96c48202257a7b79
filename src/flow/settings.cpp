#include "flow/settings.h"

namespace hornbill {
namespace {

struct FlowTimeouts {
    Seconds fresh, established, closed, bypassed;
};

constexpr std::string_view no_emergency = "A full table ends the flows that are longest idle";

constexpr auto timeout_table(std::string_view fresh, std::string_view established,
                             std::string_view closed) {
    return table_of<FlowTimeouts>({
        {"new", as::seconds<&FlowTimeouts::fresh>, fresh, "How long a new flow may be idle"},
        {"established", as::seconds<&FlowTimeouts::established>, established, "An established one"},
        {"closed", as::seconds<&FlowTimeouts::closed>, closed, "A closed one"},
        {"bypassed", as::seconds<&FlowTimeouts::bypassed>, "100", "A bypassed one"},
    });
}

constexpr auto tcp_timeouts = timeout_table("60", "600", "60");
constexpr auto other_timeouts = timeout_table("30", "300", "0");

constexpr auto rate_table = table_of<RateTracking>({
    {"bytes", as::size<&RateTracking::bytes, 1>, "",
     "So much from one end makes a flow an elephant"},
    {"interval", as::seconds<&RateTracking::interval, 1, UINT16_MAX>, "10", "Within this time"},
});

constexpr auto flow_table = table_of<FlowSettings>({
    {"flow.memcap", as::size<&FlowSettings::memcap>, "",
     "The memory for the flow table; usually a twelfth of the machine's"},
    {"flow.hash-size", as::no_effect, "", "The table grows by itself"},
    {"flow.prealloc", as::no_effect, "", "The table grows by itself"},
    {"flow.emergency-recovery", as::no_effect, "", no_emergency},
    {"flow.managers", as::no_effect, "", "Each worker ends its own flows"},
    {"flow.recyclers", as::no_effect, "", "Each worker ends its own flows"},
    {"flow.rate-tracking", as::section<rate_table>, "", ""},
    {"flow-timeouts.tcp", as::section<tcp_timeouts>, "", ""},
    {"flow-timeouts.udp", as::section<other_timeouts>, "", ""},
    {"flow-timeouts.icmp", as::section<other_timeouts>, "", ""},
    {"flow-timeouts.default", as::section<other_timeouts>, "", ""},
    {"flow-timeouts.*.emergency-new", as::no_effect, "", no_emergency},
    {"flow-timeouts.*.emergency-established", as::no_effect, "", no_emergency},
    {"flow-timeouts.*.emergency-closed", as::no_effect, "", no_emergency},
    {"flow-timeouts.*.emergency-bypassed", as::no_effect, "", no_emergency},
    {"vlan.use-for-tracking", as::flag<&FlowSettings::vlans_separate_flows>, "yes",
     "Whether VLANs keep flows and fragments apart"},
    {"decoder.recursion-level.use-for-tracking", as::flag<&FlowSettings::tunnels_separate_flows>,
     "yes", "Whether depths of tunnelling keep flows apart"},
});

}  // namespace

constinit const SettingRows flow_rows = flow_table;

FlowSettings::FlowSettings(const Setting& config, bool gives_verdicts)
    : ips{gives_verdicts}, policies{exception_policies(config, ips)} {
    flow_table.fill(*this, config);
    rate_table.fill(rates, config["flow.rate-tracking"]);
    std::size_t next = 0;
    for (const std::string_view protocol : {"tcp", "udp", "icmp", "default"}) {
        const auto [fresh, established, closed, bypassed] =
            (protocol == "tcp" ? tcp_timeouts : other_timeouts)
                .read(config["flow-timeouts"][protocol]);
        for (const Seconds timeout : {fresh, established, closed, bypassed})
            timeouts[next++] = timeout;
    }
}

}  // namespace hornbill
