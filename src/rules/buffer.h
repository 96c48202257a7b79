// The sticky buffers of all protocols, as rules see them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocol/packet_context.h"
#include "rules/toolbox.h"

namespace hornbill {

// A buffer or a test in one protocol.
struct Place {
    ProtocolId protocol;
    Readiness ready;
    const StickyBuffer* buffer = nullptr;
    TransactionTest test{};
    bool carried = false;  // it is of the message that the protocol's transactions carry

    // What the buffer or the test reads. Null if there is nothing yet.
    const Transaction* within(const Transaction& transaction, Direction direction) const {
        return carried ? transaction.carried(direction) : &transaction;
    }
};

inline const Place* find_place(const std::vector<Place>& places, ProtocolId protocol) {
    for (const Place& place : places)
        if (place.protocol == protocol) return &place;
    return nullptr;
}

// Bytes of a packet, such as a header.
struct PacketBuffer {
    std::string_view name;
    std::string_view help;
    std::optional<Bytes> (*read)(const Packet&, ByteBuffer& scratch);
    std::optional<std::uint8_t> ip_protocol{};  // if only one has it
    // Whether a rule that reads it is about single packets, so that pseudo packets do not count.
    bool needs_real_packet = true;
};

struct Buffer {
    const StickyBuffer& row() const { return *places.front().buffer; }

    std::string_view name;
    std::vector<Place> places;             // for a transaction's buffer
    const PacketBuffer* packet = nullptr;  // for a packet's
    std::optional<std::uint8_t> frame{};   // its type, for a frame of the one protocol in `places`
};

// Writes the transformed bytes to `out`, which is empty, or returns false to leave them unchanged.
using Transform = std::function<bool(Bytes in, ByteBuffer& out, Toolbox&)>;

// A buffer with its transforms. Rules that ask for the same one share it, so it is built once.
struct View {
    std::size_t id;
    const Buffer* buffer;
    std::vector<Transform> transforms;
};

}  // namespace hornbill
