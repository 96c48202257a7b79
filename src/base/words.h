// Numbers for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hornbill {

// "1,234,567"
std::string with_commas(std::uint64_t number);
// "1 alert", "12,000 alerts"
std::string counted(std::uint64_t count, std::string_view noun);
// "1.2 MB"
std::string spell_bytes(double bytes);

}  // namespace hornbill
