#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace hornbill::report {

// A file of lines, perhaps compressed, that can be read more than once.
class LogFile {
public:
    explicit LogFile(std::string path) : path_{std::move(path)} {}

    // Visits each line that is neither blank nor too long. A later call ends where the first did,
    // so a log that is still being written gives the same lines again.
    void read(const std::function<void(Bytes line)>& visit);

    const std::string& path() const { return path_; }
    // These describe the first reading.
    std::uint64_t size() const { return size_.value_or(0); }
    std::uint64_t long_lines() const { return long_lines_; }
    const std::string& damage() const { return damage_; }
    // Whether a later reading ended sooner, as it does when the log is rotated meanwhile.
    bool has_shrunk() const { return has_shrunk_; }

private:
    std::string path_;
    std::optional<std::uint64_t> size_;
    std::uint64_t long_lines_ = 0;
    std::string damage_;
    bool has_shrunk_ = false;
};

// The file itself, or a directory's EVE logs: those of each thread and rotated ones too.
std::vector<LogFile> find_logs(const std::string& path);

}  // namespace hornbill::report
