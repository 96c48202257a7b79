#pragma once

#include <atomic>

#include "base/file.h"
#include "capture/file/framing.h"

namespace hornbill {

// The rest of a plain file, read by several threads at once. Each takes a stretch, and guesses
// where its first record starts; the stretch before it confirms the guess. At the first that is not
// confirmed or holds anything unusual, the file goes back to being read from one end, which also
// reports what is wrong with it.
class Stretches {
public:
    // What the confirmed stretches have come to.
    struct Outcome {
        std::uint64_t offset;  // of the next record
        std::uint64_t packets = 0;
        Time latest{};
    };
    // Where to begin. Neither the file nor the framing may be used by others meanwhile.
    struct Start {
        const OpenFile& file;
        const Framing& framing;
        std::uint64_t offset, file_size;
        std::size_t record_size;  // of late, on average
    };

    Stretches(const Start& start, const Pace& pace)
        : start_{start},
          pace_{pace},
          next_{start.offset},
          record_size_{start.record_size},
          outcome_{start.offset} {}

    // In turn. Returns false if there is no stretch to give the block.
    bool claim(Block& block);
    // From any thread. It throws nothing, but leaves the stretch unsound.
    void load(Block& block) const;
    // In turn. Returns false, having emptied the block, if its stretch must be read again.
    bool confirm(Block& block);
    // The last thing that is done for each stretch.
    void release() { --claimed_; }

    bool is_settled() const { return claimed_ == 0; }
    bool has_failed() const { return has_failed_; }
    const Outcome& outcome() const { return outcome_; }

private:
    bool read(ByteBuffer& bytes, std::uint64_t offset, std::size_t count) const;
    void frame(Block& block) const;

    const Start start_;
    const Pace pace_;
    std::uint64_t next_;
    std::size_t size_ = 0;  // of the latest
    std::atomic<std::size_t> claimed_{0}, record_size_;
    std::atomic<bool> has_failed_{false};
    Outcome outcome_;
};

}  // namespace hornbill
