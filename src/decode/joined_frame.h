// With offloads, a kernel carries a run of TCP segments or UDP datagrams as one frame.
#pragma once

#include <optional>

#include "base/byte_buffer.h"
#include "decode/packet.h"

namespace hornbill {

// What the kernel says about such a frame.
struct Joint {
    std::uint8_t protocol;     // TCP or UDP
    std::size_t segment_size;  // of each payload but the last
    std::size_t header_at;     // that protocol's, which may be in a tunnel; 0 if it does not say
};

// Makes the packets that the frame stands for, as a network card would.
class JoinedFrame {
public:
    // Nothing if the headers are not as the kernel says. The frame must outlive this.
    static std::optional<JoinedFrame> of(Bytes frame, LinkType link, Joint joint);

    bool is_in_tunnel() const { return tunnel_.has_value(); }
    std::size_t count() const { return (payload_.size() + segment_size_ - 1) / segment_size_; }
    // With its own lengths, numbers and checksums. Returns the bytes in `out`.
    Bytes append_packet(std::size_t index, ByteBuffer& out) const;

private:
    // An IP header and the one after it.
    struct Level {
        Level(const Packet& packet, Bytes frame);
        void mend(std::span<char> packet, std::size_t index) const;

        Endpoints ends;
        std::size_t ip_at, content_at;
        std::uint16_t id;
        bool is_in_pppoe;
    };

    JoinedFrame(Bytes frame, const Packet& joined, std::size_t segment_size);

    Level joined_;
    std::optional<Level> tunnel_;
    Bytes headers_, payload_;
    std::size_t segment_size_;
    TcpFields tcp_;
};

}  // namespace hornbill
