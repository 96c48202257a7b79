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

// Each frame is sent on with its Offloads, which the other interface then does.
class BridgeTap final : public PacketTap {
public:
    explicit BridgeTap(Interface& read)
        : PacketTap{read}, outlet_{socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0)} {
        if (link_ != LinkType::ethernet)
            throw Error{"copy-mode needs Ethernet, which {} is not", interface.name};
        constexpr int on = 1;
        if (!set_option(socket_.get(), SOL_PACKET, PACKET_VNET_HDR, on) ||
            !set_option(socket_.get(), SOL_PACKET, PACKET_AUXDATA, on))
            fail("set up copy-mode on");
        set_option(socket_.get(), SOL_PACKET, PACKET_IGNORE_OUTGOING, on);  // it only saves work
        Mailbox::enlarge_buffer(socket_.get(), interface.buffer_size);

        if (!outlet_ || !set_option(outlet_.get(), SOL_PACKET, PACKET_VNET_HDR, on))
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
        letters_.clear();
        for (std::size_t index = 0; index < block.packets.size(); ++index) {
            const CapturedPacket& packet = block.packets[index];
            if (packet.fate == Fate::drop && interface.copy == InterfaceSettings::Copy::ips)
                continue;
            Letter& letter = letters_.emplace_back();
            letter.offloads = envelope_of<Offloads>(block, index);
            if (packet.fate == Fate::rewrite) letter.offloads.flags = 0;  // its checksum is done
            letter.parts[1] = {const_cast<char*>(packet.bytes.data()), packet.bytes.size()};
        }
        send_letters();
    }

    // A copy-iface that has been renamed still takes packets, so no error would tell of it.
    bool attend() override {
        find_peer();
        return PacketTap::attend();
    }

    Counts counts() override {
        counts_.send_errors = send_errors_;
        return PacketTap::counts();
    }

private:
    struct Letter {
        Offloads offloads;
        std::array<iovec, 2> parts;
    };

    // The copy-iface has another index each time that it is made.
    int find_peer() { return peer_index_ = static_cast<int>(link_state(interface.copy_to).index); }

    void send_letters() {
        peer_.sll_ifindex = peer_index_;
        headers_.clear();
        for (Letter& letter : letters_) {
            letter.parts[0] = {&letter.offloads, sizeof letter.offloads};
            msghdr& header = headers_.emplace_back().msg_hdr;
            header.msg_name = &peer_;
            header.msg_namelen = sizeof peer_;
            header.msg_iov = letter.parts.data();
            header.msg_iovlen = letter.parts.size();
        }
        bool has_looked = false;
        for (std::size_t next = 0; next < headers_.size();) {
            const int sent = sendmmsg(outlet_.get(), &headers_[next],
                                      static_cast<unsigned>(headers_.size() - next), MSG_DONTWAIT);
            if (sent < 0 && errno == ENXIO && !std::exchange(has_looked, true)) {
                peer_.sll_ifindex = find_peer();
                continue;
            }
            if (sent <= 0) ++send_errors_;
            next += static_cast<std::size_t>(std::max(sent, 1));
        }
    }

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
        Bytes frame = after(mailbox_.message(index), sizeof offloads);
        if (const auto tag = stripped_tag(about.tp_status, about.tp_vlan_tpid, about.tp_vlan_tci)) {
            tagged_.assign(first(frame, tag_offset));
            tagged_.append({tag->data(), tag->size()});
            tagged_.append(after(frame, tag_offset));
            frame = tagged_.view();
            offloads.move_by(tag->size());
        }
        // Each datagram has a fate of its own. And Offloads cannot describe a tunnel, so the kernel
        // would refuse to cut up the segments in one.
        const auto parts = offloads.parts_of(frame, link_);
        if (!parts || !(offloads.joins_udp() || parts->is_in_tunnel())) {
            add_packet(block, frame, now, 0, link_, checksums_by(about.tp_status));
            add_envelope(block, offloads);
            return;
        }
        for (std::size_t part = 0; part < parts->count(); ++part) {
            const Bytes bytes = parts->append_packet(part, block.storage);
            block.packets.push_back({bytes, now, static_cast<std::uint32_t>(bytes.size()), link_});
            add_envelope(block, Offloads{});
        }
    }

    Mailbox mailbox_{largest_frame};
    ByteBuffer tagged_;
    std::atomic<int> peer_index_{0};

    // These belong to the thread that finishes blocks.
    Descriptor outlet_;
    sockaddr_ll peer_{.sll_family = AF_PACKET};
    std::vector<Letter> letters_;
    std::vector<mmsghdr> headers_;
    std::atomic<std::uint64_t> send_errors_{0};
};

}  // namespace

std::unique_ptr<PacketTap> open_bridge_tap(Interface& interface) {
    return std::make_unique<BridgeTap>(interface);
}

}  // namespace hornbill

#endif
