#pragma once

#include <string>

#include "base/bytes.h"

namespace hornbill {

// Enough for a tar header.
inline constexpr std::size_t foreign_header_size = 512;

// For a file that is no pcap or pcapng: what it is, and how to make captures of it, as the end of a
// sentence that starts with its name.
std::string describe_foreign_format(Bytes start);

}  // namespace hornbill
