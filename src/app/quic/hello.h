// The first handshake message of each end: TLS's hello, or gQUIC's list of tags.
#pragma once

#include "app/quic/packet.h"

namespace hornbill::quic {

// Returns false unless it is a sound ClientHello or ServerHello.
bool read_tls_hello(std::uint8_t type, Bytes body, Packet& packet);

// Does nothing unless the data of this stream frame is a whole CHLO message.
void read_gquic_hello(Bytes data, Packet& packet);

// The type and data of each. As in Suricata, one value stands for all of GREASE.
template <typename Visit>
void for_each_extension(Bytes extensions, Visit visit) {
    constexpr std::uint16_t any_grease = 0xfafa;
    for (Cursor in{extensions}; !in.empty();) {
        const std::uint16_t type = in.be16();
        const Bytes data = in.take(in.be16());
        if (!in.overrun()) visit(tls::Extension{tls::is_grease(type) ? any_grease : type}, data);
    }
}

// Each 16-bit number of a list.
template <typename Visit>
void for_each_code(Bytes list, Visit visit) {
    for (Cursor in{list}; in.remaining() >= 2;) visit(in.be16());
}

// The data of `supported_versions` is a list from a client, and one version from a server.
constexpr Bytes listed_versions(Bytes data) { return after(data, data.size() % 2); }

}  // namespace hornbill::quic
