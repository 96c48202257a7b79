// The lowest limits of this process's control groups and their ancestors, in version 1 or 2.
// `root` is put before every path.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hornbill {

// In CPUs.
std::optional<double> read_cpu_quota(const std::string& root = "");
// In bytes: the machine's memory, unless a group allows less.
std::uint64_t usable_memory(const std::string& root = "");

}  // namespace hornbill
