#pragma once

#include <optional>

#include "app/common/message.h"
#include "base/address.h"
#include "codec/ber.h"

namespace hornbill::snmp {

// What only a trap of version 1 has (RFC 1157, section 4.1.6).
struct Trap {
    Bytes enterprise;  // an object identifier
    Address agent;
    std::uint32_t type = 0;
};

struct Pdu {
    std::uint32_t type = 0;
    std::uint32_t error = 0;
    std::optional<Trap> trap;
    Bytes bindings;  // for `read_variable_name`
};

struct Fields {
    unsigned version = 0;
    std::optional<Bytes> community;  // before version 3
    std::optional<Bytes> user;       // in version 3, with the user-based security model
    std::optional<Pdu> pdu;          // unless it is encrypted
};

// 1, 2 or 3, if the outermost sequence is that of a message.
std::optional<unsigned> sense_version(Bytes datagram);
// None for a faulty message.
std::optional<Fields> read_fields(Bytes datagram);
// The object identifier of the next variable binding.
Bytes read_variable_name(ber::Reader& bindings);

struct Message final : LoneMessage {
    Message(Memory& memory, Direction direction, ByteBuffer&& bytes, const Fields& read)
        : LoneMessage{memory, direction}, wire{std::move(bytes)}, fields{read} {}

    std::optional<Bytes> community() const { return fields.community; }
    std::optional<Bytes> user() const { return fields.user; }
    std::optional<std::uint32_t> pdu_type() const {
        return fields.pdu ? std::optional{fields.pdu->type} : std::nullopt;
    }
    std::optional<std::uint32_t> trap_type() const {
        return fields.pdu && fields.pdu->trap ? std::optional{fields.pdu->trap->type}
                                              : std::nullopt;
    }

    ByteBuffer wire;  // which the fields are views of
    Fields fields;
    // That of the flow's first message, which is the one that rules and logs give.
    unsigned flow_version = 0;
};

}  // namespace hornbill::snmp
