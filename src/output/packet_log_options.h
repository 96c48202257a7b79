#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"

namespace hornbill {

// Of `pcap-log`: the workers pick the packets, and the writer fills the files.
struct PacketLogOptions {
    enum class Condition : std::uint8_t { all, alerts, tag };

    // A file is known by its stamp: the time of its first packet, and a number if that is taken.
    std::string stamp_of(Time time) const;
    // There is one writer, which counts as the first thread.
    std::string path_of(Bytes stamp, std::size_t thread = 1) const;
    std::vector<std::string> stamps_on_disk(std::size_t thread = 1) const;

    std::string directory, name;  // a name has %t for the stamp, and may have %n or %i
    std::string filter;
    std::uint64_t size_limit;
    std::size_t most_files;  // 0 for no limit
    Condition condition;
    bool lz4;
    bool names_have_thread, names_have_microseconds;
    bool stops_at_depth, stops_at_pass;
};

// The stamp itself, or else the first that is free of STAMP-1, STAMP-2...
std::string free_stamp(Bytes stamp, const std::function<bool(const std::string&)>& is_taken);

inline std::uint64_t microseconds_of(Time time) {
    return static_cast<std::uint64_t>((time - std::chrono::floor<Seconds>(time)).count());
}

}  // namespace hornbill
