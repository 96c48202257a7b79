#pragma once

#include <cstdint>
#include <string>

namespace hornbill {

// Of `pcap-log`: the workers pick the packets, and the writer fills the files.
struct PacketLogOptions {
    enum class Condition : std::uint8_t { all, alerts, tag };

    std::string directory, name;
    // A file's path is these two with the time of its first packet between them.
    std::string prefix, suffix;
    std::string filter;
    std::uint64_t size_limit;
    std::size_t most_files;  // 0 for no limit
    Condition condition;
    bool lz4;
    bool names_have_thread, names_have_microseconds;
    bool stops_at_depth, stops_at_pass;
};

}  // namespace hornbill
