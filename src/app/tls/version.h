#pragma once

#include <cstdint>

#include "base/byte_buffer.h"

namespace hornbill::tls {

// As on the wire, so any other number is a version too.
enum class Version : std::uint16_t {
    unknown = 0,
    ssl_2 = 0x0200,  // its hellos say 0x0002, but this sorts and is what rules write
    ssl_3 = 0x0300,
    tls_1_0 = 0x0301,
    tls_1_1 = 0x0302,
    tls_1_2 = 0x0303,
    tls_1_3 = 0x0304,
    early_draft = 0x7f01,  // stands for all drafts of TLS 1.3 before the 16th
    draft_16 = 0x7f10,
    draft_28 = 0x7f1c,
};

constexpr bool is_draft(Version version) { return static_cast<unsigned>(version) >> 8U == 0x7f; }

// Whether records of SSL 3.0 or TLS can have this version.
bool is_valid(Version version);

// Its name in logs, or else its number.
void append_version(ByteBuffer& out, Version version);

}  // namespace hornbill::tls
