#include "decode/splitter.h"

#include <algorithm>

#include "decode/headers.h"

namespace hornbill {
namespace {

// Inline, since a copy of what has just been written in smaller pieces would stall the processor.
[[gnu::always_inline]] inline Steering steering_of(const Endpoints& ends, Bytes segment) {
    const auto to_word = [](const Address& address) {
        return (address.high * 0x9e3779b97f4a7c15) ^ address.low;
    };
    const std::uint64_t source = to_word(ends.source);
    const std::uint64_t destination = to_word(ends.destination);
    const std::uint64_t pair = mix(std::min(source, destination), std::max(source, destination));
    const std::uint64_t flow = mix(pair, std::uint64_t{ends.source_port} + ends.destination_port);
    return {static_cast<std::uint32_t>(pair), static_cast<std::uint32_t>(flow), segment,
            ends.source_port, ends.destination_port};
}

[[gnu::always_inline]] inline Steering steering_of(const Packet& packet) {
    if (packet.is_icmp())
        if (const auto quoted = quoted_endpoints(packet)) return steering_of(*quoted, {});
    return steering_of(packet.ends, packet.is_tcp() ? packet.payload : Bytes{});
}

// Moves past the link headers of Ethernet and cooked captures, and returns the type of what
// follows.
std::uint16_t skip_link_headers(LinkType link, Cursor& in) {
    std::uint16_t type = 0;
    if (link == LinkType::ethernet || link == LinkType::linux_cooked) {
        in.skip(link == LinkType::ethernet ? 12 : 14);
        type = in.be16();
    } else if (link == LinkType::linux_cooked_v2) {
        type = in.be16();
        in.skip(18);
    }
    // More tags than a packet keeps may be too many layers, which only `split` counts.
    for (std::size_t tags = 0; tags < Vlans{}.ids.size() && ether_type::is_vlan(type); ++tags)
        type = static_cast<std::uint16_t>(in.be32());
    return type;
}

// The endpoints, if the protocol turns out to be TCP or UDP, and the payload of TCP. This checks no
// more than it must: a malformed packet has no flow, so any worker will do for it.
Endpoints peek_at_endpoints(Bytes frame, LinkType link, Bytes& segment) {
    Cursor in{frame};
    const std::uint16_t type = skip_link_headers(link, in);
    Endpoints ends;
    std::size_t length = 0;  // after the IP header; 0 with segmentation offload
    if (type == ether_type::ipv4 && in.remaining() >= ipv4_header_size + 4) {
        const bool has_options = in.u8() != 0x45;
        in.skip(1);
        length = std::max<std::size_t>(in.be16(), ipv4_header_size) - ipv4_header_size;
        in.skip(2);
        const bool is_fragment = (in.be16() & 0x3fffU) != 0;
        if (has_options || is_fragment) return ends;
        in.skip(1);
        ends.protocol = in.u8();
        in.skip(2);
        ends.source = Address::read_v4(in);
        ends.destination = Address::read_v4(in);
    } else if (type == ether_type::ipv6 && in.remaining() >= ipv6_header_size + 4) {
        in.skip(4);
        length = in.be16();
        ends.protocol = in.u8();
        in.skip(1);
        ends.source = Address::read_v6(in);
        ends.destination = Address::read_v6(in);
    }
    ends.source_port = in.be16();
    ends.destination_port = in.be16();
    if (ends.protocol == ip_protocol::tcp) {
        in.skip(8);
        const std::size_t header_size = std::size_t{4} * std::max(in.u8() / 16U, 5U);
        in.skip(header_size - 13);
        segment =
            length == 0 ? in.rest() : first(in.rest(), length - std::min(length, header_size));
    }
    return ends;
}

template <typename T>
const T* copy_into(Memory& storage, const T& value) {
    return std::pmr::polymorphic_allocator<>{&storage}.new_object<T>(value);
}

}  // namespace

Splitter::Splitter(const DecoderSettings& settings, DefragSettings defrag, Cap* fragments)
    : settings_{settings}, defragmenter_{std::move(defrag), fragments} {
    layers_.reserve(std::size_t{settings.max_layers} + 1);
}

std::optional<Steering> Splitter::steer_if_ordinary(Bytes frame, LinkType link) const {
    Bytes segment;
    const Endpoints ends = peek_at_endpoints(frame, link, segment);
    const bool is_ordinary = ends.protocol == ip_protocol::tcp ||
                             (ends.protocol == ip_protocol::udp &&
                              !settings_.may_be_tunnel(ends.source_port, ends.destination_port));
    if (!is_ordinary) return std::nullopt;
    return steering_of(ends, segment);
}

bool Splitter::split_alone(const Layer& wire, Memory& storage, Layers& layers) const {
    layers.all.clear();
    layers.outer.reset();
    layers.all.emplace_back().layer = wire;
    bool follows_gre = false;
    const auto steer_last = [&](const Steering& steering) {
        layers.all.back().steering = steering;
        // GRE has no flow, so its packets need not all meet in one worker.
        if (follows_gre) layers.all.end()[-2].steering = {steering.pair_hash, steering.flow_hash};
    };
    for (const Layer* outermost = wire.wire;;) {
        const Packet packet = decode(layers.all.back().layer, settings_);
        if (packet.ip.is_fragment || packet.undecoded.exists()) return false;
        steer_last(steering_of(packet));
        if (!packet.has_inner_layer()) return true;

        const Endpoints& ends = packet.ends;
        follows_gre = ends.protocol == ip_protocol::gre;
        if (outermost == nullptr && packet.is_tunnel() && packet.events.empty() && !follows_gre)
            layers.outer = {ends.source,
                            ends.destination,
                            {ends.source_port, ends.destination_port, ends.protocol, packet.ip.ttl},
                            packet.vlans,
                            packet.headers};
        if (outermost == nullptr) outermost = copy_into(storage, wire);
        Layer& inner = layers.all.emplace_back(SteeredLayer{inner_layer(packet)}).layer;
        inner.wire = outermost;

        // As in a traffic mirror, whose every packet comes this way.
        constexpr unsigned most_ordinary_headers = 5;  // Ethernet, three tags and IP
        if (inner.start != Header::ethernet ||
            inner.headers_before + most_ordinary_headers >= settings_.max_layers)
            continue;
        if (const auto steering = steer_if_ordinary(inner.bytes, LinkType::ethernet)) {
            steer_last(*steering);
            return true;
        }
    }
}

// Each layer counts at least one header more than the last, so `decoder.max-layers` ends this.
std::span<const SteeredLayer> Splitter::split(const Layer& wire,
                                              std::pmr::monotonic_buffer_resource& storage) {
    layers_.clear();
    for (std::optional<Layer> next = wire; next;) {
        SteeredLayer& current = layers_.emplace_back(SteeredLayer{.layer = *next});
        const Packet packet = decode(current.layer, settings_);
        current.steering = steering_of(packet);
        if (packet.undecoded.exists()) undecoded_.count(packet.undecoded);

        next.reset();
        if (packet.ip.is_fragment) {
            DecodeEvents events;
            next = defragmenter_.add(packet, events, storage);
            if (!events.empty()) current.layer.fragment_events = copy_into(storage, events);
        } else if (packet.has_inner_layer()) {
            next = inner_layer(packet);
        }
        if (next && next->wire == nullptr) next->wire = copy_into(storage, current.layer);
    }
    return layers_;
}

}  // namespace hornbill
