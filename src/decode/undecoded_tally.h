#pragma once

#include <map>
#include <string>

#include "base/stats.h"
#include "decode/undecoded.h"

namespace hornbill {

// As in "ethertype_0x8137".
std::string name_of(Undecoded what);

// The counter `unseen.undecoded`, and `unseen.undecoded_by_kind.NAME` for the first kinds to come.
class UndecodedTally {
public:
    void count(Undecoded what);
    void report(Stats& stats) const;

private:
    std::uint64_t total_ = 0;
    std::map<Undecoded, std::uint64_t> by_kind_;
};

}  // namespace hornbill
