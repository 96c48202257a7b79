#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "capture/source.h"
#include "config/row.h"

namespace hornbill {

struct ReadProgress {
    std::uint64_t packets = 0;
    std::uint64_t bytes = 0;                 // of the files as they are, compressed or not
    std::optional<std::uint64_t> all_bytes;  // unknown for a pipe
};

struct FileSourceOptions {
    std::string path;  // a capture, a directory of them, a FIFO, or "-" for standard input
    bool recursive = false;
    std::string filter{};           // BPF
    bool delete_when_done = false;  // each file that has been read whole, and logged

    // For a directory: it is listed again and again, and a file is read once it has been left alone
    // for the delay.
    bool continuous = false;
    Seconds delay{30}, poll_interval{5};

    std::vector<std::string> further_paths{};                // read after `path`, in this order
    std::function<void(const ReadProgress&)> on_progress{};  // after each block
    std::function<void(Time modified)> on_file_read{};
    // Otherwise blocks have them where they come, and the caller sees to their order.
    bool seeks_secrets = true;
};

// `bpf-filter` and the section `pcap-file`.
extern const SettingRows file_source_rows;
FileSourceOptions file_source_settings(const Setting& config);

// Throws an Error that names the file if it is missing, unreadable or no capture, or if the
// filter is faulty. Damage further on is a warning, after every whole packet before it.
std::unique_ptr<Source> open_file_source(const FileSourceOptions& options, Messages& messages);

}  // namespace hornbill
