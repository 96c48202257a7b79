#include "protocol/transaction_list.h"

#include <algorithm>

namespace hornbill {

auto TransactionList::from(std::uint64_t id) const -> Iterator {
    const auto found =
        std::ranges::lower_bound(slots_.begin() + first_, slots_.end(), id, {}, &Slot::id);
    return {*this, static_cast<std::size_t>(found - slots_.begin())};
}

void TransactionList::add(Owned<Transaction> transaction) {
    if (slots_.size() / slots_per_word > later_marks_.size()) later_marks_.emplace_back();
    transaction->notes.slot = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back({transaction->id, std::move(transaction)});
    ++size_;
    touch(back());
}

void TransactionList::remove(const Transaction& transaction) {
    vacate(transaction.notes.slot);
    tidy();
}

void TransactionList::clear() {
    for (const Transaction& transaction : *this) vacate(transaction.notes.slot);
    tidy();
}

void TransactionList::touch_all() {
    for (const Transaction& transaction : *this) touch(transaction);
}

void TransactionList::complete_all(Direction direction, Progress complete) {
    for (Iterator each{*this, completed_[direction]}; each != end(); ++each)
        if (each->progress[direction] < complete) touch(*each).advance(direction, complete);
    completed_[direction] = static_cast<std::uint32_t>(slots_.size());
}

void TransactionList::vacate(std::size_t slot) {
    for (const Direction direction : both_directions) marks_of(slot)[direction] &= ~bit_of(slot);
    slots_[slot].transaction.reset();
    --size_;
}

// Afterwards the slot `first_`, the last one and at least half of all hold a transaction.
void TransactionList::tidy() {
    if (slots_.size() > std::size_t{2} * size_) {
        std::uint32_t to = 0;
        for (std::size_t from = first_; to < size_; ++from) {
            if (!slots_[from].transaction) continue;
            for (const Direction direction : both_directions) {
                const bool is_due = (marks_of(from)[direction] & bit_of(from)) != 0;
                marks_of(from)[direction] &= ~bit_of(from);
                if (is_due) marks_of(to)[direction] |= bit_of(to);
            }
            slots_[from].transaction->notes.slot = to;
            std::swap(slots_[to++], slots_[from]);
        }
        slots_.resize(size_);
        first_ = 0;
        completed_ = {};
        return;
    }
    while (!slots_.empty() && !slots_.back().transaction) slots_.pop_back();
    while (first_ < slots_.size() && !slots_[first_].transaction) ++first_;
    for (const Direction direction : both_directions)
        completed_[direction] =
            std::min(completed_[direction], static_cast<std::uint32_t>(slots_.size()));
}

}  // namespace hornbill
