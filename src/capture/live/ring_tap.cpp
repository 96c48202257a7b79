// AF_PACKET with a TPACKET_V3 ring: the kernel fills blocks of shared memory, and hands each over
// when it is full or has waited for `block-timeout`.
#include "capture/live/packet_socket.h"

#ifdef HAVE_LINUX

#include <linux/if_packet.h>
#include <sys/mman.h>

#include <span>

namespace hornbill {
namespace {

class RingTap final : public PacketTap {
public:
    RingTap(Interface& read, bool lends, Messages& messages)
        : PacketTap{read, messages}, lends_{lends} {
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
        void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_SHARED | (interface.locked ? MAP_LOCKED : 0), socket_.get(), 0);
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
            has_lent_ = lends_ && !block.packets.empty();
            if (!has_lent_) give_back();
        }
    }

private:
    static Bytes view_of(std::span<const char> bytes) { return {bytes.data(), bytes.size()}; }

    std::atomic_ref<std::uint32_t> status() const {
        return std::atomic_ref{
            reinterpret_cast<tpacket_block_desc*>(&ring_[next_])->hdr.bh1.block_status};
    }

    void give_back() {
        status().store(TP_STATUS_KERNEL, std::memory_order_release);
        next_ = (next_ + interface.block_size) % ring_.size();
    }

    // Returns the distance to the next record.
    std::size_t list_packet(std::span<char> record, Block& block) const {
        const auto header = load_word<tpacket3_hdr>(view_of(record), 0);
        // Loopback shows each packet as it leaves, and again as it arrives.
        if (is_loopback_ &&
            load_word<sockaddr_ll>(view_of(record), sizeof header).sll_pkttype == PACKET_OUTGOING)
            return header.tp_next_offset;

        std::span<char> frame = record.subspan(header.tp_mac, header.tp_snaplen);
        const auto tag =
            stripped_tag(header.tp_status, header.hv1.tp_vlan_tpid, header.hv1.tp_vlan_tci);
        if (tag && link_ == LinkType::ethernet && frame.size() >= tag_offset) {
            frame = record.subspan(header.tp_mac - tag->size(), frame.size() + tag->size());
            std::ranges::copy(frame.subspan(tag->size(), tag_offset), frame.begin());
            std::ranges::copy(*tag, frame.subspan(tag_offset).begin());
        }
        block.packets.push_back(
            {view_of(frame), Time{Seconds{header.tp_sec} + Microseconds{header.tp_nsec / 1000}},
             static_cast<std::uint32_t>(frame.size()) + (header.tp_len - header.tp_snaplen),
             link_});
        return header.tp_next_offset;
    }

    bool lends_;
    bool has_lent_ = false;
    std::span<char> ring_;
    std::size_t next_ = 0;  // the offset of the oldest block that has not been given back
};

}  // namespace

std::unique_ptr<PacketTap> open_ring_tap(Interface& interface, bool lends, Messages& messages) {
    return std::make_unique<RingTap>(interface, lends, messages);
}

}  // namespace hornbill

#endif
