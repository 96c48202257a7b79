#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "base/byte_buffer.h"
#include "base/file.h"
#include "decode/layer.h"
#include "output/packet_log_options.h"

namespace hornbill {

// The files of `pcap-log`: a new one begins at the size limit or with another link type, and the
// oldest goes when there are too many. Even on a full disk, each ends with a whole packet.
class PcapRing {
public:
    explicit PcapRing(const PacketLogOptions& options);

    void add(Time time, LinkType link, Bytes packet);
    void flush();
    void close();

private:
    void open(Time time, LinkType link);
    std::string path_for(Time time) const;
    void write_out();
    void note_written(std::size_t size);

    const PacketLogOptions& options_;
    std::deque<std::string> paths_;  // the oldest first
    std::optional<OpenFile> file_;
    ByteBuffer unwritten_;
    std::vector<std::size_t> packet_ends_;  // in those bytes
    std::uint64_t size_ = 0;                // of what has been written, before compression
    LinkType link_{};
};

}  // namespace hornbill
