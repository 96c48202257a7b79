#include "worker/cap_account.h"

#include <algorithm>
#include <utility>

#include "worker/batch.h"

namespace hornbill {

// Up to two of them are not booked, so all workers together may exceed the limit by a sixteenth.
std::uint64_t CapAccount::unit() const {
    return std::min<std::uint64_t>(limit_ / (32 * cap_.holders()), 256U << 10U);
}

void CapAccount::book(std::uint64_t bytes, std::uint64_t serial) {
    if (bytes != booked_) cap_.book(worker_, std::exchange(booked_, bytes), bytes, serial);
}

std::uint64_t CapAccount::look(std::uint64_t use, std::uint64_t serial) {
    limit_ = std::max(cap_.limit(), item_);
    if (use < booked_ || use - booked_ > 2 * unit()) book(use - std::min(use, unit()), serial);
    const std::uint64_t total = total_with(use, serial);
    const std::uint64_t room = limit_ - std::min(total, limit_);
    span_ = std::min(2 * unit(), use - booked_ + std::min(room, 2 * unit())) + 1;
    cap_.note_peak(total);
    if (total <= limit_) {
        full_since_.reset();
        return 0;
    }
    full_since_ = full_since_.value_or(serial);
    return total - limit_;
}

// Workers drift apart, so what they hold at one moment may never have been held at one point of
// the capture. Before a full total is believed, it is therefore added up again for that point.
std::uint64_t CapAccount::total_with(std::uint64_t use, std::uint64_t serial) {
    constexpr std::uint64_t between_turns = 256 * Batch::serials_of_a_packet;  // for each worker
    const auto at_present = [&] { return cap_.use() + (use - booked_); };
    const std::uint64_t total = at_present();
    if (serial < next_turn_ || !gate_.is_ordered()) return total;
    // Nor may one that is ahead take the room that those behind it will need first.
    use_at_turn_ = std::min(use_at_turn_, 2 * use);
    const bool takes_much = total > limit_ / 4 && use > limit_ / cap_.holders() &&
                            use > use_at_turn_ + (use_at_turn_ / 8);
    if (total <= limit_ && !takes_much) return total;
    gate_.wait_for_turn(worker_);
    use_at_turn_ = use;
    const std::uint64_t in_order =
        std::min(at_present(), use + cap_.booked_by_others(worker_, serial));
    if (in_order > limit_) next_turn_ = serial + (between_turns * cap_.holders());
    return in_order;
}

std::uint64_t CapAccount::offered_before(const Offer& offer) {
    if (survey_.uses_left-- == 0 || survey_.rank != offer.rank)
        survey_ = {offer.rank, cap_.offered_before(worker_, offer),
                   item_ == 0 ? 0 : unit() / (4 * item_)};
    return survey_.bytes;
}

bool CapAccount::must_give(std::uint64_t use, std::uint64_t serial, const Offer& offer) {
    cap_.post(worker_, offer);
    const std::uint64_t over = look(use, serial);
    return over > 0 && offer.bytes > 0 && over > offered_before(offer);
}

bool CapAccount::admits(std::uint64_t use, std::uint64_t serial, const Offer& offer) {
    // What is booked must be on offer, or the others would give up their newest in its place.
    cap_.post(worker_, offer);
    const std::uint64_t over = look(use + item_, serial);
    if (over > 0) span_ = 0;  // so that room is made once the item is there
    return over == 0 || cap_.kept() + item_ <= limit_;
}

void CapAccount::rest(std::uint64_t use, std::uint64_t serial, const Offer& offer) {
    book(use, serial);
    cap_.post(worker_, offer);
    span_ = 0;
    survey_ = {};
}

}  // namespace hornbill
