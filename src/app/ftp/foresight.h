#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace hornbill::ftp {

// As `Protocol::foresee`.
std::int32_t foresee(Bytes segment, bool on_own_port);

}  // namespace hornbill::ftp
