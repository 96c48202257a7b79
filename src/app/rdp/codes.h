// The names that logs give to the numbers and flags of RDP.
#pragma once

#include <array>

#include "protocol/comparison.h"

namespace hornbill::rdp {

// MS-RDPBCGR, section 2.2.1.1.1.
inline constexpr auto request_flag_names = std::to_array<NamedValue>({
    {"restricted_admin_mode_required", 1},
    {"redirected_authentication_mode_required", 2},
    {"correlation_info_present", 8},
});

// Section 2.2.1.2.1.
inline constexpr auto response_flag_names = std::to_array<NamedValue>({
    {"extended_client_data", 1},
    {"dynvc_gfx", 2},
    {"restricted_admin", 8},
    {"redirected_authentication", 0x10},
});
inline constexpr auto security_names = std::to_array<NamedValue>({
    {"rdp", 0},
    {"ssl", 1},
    {"hybrid", 2},
    {"rds_tls", 4},
    {"hybrid_ex", 8},
});

// Section 2.2.1.2.2.
inline constexpr auto failure_names = std::to_array<NamedValue>({
    {"ssl required by server", 1},
    {"ssl not allowed by server", 2},
    {"ssl cert not on server", 3},
    {"inconsistent flags", 4},
    {"hybrid required by server", 5},
    {"ssl with user auth required by server", 6},
});

// The rest are of section 2.2.1.3.2.
inline constexpr auto version_names = std::to_array<NamedValue>({
    {"v4", 0x80001},
    {"v5", 0x80004},
    {"v10.0", 0x80005},
    {"v10.1", 0x80006},
    {"v10.2", 0x80007},
    {"v10.3", 0x80008},
    {"v10.4", 0x80009},
    {"v10.5", 0x8000a},
    {"v10.6", 0x8000b},
    {"v10.7", 0x8000c},
});

inline constexpr auto keyboard_names = std::to_array<NamedValue>({
    {"xt", 1},
    {"ico", 2},
    {"at", 3},
    {"enhanced", 4},
    {"1050", 5},
    {"9140", 6},
    {"jp", 7},
});

// The first is misspelt in EVE.
inline constexpr auto capability_names = std::to_array<NamedValue>({
    {"support_errinfo_pdf", 1},
    {"want_32bpp_session", 2},
    {"support_statusinfo_pdu", 4},
    {"strong_asymmetric_keys", 8},
    {"valid_connection_type", 0x20},
    {"support_monitor_layout_pdu", 0x40},
    {"support_netchar_autodetect", 0x80},
    {"support_dynvc_gfx_protocol", 0x100},
    {"support_dynamic_time_zone", 0x200},
    {"support_heartbeat_pdu", 0x400},
});

inline constexpr auto connection_names = std::to_array<NamedValue>({
    {"modem", 1},
    {"low_broadband", 2},
    {"satellite", 3},
    {"high_broadband", 4},
    {"wan", 5},
    {"lan", 6},
    {"autodetect", 7},
});

}  // namespace hornbill::rdp
