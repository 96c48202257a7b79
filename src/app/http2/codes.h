// The names of frame types, errors and settings. Rules spell them as the RFC does, and logs run
// their words together.
#pragma once

#include <array>

#include "protocol/comparison.h"

namespace hornbill::http2 {

inline constexpr auto frame_type_names = std::to_array<NamedValue>({
    {"DATA", 0},
    {"HEADERS", 1},
    {"PRIORITY", 2},
    {"RSTSTREAM", 3},
    {"SETTINGS", 4},
    {"PUSHPROMISE", 5},
    {"PING", 6},
    {"GOAWAY", 7},
    {"WINDOWUPDATE", 8},
    {"CONTINUATION", 9},
});

inline constexpr auto error_names = std::to_array<NamedValue>({
    {"NO_ERROR", 0},
    {"PROTOCOL_ERROR", 1},
    {"INTERNAL_ERROR", 2},
    {"FLOW_CONTROL_ERROR", 3},
    {"SETTINGS_TIMEOUT", 4},
    {"STREAM_CLOSED", 5},
    {"FRAME_SIZE_ERROR", 6},
    {"REFUSED_STREAM", 7},
    {"CANCEL", 8},
    {"COMPRESSION_ERROR", 9},
    {"CONNECT_ERROR", 10},
    {"ENHANCE_YOUR_CALM", 11},
    {"INADEQUATE_SECURITY", 12},
    {"HTTP_1_1_REQUIRED", 13},
});

inline constexpr std::uint16_t header_table_size = 1;

inline constexpr auto setting_names = std::to_array<NamedValue>({
    {"SETTINGS_HEADER_TABLE_SIZE", header_table_size},
    {"SETTINGS_ENABLE_PUSH", 2},
    {"SETTINGS_MAX_CONCURRENT_STREAMS", 3},
    {"SETTINGS_INITIAL_WINDOW_SIZE", 4},
    {"SETTINGS_MAX_FRAME_SIZE", 5},
    {"SETTINGS_MAX_HEADER_LIST_SIZE", 6},
    {"SETTINGS_ENABLE_CONNECT_PROTOCOL", 8},  // RFC 8441
    {"SETTINGS_NO_RFC7540_PRIORITIES", 9},    // RFC 9218
});

}  // namespace hornbill::http2
