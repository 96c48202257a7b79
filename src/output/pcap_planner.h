#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codec/json.h"
#include "order/event_buffer.h"
#include "output/settings.h"

namespace hornbill {

// Decides which file of `pcap-log` each packet goes to: a new one begins at the size limit or with
// another link type. That shows only in the one total order, so a worker leaves a gap in an alert
// for `capture_file`, and this fills it. Once it is made, it does not touch the disk.
class PcapPlanner {
public:
    // For a worker, in a record for this log, after it has logged the packet.
    static void leave_gap(JsonWriter& json, std::size_t log, ByteBuffer& artefact_lane);

    explicit PcapPlanner(const OutputSettings& settings);

    // The results of these two last until the next call of either.

    // Takes the orders of a batch, before its records. Returns them with a stamp in each packet's.
    Bytes plan(Bytes orders);
    Bytes fill_gaps(std::size_t log, Bytes records);

private:
    void place(Bytes heading, std::size_t packet_size);
    void begin_file(Time time);

    const PacketLogOptions& options_;
    std::set<std::string> taken_stamps_;
    std::optional<Time> first_miss_;

    // Of the present file.
    std::string stamp_;
    std::string member_;  // `capture_file` in JSON
    std::uint16_t link_ = 0;
    std::uint64_t size_ = 0;

    std::vector<std::deque<std::string>> fillings_;  // by log
    ByteBuffer heading_, result_;
};

}  // namespace hornbill
