#pragma once

#include <vector>

#include "decode/splitter.h"
#include "worker/batch.h"
#include "worker/recogniser.h"

namespace hornbill {

// Gives each layer of a batch to the worker of its flow. It remembers nothing of other batches, so
// each reading thread has one, and they deal at the same time.
class Dealer {
public:
    // The workers that it deals to, and how.
    struct Table {
        std::size_t workers;
        bool steer_by_pair;
        const Recogniser& recogniser;  // theirs, which gives hints
    };

    Dealer(const Splitter& splitter, const Table& table)
        : splitter_{splitter}, table_{table}, latest_outer_(table.workers) {}

    // Fragments, and what cannot be decoded, are left in `undealt`.
    void deal(Batch& batch);
    // Those, for one batch after another.
    void deal_the_rest(Batch& batch, Splitter& splitter) const;

private:
    struct Outer {
        OuterHeaders headers;
        std::uint32_t likeness = 0;
    };

    std::size_t seat_of(const Steering& steering) const;
    Batch::Item& add_item(Batch& batch, const Steering& steering, std::uint64_t serial) const;
    void look_for_hint(Batch& batch, const Batch::Item& item, const Steering& steering) const;
    void deal_layers(Batch& batch, std::size_t packet);

    const Splitter& splitter_;
    Table table_;
    Splitter::Layers split_;
    std::vector<Outer> latest_outer_;  // by seat
};

}  // namespace hornbill
