#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "engine/exchange.h"

namespace hornbill {

// Puts the layers that have come to one owner in order. Sockets deliver in blocks, so a reply may
// be read before its request: layers wait until all readers are past them, and go by their times.
// Inline there is no reply before the request has passed, so they go at once.
class Lineup {
public:
    Lineup(Exchange& exchange, std::size_t owner) : exchange_{exchange}, owner_{owner} {}

    // Takes what has come, and lines up the layers whose time has come.
    void gather();
    // Makes the next of those, which are of one flow space, the batch's items. Returns false, with
    // no items, if none is left. `serial` is the latest that has been given out.
    bool next(Batch& batch, std::uint64_t& serial);
    // After the worker has inspected those.
    void return_rulings(Batch& batch);
    // After the last of them.
    void give_back();

    // When the longest waiting of the other layers was read, if there are any.
    std::optional<std::chrono::steady_clock::time_point> waits_since() const {
        return parcels_.empty() ? std::nullopt : std::optional{parcels_.front().lot->read_at};
    }
    std::uint64_t overdue_parcels() const { return overdue_parcels_; }

private:
    struct Place {
        std::uint16_t flow_space;
        Time time;
        std::size_t arrival;
        const Batch::Item* item;
        Lot* lot;
        std::uint32_t first_likeness;

        auto rank() const { return std::tie(flow_space, time, arrival); }
    };

    Time allow_for_overdue(Time horizon);

    Exchange& exchange_;
    std::size_t owner_;
    std::vector<Parcel> parcels_;
    std::vector<Place> line_;
    std::span<const Place> current_, rest_;  // of that
    bool has_rejected_ = false;
    std::uint64_t overdue_parcels_ = 0;
};

}  // namespace hornbill
