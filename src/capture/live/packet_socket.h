// Linux's AF_PACKET sockets: see packet(7).
#pragma once

#ifdef HAVE_LINUX

#include <array>

#include "base/descriptor.h"
#include "capture/filter.h"
#include "capture/live/tap.h"
#include "decode/joined_frame.h"

namespace hornbill {

// Linux's virtio_net_hdr, whose header file is not C++. With PACKET_VNET_HDR it comes before each
// frame, and says which checksum and which segmentation are still to be done.
struct Offloads {
    static constexpr std::uint8_t needs_checksum = 1;

    bool joins_udp() const { return segmentation == 5; }
    // For a frame that has grown in front of the IP header.
    void move_by(std::size_t distance);
    // Nothing unless the frame is a joined one.
    std::optional<JoinedFrame> parts_of(Bytes frame, LinkType link) const;

    std::uint8_t flags, segmentation;
    std::uint16_t header_size, segment_size, checksum_start, checksum_offset;
};

// Returns false, with the reason in `errno`, if the kernel refuses it.
bool attach_filter(int socket, std::span<const BpfInstruction> program);

// What the two taps on such a socket share: the link, the filter, fanout and the counters.
class PacketTap : public Tap {
public:
    int descriptor() const override { return socket_.get(); }
    void start() override;
    bool attend() override;
    void seal() override;
    Counts counts() override;

    // Shares the interface's packets with the others of the group. Without a number, it founds a
    // group. Returns the number.
    std::uint16_t join(std::optional<std::uint16_t> group);

protected:
    // The socket lets nothing through until `start`.
    explicit PacketTap(Interface& read);

    // For the end of the derived constructor.
    void bind_to_interface();
    [[noreturn]] void fail(std::string_view action) const;

    // The kernel takes the outer VLAN tag off each frame, and reports it beside the frame.
    static constexpr std::size_t tag_offset = 12;
    static std::optional<std::array<char, 4>> stripped_tag(std::uint32_t status, std::uint32_t type,
                                                           std::uint32_t control);

    Checksums checksums_by(std::uint32_t status) const;

    Descriptor socket_;
    LinkType link_ = LinkType::ethernet;
    bool is_loopback_ = false;
    bool is_cooked_ = false;  // the kernel takes off a link header that has no decoder
    Counts counts_;

private:
    std::vector<BpfInstruction> compile_filter() const;
    void set_filter(std::span<const BpfInstruction> program);

    int index_ = 0;
};

// Reads a TPACKET_V3 ring.
std::unique_ptr<PacketTap> open_ring_tap(Interface& interface, bool lends);
// For `copy-mode`: sends on what it receives.
std::unique_ptr<PacketTap> open_bridge_tap(Interface& interface);

}  // namespace hornbill

#endif
