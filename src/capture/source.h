#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/byte_buffer.h"
#include "base/time.h"
#include "decode/layer.h"

namespace hornbill {

struct CapturedPacket {
    Bytes bytes;  // in the block's storage
    Time time;
    std::uint32_t wire_size;  // more than `bytes` if the snap length cut the packet
    LinkType link;
};

// A reusable run of packets, small enough to stay in the cache on its way to the workers.
struct Block {
    ByteBuffer storage;
    std::vector<CapturedPacket> packets;
    std::string file_name;  // all of a block's packets come from one file
};

class Source {
public:
    virtual ~Source() = default;

    // Replaces the block's packets with the next ones. Returns false, with none, at the end of the
    // input. Throws an Error if the input cannot be read. There may be none before the end too,
    // so that the caller can stop while a pipe is quiet or a filter drops everything.
    virtual bool fill(Block& block) = 0;
};

}  // namespace hornbill
