#pragma once

#include <string_view>

#include "protocol/keyword.h"

namespace hornbill::modbus {

// `[unit N,] function N[, subfunction N]`, `[unit N,] function [!]CATEGORY`, or
// `[unit N,] access read|write [TABLE][, address N[, value N]]`; or a unit alone.
TransactionTest compile_keyword(std::string_view argument);

}  // namespace hornbill::modbus
