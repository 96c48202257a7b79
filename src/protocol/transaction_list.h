#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include "protocol/transaction.h"

namespace hornbill {

// A flow's transactions, oldest first. Thousands may be open, so a packet visits only those that
// are due: touched since its direction last saw them. Nobody can forget to touch one, because the
// list gives them out as constants otherwise.
class TransactionList {
    // A freed transaction leaves its slot empty until half are, so that no others need move.
    struct Slot {
        std::uint64_t id;
        Owned<Transaction> transaction;
    };

public:
    class Iterator {
    public:
        using value_type = Transaction;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const TransactionList& list, std::size_t slot) : list_{&list}, slot_{slot} {
            while (slot_ < list.slots_.size() && !list.slots_[slot_].transaction) ++slot_;
        }

        const Transaction& operator*() const { return *list_->slots_[slot_].transaction; }
        const Transaction* operator->() const { return &**this; }
        Iterator& operator++() { return *this = Iterator{*list_, slot_ + 1}; }
        Iterator operator++(int) { return std::exchange(*this, Iterator{*list_, slot_ + 1}); }
        Iterator& operator--() {
            while (!list_->slots_[--slot_].transaction) {
            }
            return *this;
        }
        Iterator operator--(int) { return std::exchange(*this, --Iterator{*this}); }
        bool operator==(const Iterator&) const = default;

    private:
        const TransactionList* list_ = nullptr;
        std::size_t slot_ = 0;
    };

    enum class Fate : std::uint8_t { stays_due, rests, is_freed };

    explicit TransactionList(Memory& memory) : slots_{&memory}, later_marks_{&memory} {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Iterator begin() const { return {*this, first_}; }
    Iterator end() const { return {*this, slots_.size()}; }
    const Transaction& front() const { return *slots_[first_].transaction; }
    const Transaction& back() const { return *slots_.back().transaction; }
    // The first whose id is at least this.
    Iterator from(std::uint64_t id) const;
    // Null if it has been freed.
    const Transaction* find(std::uint64_t id) const {
        const Iterator found = from(id);
        return found != end() && found->id == id ? &*found : nullptr;
    }

    // Its id must be no lower than any before.
    void add(Owned<Transaction> transaction);
    void remove(const Transaction& transaction);
    void clear();

    // Makes it due in both directions. A parser calls `Conversation::edit`, which tells rules too.
    Transaction& touch(const Transaction& transaction) {
        const std::size_t slot = transaction.notes.slot;
        for (const Direction direction : both_directions) marks_of(slot)[direction] |= bit_of(slot);
        return *slots_[slot].transaction;
    }
    void touch_all();
    // `complete` is the last stage of that direction.
    void complete_all(Direction direction, Progress complete);

    template <typename Visit>
    void for_each_due(Direction direction, Visit visit) {
        for (std::size_t slot = next_due(first_, direction); slot < slots_.size();
             slot = next_due(slot + 1, direction))
            visit(*slots_[slot].transaction);
    }
    // Those that are due in either direction.
    template <typename Visit>
    void for_each_due(Visit visit) const {
        for (std::size_t slot = next_due(first_, std::nullopt); slot < slots_.size();
             slot = next_due(slot + 1, std::nullopt))
            visit(std::as_const(*slots_[slot].transaction));
    }
    // A packet's last visit, which returns the `Fate` of each.
    template <typename Visit>
    void settle_due(Direction direction, Visit visit) {
        for_each_due(direction, [&](Transaction& transaction) {
            const std::size_t slot = transaction.notes.slot;
            const Fate fate = visit(transaction);
            if (fate == Fate::rests) marks_of(slot)[direction] &= ~bit_of(slot);
            if (fate == Fate::is_freed) vacate(slot);
        });
        if (size_ < slots_.size()) tidy();
    }

private:
    using Marks = PerDirection<std::uint64_t>;  // a bit for each slot that is due
    static constexpr std::size_t slots_per_word = 64;

    static std::uint64_t bit_of(std::size_t slot) {
        return std::uint64_t{1} << slot % slots_per_word;
    }
    Marks& marks_of(std::size_t slot) {
        return slot < slots_per_word ? first_marks_ : later_marks_[slot / slots_per_word - 1];
    }
    const Marks& marks_of(std::size_t slot) const {
        return slot < slots_per_word ? first_marks_ : later_marks_[slot / slots_per_word - 1];
    }
    std::size_t next_due(std::size_t slot, std::optional<Direction> direction) const {
        for (; slot < slots_.size(); slot += slots_per_word - slot % slots_per_word) {
            const Marks& marks = marks_of(slot);
            const std::uint64_t due =
                direction ? marks[*direction] : marks.to_server | marks.to_client;
            if (const std::uint64_t rest = due >> slot % slots_per_word; rest != 0)
                return slot + static_cast<std::size_t>(std::countr_zero(rest));
        }
        return slot;
    }
    void vacate(std::size_t slot);
    void tidy();

    PoolVector<Slot> slots_;
    Marks first_marks_;  // most flows need no more
    PoolVector<Marks> later_marks_;
    std::uint32_t size_ = 0;
    std::uint32_t first_ = 0;                // the slots before it are empty
    PerDirection<std::uint32_t> completed_;  // `complete_all` has seen the slots before it
};

}  // namespace hornbill
