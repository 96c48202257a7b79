#pragma once

#include "app/dcerpc/pdu.h"

namespace hornbill::dcerpc {

// An interface that the client has asked to use, under the number `context`.
struct Binding {
    Uuid interface{};
    std::uint16_t version = 0, minor_version = 0;
    std::uint16_t context = 0;
    std::uint32_t call_id = 0;  // of the bind
    std::uint8_t position = 0;  // in the bind, and so in its answer
    bool in_first_fragment = true;
    std::optional<std::uint16_t> result{};  // once the server has answered; 0 accepts it
};

// The presentation contexts of one connection.
class Bindings {
public:
    explicit Bindings(Memory& memory) : bindings_{&memory} {}

    // Each takes a PDU of the plain or the alter_context kind, and says whether it is well formed.
    // A context replaces an earlier one with its number.
    bool read_bind(const Pdu& pdu);
    bool read_bind_ack(const Pdu& pdu);

    void clear() { bindings_.clear(); }
    bool has_forgotten() const { return has_forgotten_; }
    auto begin() const { return bindings_.begin(); }
    auto end() const { return bindings_.end(); }

private:
    void add(const Binding& binding);

    PoolVector<Binding> bindings_;
    bool has_forgotten_ = false;  // the oldest, to make room
};

}  // namespace hornbill::dcerpc
