#include "flow/flow_key.h"

#include <span>
#include <tuple>
#include <utility>

#include "decode/decoder.h"

namespace hornbill {
namespace {

bool is_ip_in_ip(const Packet& packet) {
    return (packet.ends.protocol == 4 || packet.ends.protocol == 41) && !packet.ip.is_fragment;
}

// For protocols without ports, what tells their flows apart takes the ports' place.
std::optional<Endpoints> portless_endpoints(const Packet& packet) {
    Endpoints ends = packet.ends;
    if (packet.is_icmp()) {
        if (is_icmp_error(packet)) return quoted_endpoints(packet);
        ends.source_port = packet.icmp.type;
        ends.destination_port = icmp_counterpart(ends.protocol, packet.icmp.type).value_or(0);
    } else if (packet.headers.has("esp")) {
        ends.source_port = static_cast<std::uint16_t>(packet.esp_spi >> 16U);
        ends.destination_port = static_cast<std::uint16_t>(packet.esp_spi);
    } else if (!is_ip_in_ip(packet)) {
        return std::nullopt;
    }
    return ends;
}

}  // namespace

// Inline, so that the key is written where it is wanted. A copy of what has just been written in
// smaller pieces would stall the processor.
[[gnu::always_inline]] inline FlowKey::FlowKey(const Endpoints& ends, const Packet& packet,
                                               const FlowSettings& settings, std::uint64_t space) {
    const bool is_in_order =
        std::tie(ends.source.low, ends.source.high, ends.source_port) <
        std::tie(ends.destination.low, ends.destination.high, ends.destination_port);
    const Address& a = is_in_order ? ends.source : ends.destination;
    const Address& b = is_in_order ? ends.destination : ends.source;
    const std::uint64_t a_port = is_in_order ? ends.source_port : ends.destination_port;
    const std::uint64_t b_port = is_in_order ? ends.destination_port : ends.source_port;
    std::uint64_t path = 0;
    if (settings.vlans_separate_flows && packet.vlans.count > 0)
        for (const std::uint16_t id : packet.vlans.ids) path = path << 16U | id;
    if (settings.tunnels_separate_flows) path = path << 8U | packet.layer->depth;
    words_ = {a.high,
              a.low,
              b.high,
              b.low,
              a_port << 48U | b_port << 32U | space << 16U | std::uint64_t{ends.protocol} << 8U |
                  a.version,
              path};
}

std::optional<FlowKey> FlowKey::of(const Packet& packet, const FlowSettings& settings,
                                   std::uint16_t space) {
    if (packet.is_tcp() || packet.is_udp() || packet.headers.has("sctp"))
        return FlowKey{packet.ends, packet, settings, space};
    if (const auto ends = portless_endpoints(packet))
        return FlowKey{*ends, packet, settings, space};
    return std::nullopt;
}

bool is_icmp_error(const Packet& packet) {
    const std::uint8_t type = packet.icmp.type;  // RFC 1122, 3.2.2
    return packet.headers.has("icmpv4") && ((type >= 3 && type <= 5) || type == 11 || type == 12);
}

std::optional<std::uint8_t> icmp_counterpart(std::uint8_t protocol, std::uint8_t type) {
    using Pair = std::pair<std::uint8_t, std::uint8_t>;
    static constexpr auto v4 = std::to_array<Pair>({{8, 0}, {10, 9}, {13, 14}, {15, 16}, {17, 18}});
    static constexpr auto v6 = std::to_array<Pair>({{128, 129},
                                                    {130, 131},
                                                    {133, 134},
                                                    {135, 136},
                                                    {139, 140},
                                                    {141, 142},
                                                    {144, 145},
                                                    {146, 147},
                                                    {148, 149},
                                                    {152, 151},
                                                    {157, 158}});
    for (const auto& [request, reply] :
         protocol == ip_protocol::icmp ? std::span<const Pair>{v4} : std::span<const Pair>{v6}) {
        if (type == request) return reply;
        if (type == reply) return request;
    }
    return std::nullopt;
}

}  // namespace hornbill
