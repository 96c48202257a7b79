#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "output/artefacts.h"
#include "output/settings.h"
#include "output/sinks/log_sink.h"
#include "output/sinks/pcap_ring.h"

namespace hornbill {

// The sink of the last lane, which holds no lines but orders to store files and packets.
class ArtefactSink final : public LogSink {
public:
    // Makes the directories.
    explicit ArtefactSink(const OutputSettings& settings, std::size_t workers = 1);

    // An order that fails does not keep the others from being carried out.
    std::size_t offer(Bytes orders) override;
    std::uint64_t give_up(Bytes orders) override;
    void close() override {
        if (packets_) packets_->close();
    }
    void report(Stats& stats) const override {
        if (stores_files_) stats.add("file_store.fs_errors", failures_);
    }

private:
    void carry_out(const Artefact& artefact);
    void spoil(Bytes path);
    // At the end of a file. Returns whether it was.
    bool forget_if_spoilt(Bytes path);

    std::optional<PcapRing> packets_;
    bool stores_files_;
    std::atomic<std::uint64_t> failures_{0};
    std::mutex mutex_;
    // Files that lack a part. They must not get the name of the whole.
    std::set<std::string, std::less<>> spoilt_;
};

}  // namespace hornbill
