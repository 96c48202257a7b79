// draft-ietf-opsawg-pcapng.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "capture/source.h"

namespace hornbill::carve {

// One section, with an interface for each link type.
class PcapngWriter {
public:
    explicit PcapngWriter(OpenFile& file);

    // The comments are UTF-8.
    void add_packet(const CapturedPacket& packet, std::span<const std::string> comments);
    // Lines of a key log. Readers want them before their packets.
    void add_secrets(Bytes log);
    void add_block(std::uint32_t type, Bytes body);
    // After the last block.
    void flush();

private:
    std::size_t interface_of(LinkType link);

    OpenFile& file_;
    std::vector<LinkType> interfaces_;
    ByteBuffer body_, unwritten_;
};

}  // namespace hornbill::carve
