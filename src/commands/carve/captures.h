#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/file/file_source.h"
#include "commands/carve/pcapng_writer.h"
#include "commands/carve/picker.h"

namespace hornbill::carve {

// The input, which is read twice: to find the packets, and to copy them.
class Captures {
public:
    // What comes from a pipe is first read to its end, into a temporary file that has no name.
    Captures(FileSourceOptions options, Messages& messages);

    std::unique_ptr<Source> open(Messages& messages);
    // Throws an Error if the captures are no longer those that the picks are of.
    void copy(const Picks& picks, PcapngWriter& writer);

private:
    FileSourceOptions options_;
    std::vector<OpenFile> spools_;
};

// Whether the file is one of the captures, under whatever name.
bool is_among(const std::string& path, const FileSourceOptions& captures);

}  // namespace hornbill::carve
