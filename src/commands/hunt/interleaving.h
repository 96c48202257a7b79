#pragma once

#include <queue>

#include "commands/hunt/hunt.h"
#include "order/gate.h"

namespace hornbill::hunt {

// Reads one file of every task in the one total order. Each record starts with its position.
class Interleaving {
public:
    struct Entry {
        // The queue has the earliest on top.
        bool operator<(const Entry& other) const {
            return std::tie(position, task) > std::tie(other.position, other.task);
        }

        Position position;
        std::size_t task;
        Bytes rest;
    };

    Interleaving(const Hunt& hunt, const Round& round, std::string_view kind) {
        for (const Step& task : hunt.tasks())
            readers_.emplace_back(hunt.folder.of(task, round.of_task.at(readers_.size()), kind));
        for (std::size_t task = 0; task < readers_.size(); ++task) advance(task);
    }

    // It lasts until the next call.
    std::optional<Entry> next() {
        if (latest_) advance(latest_->task);
        latest_.reset();
        if (heads_.empty()) return std::nullopt;
        latest_ = heads_.top();
        heads_.pop();
        return latest_;
    }

private:
    void advance(std::size_t task) {
        if (std::optional<Bytes> record = readers_[task].next()) {
            const auto position = unpacked<Position>(*record);
            heads_.push({position, task, *record});
        }
    }

    std::vector<RecordReader> readers_;
    std::priority_queue<Entry> heads_;
    std::optional<Entry> latest_;
};

}  // namespace hornbill::hunt
