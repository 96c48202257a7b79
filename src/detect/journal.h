#pragma once

#include <span>

#include "detect/alert_queue.h"
#include "rules/lists/dataset.h"

namespace hornbill {

// Stands in for the state behind the gate, for a worker that sees only a part of the traffic. It
// answers as well as it can, and notes each question, so that its answers can be checked later.
class Journal {
public:
    virtual ~Journal() = default;

    // All those of one rule. Returns whether its tests hold, and only then makes its changes.
    virtual bool use_bits(std::span<const BitUse> bits) = 0;
    // For a threshold that is not deferred.
    virtual Judgement count(const PendingThreshold& threshold, Action& action) = 0;
    // For a set that rules write. The entry lasts until the next call.
    virtual Dataset::Outcome use_set(Dataset& set, Dataset::Use use, Bytes value) = 0;
    virtual std::uint64_t next_number(Stored kind) = 0;
    virtual RangeTable::Outcome join(const RangeTable::Entry& range, bool has_transaction) = 0;
    // The connections that these two hosts announce to each other stay with the worker.
    virtual void note_announcement(const Endpoints& ends) = 0;
};

}  // namespace hornbill
