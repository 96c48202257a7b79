#pragma once

#include <optional>

#include "app/common/message.h"
#include "app/krb5/codes.h"
#include "app/krb5/ticket.h"

namespace hornbill::krb5 {

inline constexpr auto event_names =
    std::to_array<std::string_view>({"malformed_data", "weak_encryption"});
using Event = Named<event_names>;

// What can be read of a message without a key.
struct Fields {
    MessageType type{};
    std::optional<PrincipalName> client, service;
    std::optional<Bytes> realm;
    // Of a reply's part for the client, and of the ticket in it.
    std::optional<std::int64_t> encryption, ticket_encryption;
    std::optional<std::int64_t> error;
};

// Reads a request, reply or error. None for a faulty message, or one of another type.
std::optional<Fields> read_fields(Bytes wire);

// Whether the bytes start as every message of version 5 does.
bool starts_like_message(Bytes bytes);

struct Message final : LoneMessage {
    Message(Memory& memory, Direction direction, ByteBuffer&& bytes, const Fields& read)
        : LoneMessage{memory, direction}, wire{std::move(bytes)}, fields{read} {}

    MessageType type() const { return fields.type; }
    std::optional<std::int64_t> error() const { return fields.error; }

    ByteBuffer wire;  // which the fields are views of
    Fields fields;
    std::optional<MessageType> request;  // the message before this one, if that was a request
};

}  // namespace hornbill::krb5
