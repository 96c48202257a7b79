#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_buffer.h"
#include "base/stats.h"
#include "base/time.h"
#include "decode/layer.h"

namespace hornbill {

// What an inline source does with a packet. Of those of its layers, the last in this order counts.
enum class Fate : std::uint8_t { pass, bypass, rewrite, drop };

struct CapturedPacket {
    Bytes bytes;  // in the block's storage, unless a source lends its own
    Time time;
    std::uint32_t wire_size;  // more than `bytes` if the snap length cut the packet
    LinkType link;
    Fate fate = Fate::pass;
};

// A reusable run of packets, small enough to stay in the cache on its way to the workers.
struct Block {
    ByteBuffer storage;
    std::vector<CapturedPacket> packets;
    std::string file_name;  // all of a block's packets come from one file, or one interface

    // The rest is for live sources.
    bool is_live = false;
    std::uint16_t flow_space = 0;     // packets of different spaces never share a flow
    std::optional<Time> quiet_until;  // the time, if no packet tells it
    std::optional<std::size_t> tap;   // which of the source's sockets the packets came from
    ByteBuffer envelopes;             // what that socket needs to send each of them on
};

class Source {
public:
    virtual ~Source() = default;

    // Replaces the block's packets with the next ones. Returns false, with none, at the end of the
    // input. Throws an Error if the input cannot be read. There may be none before the end too,
    // so that the caller can stop while a pipe is quiet or a filter drops everything.
    virtual bool fill(Block& block) = 0;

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
    // From any thread: makes `fill` return soon.
    virtual void wake() {}
    // From any thread: the input is to end after what has arrived. Returns false if nothing is lost
    // by simply reading no more.
    virtual bool drain() { return false; }
    // From the thread that fills: the counters `capture.*`.
    virtual void report(Stats& /*stats*/) {}
};

}  // namespace hornbill
