#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "codec/digests.h"
#include "protocol/body.h"

namespace hornbill {

// What the rules and outputs want of files, besides their content.
struct FileNeeds {
    DigestKinds digests;
    bool type = false;     // by libmagic
    bool storage = false;  // some may go to the file store
    bool whole = false;    // they are followed past body limits and the stream depth

    bool operator==(const FileNeeds&) const = default;
};

// A file that a protocol carries. The rule buffer `file.data` is its content.
class File {
public:
    struct Settings {
        Body::Settings content;
        FileNeeds needs;
    };

    static constexpr std::size_t longest_name = 4096;

    File(Memory& memory, Direction direction, Bytes file_name, const Settings& settings);

    // These do nothing once the file is closed.
    void append(Bytes bytes);
    // The capture lacks this much of it. The file goes on, but can no longer be whole.
    void skip(std::uint64_t size);
    void close();
    // Ends a file of which the rest will not be seen.
    void truncate();
    // It lacks some of itself in a way that Suricata does not count as truncated, as when a
    // response ends before its length. A file that has to be whole does count so.
    void fall_short() { truncated_ = truncated_ || (must_be_whole_ && !closed_); }
    // What is appended from here on counts for the size, digests and storage, but is no `content`.
    void hide_rest() { is_hidden_ = true; }
    // Rules have had all that they will get of the content.
    void close_content();

    Direction direction() const { return content.direction(); }
    bool closed() const { return closed_; }
    bool truncated() const { return truncated_; }
    bool has_gaps() const { return has_gaps_; }
    std::uint64_t size() const { return content.size() + unseen_; }
    // A packet of the other direction may end and log a file before rules have seen its end.
    bool is_done_with() const { return notes.logged && notes.inspected; }
    // Null before the file is closed, or if none is needed.
    const Digests* digests() const { return closed() ? digests_.get() : nullptr; }
    // The first bytes, once they are enough to tell the file's type, if that is needed.
    std::optional<Bytes> sample() const;

    // The unpacked form, if rules should look at it now. It keeps step with the content.
    Body* unpacked_if_due(bool flow_ends) const;
    void mark_inspected(bool flow_ends);

    ByteBuffer name;
    Body content;
    // For rules, the content of a file that is itself compressed, as far as it could be unpacked.
    Owned<Body> unpacked;
    bool is_all_unpacked = false;  // so rules need not see `content`; each `append` clears it
    // The first and last byte of the whole file that this is a part of.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> range;

    // The engine's notes.
    struct Notes {
        enum class Storage : std::uint8_t { undecided, wanted, unwanted };

        explicit Notes(Memory& memory) : type{memory}, unsaved{memory}, sids{&memory} {}

        ByteBuffer type;
        ByteBuffer unsaved;              // content that the file store has yet to take
        PoolVector<std::uint32_t> sids;  // of the rules that asked for it to be stored
        std::uint64_t spool = 0;         // the number of its temporary file, once it has one
        std::uint64_t number = 0;        // in the store, once it is wanted
        Storage storage = Storage::undecided;
        bool logged = false;
        bool inspected = false;  // since it was closed
    } notes;

private:
    Owned<Digests> digests_;
    ByteBuffer sample_;
    std::uint64_t unseen_ = 0;  // bytes that are missing or hidden
    bool needs_sample_, must_be_whole_;
    bool closed_ = false;
    bool is_hidden_ = false;
    bool truncated_ = false;
    bool has_gaps_ = false;
};

}  // namespace hornbill
