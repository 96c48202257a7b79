#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>

#include "output/sinks/artefact_writer.h"
#include "output/sinks/log_sink.h"

namespace hornbill {

// The sink of the last lane, which holds no lines but orders to store files and packets.
class ArtefactSink final : public LogSink {
public:
    explicit ArtefactSink(const OutputSettings& settings)
        : writer_{settings}, stores_files_{settings.file_store.has_value()} {}

    std::size_t offer(Bytes orders) override;
    std::uint64_t give_up(Bytes orders) override;
    void close() override { writer_.close(); }
    void report(Stats& stats) const override {
        if (stores_files_) stats.add("file_store.fs_errors", failures_);
    }

private:
    Bytes without_spoilt_files(Bytes orders);

    ArtefactWriter writer_;
    bool stores_files_;
    std::atomic<std::uint64_t> failures_{0};
    ByteBuffer amended_;
    std::mutex mutex_;
    // Files of which a part has been given up. They must not get the name of the whole.
    std::set<std::string, std::less<>> spoilt_;
};

}  // namespace hornbill
