#pragma once

#include <cstdint>

#include "base/stats.h"
#include "rules/regex.h"

namespace hornbill {

// What a worker lends to the transforms and scripts of rules.
class Toolbox {
public:
    // On return, state that workers share is this one's until its next packet.
    virtual void wait_for_turn() = 0;
    virtual void count(Counter counter) = 0;
    // Also in the family `NAME_by_sid.*`.
    virtual void count_for_rule(Counter counter, std::uint32_t sid) = 0;

    RegexMatcher regex;

protected:
    ~Toolbox() = default;
};

}  // namespace hornbill
