#pragma once

#include <memory>
#include <string>

#include "protocol/file.h"

struct magic_set;

namespace hornbill {

// One thread's way to libmagic. It is slow, so a file is looked at once, and only on request.
class FileTyper {
public:
    // An empty path means the system's database. Throws an Error if it cannot be loaded.
    explicit FileTyper(const std::string& database);

    // No value until enough of the file has been seen.
    std::optional<Bytes> type_of(File& file);

private:
    std::unique_ptr<magic_set, void (*)(magic_set*)> cookie_;
};

}  // namespace hornbill
