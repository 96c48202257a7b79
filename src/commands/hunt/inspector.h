#pragma once

#include "commands/hunt/ledger.h"
#include "commands/hunt/result.h"
#include "worker/worker.h"

namespace hornbill::hunt {

// A layer, with its place in the hunt.
struct Parcel {
    Layer layer;
    std::uint64_t serial = 0;
    std::uint32_t file = 0, frame = 0;
    std::optional<std::uint16_t> hint;  // the port that it seems to announce
};

// A task's one worker. It gets some of the archive's layers, and all of the plan's ticks.
class Inspector {
public:
    // `first_tick` is an offset in the file of ticks.
    Inspector(const Hunt& hunt, const Plan& plan, const Step& task, std::uint32_t round,
              std::uint64_t first_tick);

    // Returns whether any tick comes before this serial.
    bool advance_to(std::uint64_t serial);
    // In the order of serials. What it points to must last until `flush`.
    void add(const Parcel& parcel);
    // Returns false, having counted nothing, if those packets have to be inspected one by one.
    bool add(const Worker::OuterPackets& packets);
    void flush();
    // Ends the flows, none of which can outlast this time of the clock, and saves the result.
    void commit(Seconds latest_end, Stats counters);

    const Worker& worker() const { return worker_; }
    std::uint64_t alerts() const { return result_.alerts(); }

private:
    void queue_tick();
    void read_tick();

    const Hunt& hunt_;
    const Plan& plan_;
    MemoryBudget budget_;
    SharedState shared_;
    TaskJournal journal_;
    ResultWriter result_;
    RecordReader ticks_;
    std::optional<Batch::TickItem> next_tick_;
    Seconds elapsed_{};
    Batch batch_;
    Worker worker_;
};

}  // namespace hornbill::hunt
