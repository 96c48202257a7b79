#include "service/capture_queue.h"

#include <filesystem>

#include "base/error.h"

namespace hornbill {

void CaptureQueue::add_commands(ControlCommands& commands) {
    const auto add = [&](const char* name, const ControlCommand& command) {
        commands[name] = [this, command](const CommandArguments& arguments, JsonWriter& json) {
            const std::scoped_lock lock{mutex_};
            command(arguments, json);
        };
    };
    for (const bool continuous : {false, true})
        add(continuous ? "pcap-file-continuous" : "pcap-file",
            [this, continuous](const CommandArguments& arguments, JsonWriter& json) {
                submit(arguments, continuous);
                json.text("Successfully added file to list");
            });
    add("pcap-current", [this](const CommandArguments&, JsonWriter& json) {
        json.text(current_.value_or("None"));
    });
    add("pcap-file-number",
        [this](const CommandArguments&, JsonWriter& json) { json.number(waiting_.size()); });
    add("pcap-file-list", [this](const CommandArguments&, JsonWriter& json) {
        json.open();
        json.number("count", waiting_.size());
        json.open_array("files");
        for (const Job& job : waiting_) json.text(job.capture.path);
        json.close_array();
        json.close();
    });
    add("pcap-last-processed", [this](const CommandArguments&, JsonWriter& json) {
        const auto since_epoch = std::max(last_processed_.load(), Time{}).time_since_epoch();
        json.number(static_cast<std::uint64_t>(since_epoch / std::chrono::milliseconds{1}));
    });
    add("pcap-interrupt", [this](const CommandArguments&, JsonWriter& json) {
        interrupt();
        json.text("Interrupted");
    });
}

void CaptureQueue::submit(const CommandArguments& arguments, bool continuous) {
    Job job{{.path = arguments.text("filename")}, arguments.text("output-dir")};
    std::error_code ignored;
    if (!std::filesystem::exists(job.capture.path, ignored)) throw Error{"filename does not exist"};
    if (!std::filesystem::is_directory(job.log_directory, ignored))
        throw Error{"output-dir does not exist"};
    if (arguments.number("tenant").value_or(0) != 0) throw Error{"tenants are not supported"};
    job.capture.continuous = continuous || arguments.flag("continuous");
    job.capture.delete_when_done = arguments.flag("delete-when-done");
    if (const auto delay = arguments.number("delay")) job.capture.delay = Seconds{*delay};
    if (const auto interval = arguments.number("poll-interval"))
        job.capture.poll_interval = Seconds{*interval};
    job.capture.on_file_read = [this](Time modified) { last_processed_ = modified; };
    waiting_.push_back(std::move(job));
    changed_.notify_one();
}

void CaptureQueue::interrupt() {
    waiting_.clear();
    is_interrupted_ = true;
    if (interrupt_) interrupt_();
}

void CaptureQueue::close() {
    const std::scoped_lock lock{mutex_};
    is_closed_ = true;
    interrupt();
    changed_.notify_one();
}

std::optional<CaptureQueue::Job> CaptureQueue::next() {
    std::unique_lock lock{mutex_};
    current_.reset();
    changed_.wait(lock, [&] { return is_closed_ || !waiting_.empty(); });
    if (is_closed_) return std::nullopt;
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    current_ = job.capture.path;
    is_interrupted_ = false;
    return job;
}

void CaptureQueue::on_interruption(std::function<void()> interrupt) {
    const std::scoped_lock lock{mutex_};
    interrupt_ = std::move(interrupt);
    if (interrupt_ && is_interrupted_) interrupt_();
}

}  // namespace hornbill
