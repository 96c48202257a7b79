#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "base/direction.h"
#include "base/time.h"
#include "decode/packet.h"
#include "flow/exception_policy.h"
#include "flow/flow_key.h"

namespace hornbill {

enum class FlowState : std::uint8_t { fresh, established, closed, bypassed };
enum class FlowEnd : std::uint8_t { timeout, shutdown, tcp_reuse, forced };

// The Ethernet addresses that one end of a flow has had.
struct MacAddresses {
    using Mac = std::array<char, 6>;

    void add(Bytes address);
    std::span<const Mac> all() const { return std::span{seen}.first(count); }

    std::array<Mac, 10> seen{};
    std::size_t count = 0;
};

// What every flow records, whatever else is kept with it.
struct Flow {
    struct Traffic {
        std::uint64_t packets = 0;
        std::uint64_t bytes = 0;
        std::uint8_t lowest_ttl = UINT8_MAX, highest_ttl = 0;
    };
    struct Icmp {
        std::uint8_t type = 0, code = 0;
    };

    // `first` is taken to come from the client.
    Flow(const FlowKey& flow_key, const Packet& first, std::uint64_t serial);

    Direction direction_of(const Endpoints& packet) const {
        const bool has_replies = ends.has_ports() || ends.protocol == ip_protocol::icmp ||
                                 ends.protocol == ip_protocol::icmpv6;
        const bool from_client =
            packet.source_port == ends.source_port && packet.source == ends.source;
        return from_client || !has_replies ? Direction::to_server : Direction::to_client;
    }
    // As the sender in `direction` would address a packet.
    Endpoints endpoints(Direction direction) const {
        return direction == Direction::to_server ? ends : ends.reversed();
    }

    std::uint64_t age() const {
        return static_cast<std::uint64_t>(epoch_seconds(last_seen) - epoch_seconds(start));
    }

    bool is_inspected() const { return action == FlowAction::inspect; }
    bool is_dropped() const { return action >= FlowAction::drop; }
    void decide(FlowAction wanted) { action = is_inspected() ? wanted : action; }

    void count(const Packet& packet, Direction direction);
    // For a packet with the headers of the one before it.
    void count_another(const Layer& layer, Direction direction) {
        ++traffic[direction].packets;
        traffic[direction].bytes += layer.bytes.size();
        last_seen = std::max(last_seen, layer.time);
    }
    // For a capture that began with a packet from the server.
    void swap_roles();

    FlowKey key;
    Endpoints ends;  // from the client to the server
    PerDirection<Traffic> traffic;
    Time start, last_seen;
    std::uint64_t id;            // EVE's `flow_id`
    std::uint64_t parent = 0;    // the id of the flow that announced it
    std::uint64_t first_serial;  // the place of its first packet in the one total order
    Owned<PerDirection<MacAddresses>> senders_macs;  // only if they are logged
    std::uint32_t esp_spi;
    Vlans vlans;
    PerDirection<Icmp> icmp;
    FlowState state = FlowState::fresh;
    bool has_session = false;  // of TCP
    bool alerted = false;
    bool may_have_alerted = false;  // `DeferredThresholds` knows
    FlowAction action = FlowAction::inspect;
    PerDirection<bool> drop_logged;
    PerDirection<bool> is_elephant;
    PerException<std::optional<Policy>> exceptions;  // those that it has met
};

}  // namespace hornbill
