// The properties of MQTT 5 (section 2.2.2), and the types of data that they share with messages.
#pragma once

#include <cstdint>
#include <optional>

#include "base/cursor.h"

namespace hornbill::mqtt {

// Seven bits from each of up to four bytes, the lowest first. No value if there are more.
std::optional<std::uint32_t> read_variable_integer(Cursor& in);

inline Bytes read_string(Cursor& in) { return in.take(in.be16()); }

struct Property {
    // No value if it is malformed.
    static std::optional<Property> read(Cursor& in);

    Bytes name{};  // empty for an unknown one
    std::optional<std::uint32_t> number{};
    Bytes text{};  // if it is no number
    bool is_users = false;
};

// The list that a length announces, if each property in it is well formed.
std::optional<Bytes> read_property_list(Cursor& in);

}  // namespace hornbill::mqtt
