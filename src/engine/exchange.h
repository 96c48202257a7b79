#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/dealer.h"
#include "engine/flow_directory.h"
#include "worker/settings.h"

namespace hornbill {

// A block that a worker has read, with its layers. Their owners inspect them where they are, and
// the reader finishes the block once all are done.
struct Lot {
    struct Consignment {
        std::uint32_t owner, place;  // among the lot's layers

        auto operator<=>(const Consignment&) const = default;
    };

    explicit Lot(std::size_t read_by) : reader{read_by} {}

    Batch::Share& layers() { return batch.shares.front(); }
    const Batch::Item& item(std::size_t place) const {
        return batch.items[batch.shares.front().indexes[place]];
    }
    bool is_done() const { return owners_at_work.load(std::memory_order_acquire) == 0; }

    const std::size_t reader;
    Batch batch{1, 0};
    std::chrono::steady_clock::time_point read_at;
    std::vector<Consignment> consignments;  // sorted
    std::atomic<std::size_t> owners_at_work{0};
    std::mutex rulings_mutex;
};

// What one owner has yet to inspect of a lot.
struct Parcel {
    const Batch::Item& item(const Lot::Consignment& of) const { return lot->item(of.place); }

    Lot* lot;
    std::span<const Lot::Consignment> rest;
};

// Where workers that read sources of their own hand each other the layers of their flows. Nothing
// is lost on the way: a reader has only so many lots, and without one leaves packets to the kernel.
// No worker waits for another without serving its own inbox, so none can block another for good.
class Exchange {
public:
    Exchange(const Settings& settings, const std::vector<Source*>& sources, Cap& fragments);

    // These are for a worker as a reader.

    Lot& add_lot(std::size_t reader) { return seats_[reader].lots.emplace_back(reader); }
    // It holds this from before it fills a lot until it has posted that.
    std::mutex& reading(std::size_t reader) { return seats_[reader].reading; }
    // The fragments of a datagram may come to any reader, so all use one table.
    void deal_fragments(const Dealer& dealer, Batch& batch);
    // Gives each layer to its flow's owner. Returns how many have gone to other workers.
    std::size_t post(Lot& lot);
    void note_shortage(std::size_t reader, bool lacks_lots) {
        seats_[reader].lacks_lots.store(lacks_lots, std::memory_order_relaxed);
    }

    // These are for a worker as an owner.

    // Every packet from before the result has been posted. It tries to make that `wanted` or later.
    Time horizon(Time wanted);
    // Whether the horizon has been kept from this lot for too long.
    bool is_overdue(const Lot& lot, std::chrono::steady_clock::time_point now) const;
    // Whether every reader has posted its last lot.
    bool has_ended() const { return readers_left_ == 0; }
    // Appends those that have come, in the order of their posting.
    void collect(std::size_t owner, std::vector<Parcel>& parcels);
    // It has inspected its parcel, and with `has_rejected` has left the reader an answer to send.
    void give_back(Lot& lot, std::size_t owner, bool has_rejected);

    // Until there is news for the worker, or with `for_packets` for its source. With a `nap` it is
    // for no longer than that, and only news that a packet waits for ends it.
    void sleep(std::size_t worker, bool for_packets, std::optional<std::chrono::milliseconds> nap);
    // After a failure that leaves a worker unable to do its part.
    void abandon();
    bool is_abandoned() const { return is_abandoned_; }

    // The counters of the fragments.
    void report(Stats& stats);

private:
    struct Seat {
        explicit Seat(Source& from) : source{from} {}

        Source& source;
        std::deque<Lot> lots;
        std::mutex reading;
        bool has_ended = false;  // under that
        alignas(64) std::atomic<Time> horizon{Time::min()};
        std::atomic<bool> lacks_lots{false};

        alignas(64) std::mutex mutex;  // for the rest
        std::vector<Parcel> inbox;
        bool has_news = false, is_asleep = false, naps = false, is_in_source = false;
        std::condition_variable news;
    };

    void find_owners(Lot& lot);
    void note_progress(const Lot& lot);
    static void tell(Seat& seat, std::unique_lock<std::mutex> lock, bool is_urgent);

    const Settings& settings_;
    Cap& fragments_;
    FlowDirectory directory_;
    std::deque<Seat> seats_;
    std::atomic<std::size_t> readers_left_;
    std::atomic<bool> is_abandoned_{false};

    std::mutex fragments_mutex_;
    std::map<std::uint16_t, Splitter> splitters_;  // by flow space
};

}  // namespace hornbill
