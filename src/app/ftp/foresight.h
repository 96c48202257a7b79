#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"

namespace hornbill::ftp {

// As `Protocol::foresee`.
std::optional<std::uint16_t> foresee(Bytes segment, bool on_own_port);

}  // namespace hornbill::ftp
