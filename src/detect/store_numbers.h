#pragma once

#include "detect/host_state.h"

namespace hornbill {

// Numbers stored files and certificates from 1, in the one total order.
class StoreNumbers {
public:
    StoreNumbers(SharedState& shared, std::size_t worker) : shared_{shared}, worker_{worker} {}

    std::uint64_t next_file() { return next(shared_.stored_files); }
    std::uint64_t next_certificate() { return next(shared_.stored_certificates); }
    // For any other state that the outputs of all workers share.
    void wait_for_turn() { shared_.gate.wait_for_turn(worker_); }

private:
    std::uint64_t next(std::uint64_t& count) {
        wait_for_turn();
        return ++count;
    }

    SharedState& shared_;
    std::size_t worker_;
};

}  // namespace hornbill
