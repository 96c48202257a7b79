#pragma once

#include <cstdint>
#include <optional>

#include "config/setting.h"

namespace hornbill {

enum class RunMode : std::uint8_t { single, autofp };

struct Threading {
    RunMode mode = RunMode::autofp;
    std::size_t workers = 1;
    bool steer_by_pair = true;
};

// Those that this process may run on.
std::size_t usable_cpus();

// `workers`, from the command line, overrides `threading.detect-thread-ratio`.
Threading read_threading(const Setting& config, std::optional<std::size_t> workers);

}  // namespace hornbill
