// Internet checksums (RFC 1071). Decoding does not verify them; those who care ask here.
#pragma once

#include <cstdint>
#include <span>

#include "decode/packet.h"

namespace hornbill {

enum class Checksum : std::uint8_t {
    right,  // or it will be, as the layer's `checksums` say
    wrong,
    // Wrong in the way of a packet captured before the network card filled it in: zero, or the
    // sum of the pseudo header alone.
    offloaded,
};

// The ones' complement sum of big-endian 16-bit words, added to that of an even number of bytes.
std::uint16_t internet_sum(Bytes bytes, std::uint64_t sum_so_far = 0);
// The sum of the pseudo header of TCP, UDP and ICMPv6.
std::uint16_t pseudo_header_sum(const Endpoints& ends, std::size_t length);

// These need a packet that has the header: IPv4, or one of TCP, UDP, ICMP and ICMPv6.
Checksum ipv4_checksum(const Packet& packet);
Checksum transport_checksum(const Packet& packet);
// `copy` is of the bytes of the packet's layer, with another payload of the same size.
void renew_transport_checksum(const Packet& packet, std::span<char> copy);

}  // namespace hornbill
