// IKEv2 (RFC 7296).
#pragma once

#include "app/ike/message.h"
#include "codec/json.h"

namespace hornbill::ike::version2 {

// Fills in the message, and brings the flow's algorithms up to date.
void read(Message& message, Algorithms& in_force);

// The algorithm that the message chooses, of the kind that EVE gives this name.
std::optional<std::uint32_t> chosen_attribute(const Message& message, std::string_view name);

// Adds this version's members to the `ike` object.
void write(JsonWriter& json, const Message& message);

}  // namespace hornbill::ike::version2
