#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <random>
#include <shared_mutex>
#include <span>
#include <string>
#include <vector>

#include "base/hash.h"
#include "base/pool.h"
#include "protocol/key_log.h"

namespace hornbill {

// The secrets of connections, by the random of their ClientHello. Any thread may use it.
//
// Readers add secrets while workers are still at earlier packets. So each counts from a serial on,
// and what a packet finds does not depend on how far ahead the reader is.
class KeyStore {
public:
    // What one connection knows of the store.
    class Watch {
    public:
        explicit Watch(Memory& memory) : secrets{&memory} {}

        PoolVector<Secret> secrets;  // a log may have several of a kind, of which one is right

    private:
        friend KeyStore;
        std::optional<std::uint32_t> stamp_;
    };

    // What is in `beneath` is found too. That one must outlive this, and not change meanwhile.
    explicit KeyStore(const KeyStore* beneath = nullptr);

    // The text of a whole key log.
    void add(Bytes log, std::uint64_t serial = 0);
    void add(std::span<const KeyLine> lines, std::uint64_t serial = 0);
    // From this serial on, a secret that is missing may yet come. Once `room` more have, the oldest
    // make way: a secret is needed only at the start of its connection. The usual takes 230 MB.
    void expect_more(std::uint64_t serial, std::size_t room = std::size_t{1} << 21U);

    // The key log of one connection. It is empty if nothing is known.
    std::string log_of(Bytes random) const;
    // Returns whether the secrets may have changed. It takes a lock only then.
    bool update(Watch& watch, Bytes random, std::uint64_t serial) const;

    // Whether anything has been added, even an empty log.
    bool is_in_use(std::uint64_t serial) const { return serial >= in_use_from_; }
    bool may_grow(std::uint64_t serial) const { return serial >= grows_from_; }
    std::uint64_t size() const;
    std::uint64_t forgotten() const;

private:
    // Entries are numbered from 1 as they come. Each names the one before it in its bucket, so a
    // chain ends by itself where the forgotten ones begin.
    struct Entry {
        KeyLine line;
        std::uint64_t serial, earlier;
    };

    std::uint64_t hash_of(Bytes random) const;
    template <typename Visit>
    void for_each_of(Bytes random, Visit visit) const;
    void insert(const KeyLine& line, std::uint64_t serial);
    void link(std::uint64_t number);

    const KeyStore* beneath_;
    std::uint64_t seed_ = mix(std::random_device{}(), std::random_device{}());
    std::atomic<std::uint64_t> in_use_from_, grows_from_{UINT64_MAX};
    // By hash: how often a secret has been added.
    std::array<std::atomic<std::uint32_t>, 4096> stamps_{};

    mutable std::shared_mutex mutex_;
    std::deque<Entry> entries_;
    std::vector<std::uint64_t> buckets_ = std::vector<std::uint64_t>(1);
    std::uint64_t forgotten_ = 0;
    std::size_t most_entries_ = SIZE_MAX;
};

}  // namespace hornbill
