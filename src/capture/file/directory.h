// The captures in a directory, in the order of their first packets.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/time.h"

namespace hornbill {

// What tells one version of a file from another.
struct FileVersion {
    // Of a regular file, or a link to one.
    static std::optional<FileVersion> of(const std::string& path);

    std::uint64_t inode, size;
    Time modified;

    bool operator==(const FileVersion&) const = default;
};

// What it leaves out is said once. Every method throws an Error if the top one cannot be listed.
class CaptureDirectory {
public:
    CaptureDirectory(std::string path, bool recursive, Messages& messages)
        : path_{std::move(path)}, recursive_{recursive}, messages_{messages} {}

    // All its files, in no order. It opens none.
    std::vector<std::string> list();
    // The files that it has not given before, and that have been left alone for the delay.
    std::vector<std::string> take_new_files(Seconds delay);
    // The file has been deleted, so that any other of its name is new.
    void forget(const std::string& path) { known_.erase(path); }

private:
    using Clock = std::chrono::steady_clock;

    struct Entry {
        FileVersion version;
        Clock::time_point ripe_at;
        std::optional<Time> first_packet;
        bool is_taken = false;
    };

    void refresh(Seconds delay);

    std::string path_;
    bool recursive_;
    Messages& messages_;
    std::map<std::string, Entry> known_;
    std::set<std::string> skipped_;
};

}  // namespace hornbill
