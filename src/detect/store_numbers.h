#pragma once

#include "detect/journal.h"

namespace hornbill {

// Numbers stored files and certificates from 1, in the one total order.
class StoreNumbers {
public:
    StoreNumbers(SharedState& shared, std::size_t worker) : shared_{shared}, worker_{worker} {}

    std::uint64_t next_file() { return next(Stored::file); }
    std::uint64_t next_certificate() { return next(Stored::certificate); }
    // For any other state that the outputs of all workers share.
    void wait_for_turn() { shared_.gate.wait_for_turn(worker_); }

private:
    std::uint64_t next(Stored kind) {
        if (shared_.journal != nullptr) return shared_.journal->next_number(kind);
        wait_for_turn();
        return shared_.next_number(kind);
    }

    SharedState& shared_;
    std::size_t worker_;
};

}  // namespace hornbill
