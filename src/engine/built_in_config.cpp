#include "engine/built_in_config.h"

namespace hornbill {

Config built_in_config() {
    constexpr std::string_view yaml =
#include "default_config.inc"
        ;
    return Config{yaml, "built-in configuration"};
}

}  // namespace hornbill
