#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_buffer.h"
#include "base/file.h"
#include "decode/layer.h"
#include "output/packet_log_options.h"

namespace hornbill {

// The files of `pcap-log`: a new one begins with each stamp, and the oldest goes when there are too
// many. Even on a full disk, each ends with a whole packet.
class PcapRing {
public:
    static constexpr std::size_t file_header_size = 24, record_header_size = 16;

    // Suricata's `mode: multi` keeps `max-files` for each of its workers, and so does this.
    PcapRing(PacketLogOptions options, std::size_t workers);

    void add(Bytes stamp, Time time, LinkType link, Bytes packet);
    void flush();
    void close();

private:
    void open(Bytes stamp);
    void write_out();
    void note_written(std::size_t size);

    PacketLogOptions options_;
    std::deque<std::string> paths_;  // the oldest first
    std::optional<OpenFile> file_;
    ByteBuffer unwritten_;
    std::vector<std::size_t> packet_ends_;  // in those bytes
    std::uint64_t size_ = 0;                // of what has been written, before compression
    std::string stamp_;
};

}  // namespace hornbill
