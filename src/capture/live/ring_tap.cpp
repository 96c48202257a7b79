// AF_PACKET with a TPACKET_V3 ring: the kernel fills blocks of shared memory, and hands each over
// when it is full or has waited for `block-timeout`.
#include "capture/live/packet_socket.h"

#ifdef HAVE_LINUX

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <sys/mman.h>

#include <bit>
#include <span>

#include "base/cursor.h"

namespace hornbill {
namespace {

class RingTap final : public PacketTap {
public:
    RingTap(Interface& read, bool lends) : PacketTap{read}, lends_{lends} {
        ask_for_offloads();
        constexpr unsigned frame_size = 2048;  // this version only checks it
        constexpr unsigned room_for_a_tag = 4;
        const auto block_size = static_cast<unsigned>(interface.block_size);
        const auto blocks = static_cast<unsigned>(interface.buffer_size / block_size);
        const tpacket_req3 shape{
            .tp_block_size = block_size,
            .tp_block_nr = blocks,
            .tp_frame_size = frame_size,
            .tp_frame_nr = block_size / frame_size * blocks,
            .tp_retire_blk_tov = static_cast<unsigned>(interface.block_timeout.count())};
        if (!set_option(socket_.get(), SOL_PACKET, PACKET_VERSION, int{TPACKET_V3}) ||
            !set_option(socket_.get(), SOL_PACKET, PACKET_RESERVE, room_for_a_tag) ||
            !set_option(socket_.get(), SOL_PACKET, PACKET_RX_RING, shape))
            fail("make a ring of that ring-size for");
        bind_to_interface();

        const std::size_t size = interface.block_size * blocks;
        void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, socket_.get(), 0);
        if (memory == MAP_FAILED) fail("map the ring of");
        ring_ = {static_cast<char*>(memory), size};
    }
    ~RingTap() override { munmap(ring_.data(), ring_.size()); }

    void receive(Block& block) override {
        if (std::exchange(has_lent_, false)) give_back();
        while (block.packets.empty() &&
               (status().load(std::memory_order_acquire) & TP_STATUS_USER) != 0) {
            std::span<char> bytes = ring_.subspan(next_, interface.block_size);
            const auto header = load_word<tpacket_block_desc>(view_of(bytes), 0).hdr.bh1;
            if (!lends_) {
                block.storage.assign(view_of(bytes.first(header.blk_len)));
                bytes = block.storage.writable();
            }
            std::size_t offset = header.offset_to_first_pkt;
            for (std::uint32_t count = 0; count < header.num_pkts; ++count)
                offset += list_packet(bytes.subspan(offset), block);
            settle_datagrams(block);
            has_lent_ = lends_ && !block.packets.empty();
            if (!has_lent_) give_back();
        }
    }

    // The kernel counts the packets of the block that it is filling. It may have stamped one that
    // it has not yet put there.
    Time complete_until(Time now) const override {
        const bool is_empty = packet_count().load(std::memory_order_acquire) == 0;
        return is_empty ? now - std::chrono::milliseconds{1} : Time::min();
    }

private:
    static Bytes view_of(std::span<const char> bytes) { return {bytes.data(), bytes.size()}; }

    // Before Linux 6.2, a socket that asked would lose each joined UDP frame. The nearest sign of a
    // later kernel is PACKET_VNET_HDR_SZ, of 6.4.
    void ask_for_offloads() {
        constexpr int packet_vnet_hdr_sz = 24;
        int value = 0;
        socklen_t size = sizeof value;
        has_offloads_ =
            !is_cooked_ &&
            getsockopt(socket_.get(), SOL_PACKET, packet_vnet_hdr_sz, &value, &size) == 0 &&
            set_option(socket_.get(), SOL_PACKET, PACKET_VNET_HDR, 1);
    }

    tpacket_hdr_v1& oldest_block() const {
        return reinterpret_cast<tpacket_block_desc*>(&ring_[next_])->hdr.bh1;
    }
    std::atomic_ref<std::uint32_t> status() const {
        return std::atomic_ref{oldest_block().block_status};
    }
    std::atomic_ref<std::uint32_t> packet_count() const {
        return std::atomic_ref{oldest_block().num_pkts};
    }

    void give_back() {
        packet_count().store(0, std::memory_order_relaxed);
        status().store(TP_STATUS_KERNEL, std::memory_order_release);
        next_ = (next_ + interface.block_size) % ring_.size();
    }

    // Returns the distance to the next record.
    std::size_t list_packet(std::span<char> record, Block& block) {
        const auto header = load_word<tpacket3_hdr>(view_of(record), 0);
        const auto sender = load_word<sockaddr_ll>(view_of(record), sizeof header);
        // The kernel leaves the record of a frame unwritten if Offloads cannot describe it, and
        // counts a drop. Loopback shows each packet as it leaves, and again as it arrives.
        if ((header.tp_status & TP_STATUS_USER) == 0 ||
            (is_loopback_ && sender.sll_pkttype == PACKET_OUTGOING))
            return header.tp_next_offset;

        Offloads offloads{};
        if (has_offloads_)
            offloads = load_word<Offloads>(view_of(record), header.tp_mac - sizeof offloads);
        std::span<char> frame = record.subspan(header.tp_mac, header.tp_snaplen);
        const auto grow_by = [&](std::size_t size) {
            frame = record.subspan(header.tp_mac - size, frame.size() + size);
            offloads.move_by(size);
        };
        LinkType link = link_;
        const auto tag =
            stripped_tag(header.tp_status, header.hv1.tp_vlan_tpid, header.hv1.tp_vlan_tci);
        if (tag && link == LinkType::ethernet && frame.size() >= tag_offset) {
            grow_by(tag->size());
            std::ranges::copy(frame.subspan(tag->size(), tag_offset), frame.begin());
            std::ranges::copy(*tag, frame.subspan(tag_offset).begin());
        } else if (link == LinkType::raw && !is_ip(ntohs(sender.sll_protocol))) {
            const auto cooked = cooked_header(sender);
            grow_by(cooked.size());
            std::ranges::copy(cooked, frame.begin());
            link = LinkType::linux_cooked;
        }
        const CapturedPacket packet{
            view_of(frame),
            Time{Seconds{header.tp_sec} + Microseconds{header.tp_nsec / 1000}},
            static_cast<std::uint32_t>(frame.size()) + (header.tp_len - header.tp_snaplen),
            link,
            Fate::pass,
            checksums_by(header.tp_status)};
        if (!offloads.joins_udp() || !list_datagrams(packet, offloads, block))
            block.packets.push_back(packet);
        return header.tp_next_offset;
    }

    static bool is_ip(std::uint16_t type) { return type == ETH_P_IP || type == ETH_P_IPV6; }

    // That of LINKTYPE_LINUX_SLL. The kernel leaves room for it before a frame without a header.
    static std::array<char, 16> cooked_header(const sockaddr_ll& sender) {
        std::array<std::uint16_t, 8> words{htons(sender.sll_pkttype), htons(sender.sll_hatype)};
        words.back() = sender.sll_protocol;
        return std::bit_cast<std::array<char, 16>>(words);
    }

    bool list_datagrams(const CapturedPacket& frame, const Offloads& offloads, Block& block) {
        const auto parts = offloads.parts_of(frame.bytes, frame.link);
        for (std::size_t index = 0; parts && index < parts->count(); ++index) {
            const Bytes bytes = parts->append_packet(index, block.split_frames);
            datagrams_.push_back(block.packets.size());
            block.packets.push_back(
                {bytes, frame.time, static_cast<std::uint32_t>(bytes.size()), frame.link});
        }
        return parts.has_value();
    }

    // Their buffer may have moved as it grew.
    void settle_datagrams(Block& block) {
        Cursor in{block.split_frames.view()};
        for (const std::size_t index : datagrams_)
            block.packets[index].bytes = in.take(block.packets[index].bytes.size());
        datagrams_.clear();
    }

    bool lends_;
    bool has_lent_ = false, has_offloads_ = false;
    std::vector<std::size_t> datagrams_;  // which of the block's packets are in `split_frames`
    std::span<char> ring_;
    std::size_t next_ = 0;  // the offset of the oldest block that has not been given back
};

}  // namespace

std::unique_ptr<PacketTap> open_ring_tap(Interface& interface, bool lends) {
    return std::make_unique<RingTap>(interface, lends);
}

}  // namespace hornbill

#endif
