#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hornbill {

// IANA's keyword for an IP protocol number.
std::optional<std::string_view> ip_protocol_name(std::uint8_t number);

}  // namespace hornbill
