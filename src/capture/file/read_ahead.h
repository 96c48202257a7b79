#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "capture/file/directory.h"
#include "capture/file/input_ahead.h"

namespace hornbill {

// A compressed stream is read by one thread, but the files after it need not wait.
class ReadAhead {
public:
    struct Opened {
        std::string path;
        std::optional<FileVersion> version;  // when it was opened
        std::shared_ptr<InputAhead> input;
    };

    void set_threads(std::size_t count) {
        most_files_ = std::min<std::size_t>(count, 8);
        most_bytes_ = most_files_ * (std::size_t{64} << 20U);
    }

    // These two are for the thread whose turn it is to read.
    // Opens the next few, as long as they are compressed. What fails is said in its turn.
    void prepare(const std::deque<std::string>& waiting);
    // The next file, if it has been opened.
    std::optional<Opened> take(const std::string& path);

    // From any thread. Returns false if there is nothing to do.
    bool work();

private:
    std::size_t most_files_ = 0, most_bytes_ = 0;
    std::atomic<std::size_t> held_{0}, count_{0};
    std::mutex mutex_;
    std::deque<Opened> opened_;
};

}  // namespace hornbill
