#pragma once

#include <vector>

#include "rules/rule.h"

namespace hornbill {

// A stream keeps inspected bytes only for the few rules that match raw content from the start of a
// message. This tells which of the bytes none of them can need.
class LookBack {
public:
    // The raw content of such a rule. It must stay where it is.
    void add(const Steps& steps);

    // How many bytes at the front could be no part of a match, whatever follows them.
    std::size_t needless(Bytes kept) const;

private:
    std::vector<const Content*> openers_;  // every match begins with one of these
    bool needs_all_ = false;
};

}  // namespace hornbill
