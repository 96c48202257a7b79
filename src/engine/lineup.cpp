#include "engine/lineup.h"

#include <algorithm>
#include <utility>

namespace hornbill {
namespace {

// The horizon that would free all of it.
Time end_of(const Parcel& parcel) {
    return parcel.lot->batch.block.is_inline ? Time::min()
                                             : parcel.item(parcel.rest.back()).layer.time;
}

}  // namespace

void Lineup::gather() {
    line_.clear();
    rest_ = {};
    exchange_.collect(owner_, parcels_);
    if (parcels_.empty()) return;
    Time horizon = end_of(parcels_.front());
    if (horizon != Time::min()) {
        horizon = exchange_.horizon(horizon);
        exchange_.collect(owner_, parcels_);  // what was posted up to that horizon
        horizon = allow_for_overdue(horizon);
    }
    std::uint32_t first_likeness = 0;
    for (Parcel& parcel : parcels_) {
        const Block& block = parcel.lot->batch.block;
        const bool is_free = end_of(parcel) <= horizon;
        // A block keeps its order, even where its times do not.
        for (Time time = Time::min(); !parcel.rest.empty(); parcel.rest = parcel.rest.subspan(1)) {
            const Batch::Item& item = parcel.item(parcel.rest.front());
            if (!block.is_inline) time = std::max(time, item.layer.time);
            if (time > horizon && !is_free) break;
            line_.push_back(
                {block.flow_space, time, line_.size(), &item, parcel.lot, first_likeness});
        }
        first_likeness += static_cast<std::uint32_t>(block.packets.size());
    }
    if (!std::ranges::is_sorted(line_, {}, &Place::rank))
        std::ranges::sort(line_, {}, &Place::rank);
    rest_ = line_;
}

Time Lineup::allow_for_overdue(Time horizon) {
    const auto now = std::chrono::steady_clock::now();
    Time allowed = horizon;
    for (const Parcel& parcel : parcels_) {
        if (end_of(parcel) <= horizon || !exchange_.is_overdue(*parcel.lot, now)) continue;
        allowed = std::max(allowed, end_of(parcel));
        ++overdue_parcels_;
    }
    return allowed;
}

bool Lineup::next(Batch& batch, std::uint64_t& serial) {
    Block& block = batch.block;
    batch.clear_items();
    block.interfaces.clear();
    if (rest_.empty()) return false;
    const Block& first = rest_.front().lot->batch.block;
    block.is_live = first.is_live;
    block.file_name = first.file_name;
    block.flow_space = first.flow_space;
    current_ = {rest_.begin(),
                std::ranges::upper_bound(rest_, block.flow_space, {}, &Place::flow_space)};
    rest_ = rest_.subspan(current_.size());

    bool is_mixed = false;
    for (const Lot* latest = nullptr; const Place& place : current_) {
        Batch::Item& item = batch.add_item(owner_) = *place.item;
        item.serial = ++serial;
        item.layer.number = batch.first_packet + batch.items.size() - 1;
        if (item.likeness != 0) item.likeness += place.first_likeness;
        if (std::exchange(latest, place.lot) != place.lot)
            is_mixed = is_mixed || place.lot->batch.block.file_name != block.file_name;
    }
    if (is_mixed)
        for (const Place& place : current_)
            block.interfaces.push_back(&place.lot->batch.block.file_name);
    return true;
}

void Lineup::return_rulings(Batch& batch) {
    std::vector<Batch::Ruling>& rulings = batch.shares[owner_].rulings;
    for (Batch::Ruling& ruling : rulings) {
        const Place& place = current_[ruling.layer->number - batch.first_packet];
        ruling.layer = &place.item->layer;
        has_rejected_ = has_rejected_ || ruling.verdict.rejected != Rejected::nobody;
        const std::scoped_lock lock{place.lot->rulings_mutex};
        place.lot->layers().rulings.push_back(std::move(ruling));
    }
    rulings.clear();
}

void Lineup::give_back() {
    for (const Parcel& parcel : parcels_)
        if (parcel.rest.empty()) exchange_.give_back(*parcel.lot, owner_, has_rejected_);
    std::erase_if(parcels_, [](const Parcel& parcel) { return parcel.rest.empty(); });
    has_rejected_ = false;
}

}  // namespace hornbill
