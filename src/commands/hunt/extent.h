// Where a file lies in time, whatever wild dates it has.
#pragma once

#include <optional>
#include <span>

#include "commands/hunt/survey.h"

namespace hornbill::hunt {

struct Extent {
    // None if no packet is from `from` until before `to`.
    static std::optional<Extent> of(std::span<const Survey::Run> runs, Time from, Time to);

    // Whether this one, which starts no earlier, has to be merged with files that span so much.
    bool overlaps(Time others_begin, Time others_end) const;

    std::size_t first_run = 0, end_run = 0;  // from the first in that time to the last
    std::uint64_t skipped = 0, packets = 0;  // before those, and in them
    Time first;                              // of the first packet, by which files are ordered
    Time earliest, latest;
    Time begin, end;  // without the few packets that lie far from the others
    Time latest_sane;
};

}  // namespace hornbill::hunt
