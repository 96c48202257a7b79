// IKEv1 (RFC 2408 and 2409).
#pragma once

#include "app/ike/message.h"
#include "codec/json.h"

namespace hornbill::ike::version1 {

// Fills in the message, and brings the flow's negotiation up to date.
void read(Message& message, Negotiation& negotiation);

// The value in the message's first transform of the attribute that EVE gives this name.
std::optional<std::uint32_t> chosen_attribute(const Message& message, std::string_view name);

// Adds this version's members to the `ike` object.
void write(JsonWriter& json, const Message& message, bool extended);

}  // namespace hornbill::ike::version1
