// The dates of certificates, as seconds since 1970 in UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "codec/ber.h"

namespace hornbill::tls {

// A UTCTime or a GeneralizedTime (RFC 5280, section 4.1.2.5).
std::optional<std::int64_t> read_date(const ber::Element& element);

// In a rule: `2015`, `2015-03`, and so on to `2015-03-01T12:30:00`, or a count of seconds.
// Throws an Error for anything else.
std::int64_t parse_date(std::string_view text);

// 2015-03-01T12:30:00
void append_date(ByteBuffer& out, std::int64_t date);

}  // namespace hornbill::tls
