#pragma once

#include "protocol/protocol.h"

namespace hornbill::nfs {

inline constexpr std::uint32_t nfs_program = 100003;
// Linux sends up to 1 MB of content in a message.
inline constexpr std::size_t longest_message = 16 << 20;

Recognition recognise(const Sample& sample);

// After a gap: the offset of the first record that looks sound, or `bytes.size()`.
std::size_t find_record(Bytes bytes, Direction direction);

}  // namespace hornbill::nfs
