#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/trace.h"
#include "worker/batch.h"

namespace hornbill {

// A step that batches take one at a time, in their order, on whichever thread has each.
class Turns {
public:
    // No more batches than this are on their way. Each has a milestone, so that only the thread
    // whose turn has come is woken.
    explicit Turns(std::size_t batches) : passed_(batches) {}

    // Until all batches before this one have passed.
    void await(std::uint64_t number, Trace& trace) {
        if (number > 0) trace.wait(passed_[(number - 1) % passed_.size()], number);
    }
    // Whether that would not wait.
    bool has_come(std::uint64_t number) const {
        return number == 0 || passed_[(number - 1) % passed_.size()].value() >= number;
    }
    void pass(std::uint64_t number, Trace& trace) {
        trace.reach(passed_[number % passed_.size()], number + 1);
    }

private:
    std::vector<Milestone> passed_;
};

// The batches that go round between the threads of `autofp`, and how those hand them on. Batches
// are numbered from 0. Memory is bounded, and a slow disk holds the readers back.
class Ring {
public:
    // Whom to wake for a batch.
    struct Call {
        std::size_t worker;
        std::uint64_t posted;
    };

    // A worker is told of its post once that is worth the waking, and at the latest after so many
    // batches, which must be fewer than the `size`.
    Ring(std::size_t size, std::size_t workers, std::size_t lanes, std::size_t batches_for_a_call);

    std::size_t size() const { return batches_.size(); }
    Batch& operator[](std::uint64_t number) const { return *batches_[number % size()]; }

    // In turn: gives the batch to the workers that have something to do in it, so that a light load
    // leaves most of them asleep. Waking takes long, and is left until after the turn.
    void post(std::uint64_t number, std::vector<Call>& calls);
    void wake(const std::vector<Call>& calls, Trace& trace);

    // These are for a worker.
    // How many batches wait for it.
    std::size_t backlog(std::size_t worker) const;
    std::uint64_t current(std::size_t worker) const { return seats_[worker].current; }
    // Returns the number of its next batch.
    std::uint64_t await_post(std::size_t worker, Trace& trace);
    // Implements `Worker::Pause` in its current batch.
    std::uint64_t pause(std::size_t worker, std::uint64_t proposal, Trace& trace);
    void hand_on(std::size_t worker, Trace& trace);

    // These are for the writer whose turn it is.
    // Returns true once the workers are done with the batch, or false once they have paused.
    bool await_workers(std::uint64_t number, Trace& trace);
    // Whether that would return true at once.
    bool is_worked(std::uint64_t number) const;
    void resume(std::uint64_t number, Trace& trace);

    Turns taken, numbered, sequenced, decoded, decided, written;
    std::atomic<std::uint64_t> end{UINT64_MAX};  // the number after the last batch

private:
    struct Seat {
        Milestone posted;  // how many batches
        Milestone worked;  // how far, by `mark_of`
        std::vector<std::uint64_t> inbox;
        std::uint64_t received = 0, current = 0, pauses = 0;  // the worker's own
    };

    struct Post {
        std::uint64_t made = 0, told = 0;  // in batches
        std::size_t untold_items = 0;
    };

    std::vector<std::unique_ptr<Batch>> batches_;
    std::vector<Seat> seats_;
    std::size_t batches_for_a_call_;
    std::vector<Post> posts_;  // by worker, as are the horizons
    std::vector<std::uint64_t> horizons_;

    Milestone resumed_;  // by `mark_of`
    std::uint64_t pauses_ = 0, limit_ = 0;
};

}  // namespace hornbill
