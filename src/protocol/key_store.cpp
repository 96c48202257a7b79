#include "protocol/key_store.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace hornbill {
namespace {

// A client may use one random for all its connections, and each secret is then worth a try.
constexpr std::size_t longest_bucket = 1024;

}  // namespace

KeyStore::KeyStore(const KeyStore* beneath)
    : beneath_{beneath},
      in_use_from_{beneath != nullptr && beneath->is_in_use(0) ? 0 : UINT64_MAX} {}

std::uint64_t KeyStore::hash_of(Bytes random) const {
    std::uint64_t hash = seed_;
    for (std::size_t at = 0; at + sizeof hash <= random.size(); at += sizeof hash)
        hash = mix(hash, load_word<std::uint64_t>(random, at) ^ seed_);
    return hash;
}

// The newest first.
template <typename Visit>
void KeyStore::for_each_of(Bytes random, Visit visit) const {
    std::uint64_t number = buckets_[hash_of(random) & (buckets_.size() - 1)];
    for (std::size_t steps = 0; number > forgotten_ && steps < longest_bucket; ++steps) {
        const Entry& entry = entries_[number - forgotten_ - 1];
        if (entry.line.connection() == random) visit(entry);
        number = entry.earlier;
    }
}

void KeyStore::link(std::uint64_t number) {
    Entry& entry = entries_[number - forgotten_ - 1];
    std::uint64_t& newest = buckets_[hash_of(entry.line.connection()) & (buckets_.size() - 1)];
    entry.earlier = std::exchange(newest, number);
}

void KeyStore::insert(const KeyLine& line, std::uint64_t serial) {
    bool is_known = false;
    for_each_of(line.connection(), [&](const Entry& entry) { is_known |= entry.line == line; });
    if (is_known) return;
    if (entries_.size() >= most_entries_) {
        entries_.pop_front();
        ++forgotten_;
    }
    if (entries_.size() == buckets_.size()) {
        buckets_.assign(4 * buckets_.size(), 0);
        for (std::size_t index = 1; index <= entries_.size(); ++index) link(forgotten_ + index);
    }
    entries_.push_back({line, serial, 0});
    link(forgotten_ + entries_.size());
    ++stamps_[hash_of(line.connection()) % stamps_.size()];
}

void KeyStore::add(std::span<const KeyLine> lines, std::uint64_t serial) {
    const std::scoped_lock lock{mutex_};
    in_use_from_ = std::min(in_use_from_.load(), serial);
    for (const KeyLine& line : lines) insert(line, serial);
}

void KeyStore::add(Bytes log, std::uint64_t serial) {
    KeyLogReader reader;
    add(reader.read(log), serial);
    add(reader.peek(), serial);
}

void KeyStore::expect_more(std::uint64_t serial, std::size_t room) {
    const std::scoped_lock lock{mutex_};
    if (may_grow(serial)) return;
    in_use_from_ = std::min(in_use_from_.load(), serial);
    grows_from_ = serial;
    most_entries_ = entries_.size() + room;
}

std::string KeyStore::log_of(Bytes random) const {
    std::string log;
    for (const KeyStore* store = this; store != nullptr; store = store->beneath_) {
        const std::shared_lock lock{store->mutex_};
        store->for_each_of(random, [&](const Entry& entry) {
            if (const std::string line = entry.line.text(); log.find(line) == std::string::npos)
                log.insert(0, line);
        });
    }
    return log;
}

bool KeyStore::update(Watch& watch, Bytes random, std::uint64_t serial) const {
    const std::uint32_t stamp = stamps_[hash_of(random) % stamps_.size()];
    if (watch.stamp_ == stamp) return false;
    watch.stamp_ = stamp;
    watch.secrets.clear();
    for (const KeyStore* store = this; store != nullptr; store = store->beneath_) {
        const std::shared_lock lock{store->mutex_};
        store->for_each_of(random, [&](const Entry& entry) {
            if (entry.serial <= serial) {
                watch.secrets.push_back(entry.line.secret);
            } else {
                watch.stamp_.reset();
            }
        });
    }
    return true;
}

std::uint64_t KeyStore::size() const {
    const std::shared_lock lock{mutex_};
    return entries_.size();
}

std::uint64_t KeyStore::forgotten() const {
    const std::shared_lock lock{mutex_};
    return forgotten_;
}

}  // namespace hornbill
