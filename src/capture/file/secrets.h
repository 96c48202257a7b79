// The key logs that pcapng files have in their Decryption Secrets Blocks. Whatever is wrong with a
// file is passed over here, and said when its packets are read.
#pragma once

#include <span>
#include <string>

namespace hornbill {

// Whether a file can be read a second time, unlike a pipe.
bool can_read_again(const std::string& path);

// Whether any has a block near its start or its end, where tools put the first. It reads a few
// megabytes in all, or a few kilobytes of each if they are many.
bool show_secrets(std::span<const std::string> paths);

// All that it has, as one log. It reads a whole pcapng file, and only the start of any other.
std::string secrets_in(const std::string& path);

}  // namespace hornbill
