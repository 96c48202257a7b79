#pragma once

#include <cstdint>

#include "base/stats.h"
#include "base/time.h"
#include "protocol/file.h"

namespace hornbill {

struct RangeLimits {
    std::size_t memcap = 0;  // for the bytes of all the files that are being joined
    Seconds timeout{};       // from the end of one range of a file to the start of the next

    bool operator==(const RangeLimits&) const = default;
};

// A stretch of a file that is fetched piece by piece, over any number of connections.
struct FileRange {
    // These belong to the parser's factory, which outlives it.
    struct Terms {
        RangeLimits limits;
        File::Settings file;
        const CounterRow* loss;  // is hit if a file could not be joined for lack of room
    };

    const Terms* terms;
    std::uint64_t transaction;  // which gets the file, if this range completes it
    ByteBuffer host, name;      // together they tell files apart
    std::uint64_t offset, file_size;
    ByteBuffer content;
    Time began{};
    bool is_past_limit = false;  // so rules are not to see the content of its file
};

}  // namespace hornbill
