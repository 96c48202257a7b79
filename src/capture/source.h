#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_buffer.h"
#include "base/stats.h"
#include "base/time.h"
#include "decode/layer.h"
#include "flow/verdict.h"

namespace hornbill {

// What an inline source does with a packet. Of those of its layers, the last in this order counts.
enum class Fate : std::uint8_t { pass, bypass, rewrite, drop };

struct CapturedPacket {
    Bytes bytes;  // in the block's storage, unless a source lends its own
    Time time;
    std::uint32_t wire_size;  // more than `bytes` if the snap length cut the packet
    LinkType link;
    Fate fate = Fate::pass;
    Checksums checksums = Checksums::final;
    std::uint16_t nanoseconds = 0;  // that a file has beyond `time`, for a copy of the packet
};

// A reusable run of packets.
struct Block {
    // A part of a file, whose packets are those that start in it.
    struct Stretch {
        // Where they lie, how many they are before any filter, and the time of the last.
        struct Records {
            std::uint64_t begin, end, count;
            Time latest;
        };

        std::uint64_t begin, end;
        std::optional<Records> records{};
    };

    // A packet's number in its file, as Wireshark shows it.
    std::uint64_t frame_of(std::size_t packet) const {
        return first_frame + (places.empty() ? packet : places[packet]);
    }

    ByteBuffer storage;
    std::vector<CapturedPacket> packets;
    std::vector<Mark> marks;  // that rules have given those; empty if none has any
    std::string file_name;    // all of a block's packets come from one file, or one interface
    std::optional<Stretch> stretch;  // if `Source::fill` has left the reading to `Source::load`
    std::uint64_t first_frame = 1;
    std::vector<std::uint32_t> places;  // under a filter, the index that each packet had before it
    bool is_renumbered = false;         // by a filter or by further files: `pcap_cnt` is no frame
    std::string secrets;                // lines of a key log, which come before the packets
    bool has_all_secrets = false;       // with those: no later block will have any

    // The rest is for live sources.
    bool is_live = false;
    bool is_inline = false;           // its packets travel on only once it is finished
    std::uint16_t flow_space = 0;     // packets of different spaces never share a flow
    std::optional<Time> quiet_until;  // the time, if no packet tells it
    std::optional<std::size_t> tap;   // which of the source's sockets the packets came from
    ByteBuffer split_frames;          // beside a ring: the packets that joined frames stand for
    ByteBuffer envelopes;             // what that socket needs to send each of them on
    // Each packet's, if those of several have been merged.
    std::vector<const std::string*> interfaces;
};

// How a source is going to be read.
struct Pace {
    std::size_t readers = 1;
    // The most that a block should hold. These stay in one core's cache.
    std::size_t packets = 512, bytes = std::size_t{256} << 10U;
    std::size_t idle_threads = 0;  // that may call `read_ahead`
    bool may_wait = true;          // or `fill` leaves that to `wait`
};

class Source {
public:
    virtual ~Source() = default;

    // Replaces the block's packets with the next ones. Returns false, with none, at the end of the
    // input. Throws an Error if the input cannot be read. There may be none before the end too,
    // so that the caller can stop while a pipe is quiet or a filter drops everything.
    virtual bool fill(Block& block) = 0;

    // The next four let several threads read files.

    // Before the first block.
    virtual void set_pace(const Pace& /*pace*/) {}
    // From any thread, for a block that has a stretch.
    virtual void load(Block& /*block*/) {}
    // Then for those blocks in their order, while others are being filled. It may empty one, whose
    // packets then come in a later block.
    virtual void confirm(Block& /*block*/) {}
    // From any thread with nothing else to do: a moment's work on input that is yet to come.
    // Returns false if there is none.
    virtual bool read_ahead() { return false; }

    // From any one thread: what was found in this many packets is in the logs.
    virtual void note_logged(std::uint64_t /*packets*/) {}
    // After the last block, if nothing has failed.
    virtual void note_success() {}

    // The rest is for live sources.

    // Before the first block.
    virtual void start() {}
    // For each block in turn, from any one thread, once its packets have their fates.
    virtual void finish(const Block& /*block*/) {}
    // From that thread, after the last block.
    virtual void close() {}
    // From the thread that fills: until there may be packets, and for no longer than this.
    virtual void wait(std::chrono::milliseconds /*patience*/) {}
    // From any thread, between two calls of `fill`: no packet that is yet to come is older than
    // this, but for those that are inline. None if only the latest packet's time tells that.
    virtual std::optional<Time> complete_until() { return std::nullopt; }
    // From any thread: makes `fill` or `wait` return soon.
    virtual void wake() {}
    // From any thread: the input is to end after what has arrived. Returns false if nothing is lost
    // by simply reading no more.
    virtual bool drain() { return false; }
    // From the thread that fills: the counters `capture.*`.
    virtual void report(Stats& /*stats*/) {}
};

}  // namespace hornbill
