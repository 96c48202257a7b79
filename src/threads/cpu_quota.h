#pragma once

#include <optional>
#include <string>

namespace hornbill {

// The lowest CPU quota, in CPUs, of this process's control groups and their ancestors, in version 1
// or 2. `root` is put before every path.
std::optional<double> read_cpu_quota(const std::string& root = "");

}  // namespace hornbill
