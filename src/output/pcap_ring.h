#pragma once

#include <deque>
#include <memory>

#include "decode/layer.h"
#include "output/artefact_settings.h"

struct archive;

namespace hornbill {

// The files of `pcap-log`: a new one begins at the size limit or with another link type, and the
// oldest goes when there are too many.
class PcapRing {
public:
    explicit PcapRing(const PacketLogOptions& options);

    void add(Time time, LinkType link, Bytes packet);
    void flush();
    void close();

private:
    void open(Time time, LinkType link);
    std::string path_for(Time time) const;
    void check(bool succeeded);

    const PacketLogOptions& options_;
    std::deque<std::string> paths_;  // the oldest first
    std::unique_ptr<archive, int (*)(archive*)> file_;
    ByteBuffer unwritten_;
    std::uint64_t size_ = 0;
    LinkType link_{};
};

}  // namespace hornbill
