#pragma once

#include <list>
#include <map>
#include <optional>
#include <utility>

#include "base/pool.h"

namespace hornbill {

// What a parser must remember between messages: open handles, or requests that await a reply.
// When it is full, the entry that has been unused for longest is forgotten. It is a tree, so that
// no choice of keys makes it slow.
template <typename Key, typename Value>
class LruMap {
public:
    LruMap(Memory& memory, std::size_t capacity)
        : by_age_{&memory}, index_{&memory}, capacity_{capacity} {}

    // Replaces any value that the key has.
    Value& put(const Key& key, Value value) {  // NOLINT(performance-unnecessary-value-param)
        take(key);
        if (full() && !by_age_.empty()) take(Key{by_age_.front().first});
        by_age_.emplace_back(key, std::move(value));
        index_.emplace(key, std::prev(by_age_.end()));
        return by_age_.back().second;
    }

    // Null if there is none. The value stays where it is until it is taken or forgotten.
    Value* find(const Key& key) {
        const auto found = index_.find(key);
        if (found == index_.end()) return nullptr;
        by_age_.splice(by_age_.end(), by_age_, found->second);
        return &found->second->second;
    }

    std::optional<Value> take(const Key& key) {
        const auto found = index_.find(key);
        if (found == index_.end()) return std::nullopt;
        std::optional<Value> value{std::move(found->second->second)};
        by_age_.erase(found->second);
        index_.erase(found);
        return value;
    }

    bool full() const { return index_.size() >= capacity_; }
    std::size_t size() const { return index_.size(); }
    // Pairs of key and value, the longest unused first.
    auto begin() { return by_age_.begin(); }
    auto end() { return by_age_.end(); }

private:
    using Entries = std::pmr::list<std::pair<Key, Value>>;

    Entries by_age_;
    std::pmr::map<Key, typename Entries::iterator> index_;
    std::size_t capacity_;
};

}  // namespace hornbill
