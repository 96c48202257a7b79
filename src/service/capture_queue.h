#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "capture/file/file_source.h"
#include "service/control_protocol.h"

namespace hornbill {

// The captures that have been submitted in batch mode. One thread works through them.
class CaptureQueue {
public:
    struct Job {
        FileSourceOptions capture;
        std::string log_directory;
    };

    // `pcap-file` and the commands about it. The queue must outlive them.
    void add_commands(ControlCommands& commands);
    // Ends the current job early, and drops the others.
    void close();

    // Counts the job before as done, and waits for another. There is none after `close`.
    std::optional<Job> next();
    // How the current job is ended early, until this is called again with nothing.
    void on_interruption(std::function<void()> interrupt);

private:
    void submit(const CommandArguments& arguments, bool continuous);
    void interrupt();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> waiting_;
    std::optional<std::string> current_;
    std::function<void()> interrupt_;
    std::atomic<Time> last_processed_{};  // when that file was modified
    bool is_interrupted_ = false;
    bool is_closed_ = false;
};

}  // namespace hornbill
