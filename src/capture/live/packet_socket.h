// Linux's AF_PACKET sockets: see packet(7).
#pragma once

#ifdef HAVE_LINUX

#include <array>

#include "base/descriptor.h"
#include "capture/filter.h"
#include "capture/live/tap.h"

namespace hornbill {

// What the two taps on such a socket share: the link, the filter, fanout and the counters.
class PacketTap : public Tap {
public:
    int descriptor() const override { return socket_.get(); }
    void start() override;
    void attend() override;
    void seal() override;
    Counts counts() override;

    // Shares the interface's packets with the others of the group. Without a number, it founds a
    // group. Returns the number.
    std::uint16_t join(std::optional<std::uint16_t> group);

protected:
    // The socket lets nothing through until `start`.
    PacketTap(Interface& read, Messages& messages);

    // For the end of the derived constructor.
    void bind_to_interface();
    // Throws an Error if it is unknown or down.
    int index_of(const std::string& name) const;
    [[noreturn]] void fail(std::string_view action) const;

    // The kernel takes the outer VLAN tag off each frame, and reports it beside the frame.
    static constexpr std::size_t tag_offset = 12;
    static std::optional<std::array<char, 4>> stripped_tag(std::uint32_t status, std::uint32_t type,
                                                           std::uint32_t control);

    Descriptor socket_;
    LinkType link_ = LinkType::ethernet;
    bool is_loopback_ = false;
    Counts counts_;

private:
    void set_filter(std::span<const BpfInstruction> program);

    Messages& messages_;
    int index_ = 0;
    std::vector<BpfInstruction> filter_;
};

// Reads a TPACKET_V3 ring.
std::unique_ptr<PacketTap> open_ring_tap(Interface& interface, bool lends, Messages& messages);
// For `copy-mode`: sends on what it receives.
std::unique_ptr<PacketTap> open_bridge_tap(Interface& interface, Messages& messages);

}  // namespace hornbill

#endif
