#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "protocol/parser.h"

namespace hornbill {

// Finds a transaction by a number in it, such as a request's id, without trying all that are open.
// It learns of new ones by itself, at the first search after they were opened.
template <typename T>
class TransactionIndex {
public:
    using KeyOf = std::uint64_t (*)(const T&);

    TransactionIndex(Memory& memory, KeyOf key_of) : entries_{&memory}, key_of_{key_of} {}

    // The oldest that `fits`, or null. All that fit must have this key.
    template <typename Fits>
    T* find(Conversation& conversation, std::uint64_t key, Fits fits) {
        const TransactionList& list = conversation.transactions;
        if (list.size() <= few) {
            for (const Transaction& each : list)
                if (fits(static_cast<const T&>(each))) return &conversation.edit<T>(each);
            return nullptr;
        }
        catch_up(conversation);
        for (auto entry = entries_.lower_bound({key, 0});
             entry != entries_.end() && entry->first == key;) {
            const Transaction* each = list.find(entry->second);
            if (each != nullptr && fits(static_cast<const T&>(*each)))
                return &conversation.edit<T>(*each);
            entry = each != nullptr ? std::next(entry) : entries_.erase(entry);
        }
        return nullptr;
    }

    // For a transaction whose key has changed.
    void renew(const T& transaction, std::uint64_t old_key) {
        if (entries_.erase({old_key, transaction.id}) != 0)
            entries_.emplace(key_of_(transaction), transaction.id);
    }

private:
    static constexpr std::size_t few = 8;  // so ordinary flows never need an entry

    void catch_up(const Conversation& conversation) {
        const TransactionList& list = conversation.transactions;
        if (entries_.size() > 2 * list.size())
            std::erase_if(entries_,
                          [&](const auto& entry) { return list.find(entry.second) == nullptr; });
        for (auto each = list.from(unseen_); each != list.end(); ++each)
            entries_.emplace(key_of_(static_cast<const T&>(*each)), each->id);
        unseen_ = conversation.opened();
    }

    std::pmr::set<std::pair<std::uint64_t, std::uint64_t>> entries_;  // keys with ids
    KeyOf key_of_;
    std::uint64_t unseen_ = 0;  // the lowest id that it has not entered
};

}  // namespace hornbill
