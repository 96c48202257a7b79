// The names that rules and logs give to the numbers of SNMP.
#pragma once

#include <array>

#include "protocol/comparison.h"

namespace hornbill::snmp {

inline constexpr auto pdu_names = std::to_array<NamedValue>({
    {"get_request", 0},
    {"get_next_request", 1},
    {"response", 2},
    {"set_request", 3},
    {"trap_v1", 4},
    {"get_bulk_request", 5},
    {"inform_request", 6},
    {"trap_v2", 7},
    {"report", 8},
});

// RFC 1157, section 4.1.1.
inline constexpr auto error_names = std::to_array<NamedValue>({
    {"TooBig", 1},
    {"NoSuchName", 2},
    {"BadValue", 3},
    {"ReadOnly", 4},
    {"GenErr", 5},
});

// Section 4.1.6.
inline constexpr auto trap_names = std::to_array<NamedValue>({
    {"coldStart", 0},
    {"warmStart", 1},
    {"linkDown", 2},
    {"linkUp", 3},
    {"authenticationFailure", 4},
    {"egpNeighborLoss", 5},
    {"enterpriseSpecific", 6},
});

}  // namespace hornbill::snmp
