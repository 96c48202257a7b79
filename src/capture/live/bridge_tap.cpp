// AF_PACKET's `copy-mode`. It uses no ring: TPACKET_V3 would hold each packet up for its block's
// timeout, and the slots of TPACKET_V2 are too small for offloaded frames.
#include "capture/live/packet_socket.h"

#ifdef HAVE_LINUX

#include <cerrno>

#include "base/error.h"
#include "base/wall_clock.h"
#include "capture/live/mailbox.h"

namespace hornbill {
namespace {

// Linux's virtio_net_hdr, whose header file is not C++. It says which checksum and which
// segmentation are still to be done, so that the interface that sends the frame on does them.
struct Offloads {
    std::uint8_t flags, segmentation;
    std::uint16_t header_size, segment_size, checksum_start, checksum_offset;
};

class BridgeTap final : public PacketTap {
public:
    BridgeTap(Interface& read, Messages& messages)
        : PacketTap{read, messages}, outlet_{socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0)} {
        if (link_ != LinkType::ethernet)
            throw Error{"copy-mode needs Ethernet, which {} is not", interface.name};
        constexpr int on = 1;
        if (!set_option(socket_.get(), SOL_PACKET, PACKET_VNET_HDR, on) ||
            !set_option(socket_.get(), SOL_PACKET, PACKET_AUXDATA, on))
            fail("set up copy-mode on");
        set_option(socket_.get(), SOL_PACKET, PACKET_IGNORE_OUTGOING, on);  // it only saves work
        Mailbox::enlarge_buffer(socket_.get(), interface.buffer_size);

        sockaddr_ll peer{.sll_family = AF_PACKET, .sll_ifindex = index_of(interface.copy_to)};
        if (!outlet_ || !set_option(outlet_.get(), SOL_PACKET, PACKET_VNET_HDR, on) ||
            bind(outlet_.get(), as_socket_address(peer), sizeof peer) != 0)
            fail("open the copy-iface of");
        const auto size = static_cast<int>(interface.buffer_size);
        if (!set_option(outlet_.get(), SOL_SOCKET, SO_SNDBUFFORCE, size))
            set_option(outlet_.get(), SOL_SOCKET, SO_SNDBUF, size);
        bind_to_interface();
    }

    void receive(Block& block) override {
        const int count = mailbox_.collect(socket_.get());
        if (count < 0 && errno != EAGAIN && errno != ENETDOWN) ++counts_.errors;
        if (count <= 0) return;
        const Time now = wall_clock();
        for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index)
            // What leaves through this interface is what the other one has received.
            if (mailbox_.sender(index).sll_pkttype != PACKET_OUTGOING) take(index, now, block);
        settle_packets(block);
    }

    void finish(const Block& block) override {
        std::size_t count = 0;
        for (std::size_t index = 0; index < block.packets.size(); ++index) {
            const CapturedPacket& packet = block.packets[index];
            if (packet.fate == Fate::drop && interface.copy == InterfaceSettings::Copy::ips)
                continue;
            offloads_[count] = envelope_of<Offloads>(block, index);
            if (packet.fate == Fate::rewrite) offloads_[count].flags = 0;  // its checksum is done
            parts_[count] = {{{&offloads_[count], sizeof(Offloads)},
                              {const_cast<char*>(packet.bytes.data()), packet.bytes.size()}}};
            messages_[count].msg_hdr.msg_iov = parts_[count].data();
            messages_[count].msg_hdr.msg_iovlen = parts_[count].size();
            ++count;
        }
        for (std::size_t next = 0; next < count;) {
            const int sent = sendmmsg(outlet_.get(), &messages_[next],
                                      static_cast<unsigned>(count - next), MSG_DONTWAIT);
            if (sent <= 0) ++send_errors_;
            next += static_cast<std::size_t>(std::max(sent, 1));
        }
    }

    Counts counts() override {
        counts_.send_errors = send_errors_;
        return PacketTap::counts();
    }

private:
    void take(std::size_t index, Time now, Block& block) {
        const msghdr& header = mailbox_.header(index);
        const cmsghdr* note = CMSG_FIRSTHDR(&header);
        if ((header.msg_flags & MSG_TRUNC) != 0 || note == nullptr) {
            ++counts_.errors;
            return;
        }
        tpacket_auxdata about{};
        std::memcpy(&about, CMSG_DATA(note), sizeof about);
        auto offloads = load_word<Offloads>(mailbox_.message(index), 0);
        const Bytes frame = after(mailbox_.message(index), sizeof offloads);
        if (const auto tag = stripped_tag(about.tp_status, about.tp_vlan_tpid, about.tp_vlan_tci)) {
            for (std::uint16_t* offset : {&offloads.header_size, &offloads.checksum_start})
                if (*offset != 0) *offset = static_cast<std::uint16_t>(*offset + tag->size());
            add_packet(
                block,
                {first(frame, tag_offset), {tag->data(), tag->size()}, after(frame, tag_offset)},
                now, 0, link_);
        } else {
            add_packet(block, {frame}, now, 0, link_);
        }
        add_envelope(block, offloads);
    }

    Mailbox mailbox_;
    Descriptor outlet_;
    std::array<Offloads, Mailbox::most_messages> offloads_{};
    std::array<std::array<iovec, 2>, Mailbox::most_messages> parts_{};
    std::array<mmsghdr, Mailbox::most_messages> messages_{};
    std::atomic<std::uint64_t> send_errors_{0};
};

}  // namespace

std::unique_ptr<PacketTap> open_bridge_tap(Interface& interface, Messages& messages) {
    return std::make_unique<BridgeTap>(interface, messages);
}

}  // namespace hornbill

#endif
