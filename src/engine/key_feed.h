#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/messages.h"
#include "protocol/key_store.h"
#include "worker/batch.h"
#include "worker/settings.h"

namespace hornbill {

// The key logs that the settings name.
std::vector<std::string> key_logs_of(const Settings& settings);

// Adds a key log, compressed or not, or the secrets of a pcapng file. Throws an Error if it cannot
// be read or is something else. No message shows what a line holds.
void load_key_log(const std::string& path, KeyStore& keys, Messages& messages);

// Fills a run's store, from its key logs and from the blocks that it reads.
class KeyFeed {
public:
    // With `follows`, logs of text may grow, be cut back or replaced, and need not be there yet.
    KeyFeed(const std::vector<std::string>& paths, bool follows, const KeyStore* known,
            Messages& messages);

    const KeyStore& keys() const { return keys_; }
    // Before the workers get the batch. A secret is logged before it is used, so whatever a program
    // on this machine has sent in it can be decrypted at once.
    void take(const Batch& batch);
    void report(Stats& stats) const;

private:
    struct Tail {
        OpenFile file;
        std::uint64_t inode;
        std::uint64_t offset = 0;
        std::string latest{};  // the bytes before the offset, which tell whether it was rewritten
        KeyLogReader reader{};
    };
    struct FollowedLog {
        std::string path;
        // The second is one that has been rotated away, and that a program may still write to.
        std::list<Tail> tails{};
        std::string complaint{};  // the latest
    };

    void catch_up(FollowedLog& log);
    void read(Tail& tail);

    KeyStore keys_;
    Messages& messages_;
    std::mutex mutex_;
    std::atomic<std::uint64_t> rounds_ = 0;  // of the logs, that have begun
    std::list<FollowedLog> logs_;
    std::vector<char> buffer_;
};

}  // namespace hornbill
