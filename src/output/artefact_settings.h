// The outputs that write files of their own.
#pragma once

#include <optional>
#include <string>

#include "config/setting.h"
#include "protocol/file.h"

namespace hornbill {

// Adds what `force-hash` and `force-magic` ask for.
void add_forced_needs(FileNeeds& needs, const Setting& options);

struct FileStoreOptions {
    FileStoreOptions(const Setting& section, const std::string& log_directory,
                     std::uint64_t usual_depth);

    std::string directory;
    std::string spool_prefix;    // files grow under such a name, and get their own when they end
    std::uint64_t stream_depth;  // for a file that a rule stores, whatever its body limit; 0 is all
    bool stores_all;
    bool writes_records;
};

struct PacketLogOptions {
    enum class Condition : std::uint8_t { all, alerts, tag };

    PacketLogOptions(const Setting& section, const std::string& log_directory);

    // A file's path is these two with the time of its first packet between them.
    std::string prefix, suffix;
    std::string filter;
    std::uint64_t size_limit;
    std::size_t most_files;  // 0 for no limit
    Condition condition;
    bool lz4;
    bool names_have_microseconds;
    bool stops_at_depth, stops_at_pass;
};

struct StreamLogOptions {
    std::optional<std::size_t> log;        // for a dump of all streams
    std::optional<std::string> directory;  // for a file for each
};

}  // namespace hornbill
