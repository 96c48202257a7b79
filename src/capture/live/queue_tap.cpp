// NFQUEUE: the firewall holds each packet until it is given a verdict.
#include "base/error.h"
#include "capture/live/tap.h"

#ifdef HAVE_NFQUEUE

#include <arpa/inet.h>
#include <libmnl/libmnl.h>
#include <libnetfilter_queue/libnetfilter_queue.h>
#include <linux/netfilter.h>
#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <cerrno>
#include <fstream>

#include "base/cursor.h"
#include "base/text.h"
#include "base/wall_clock.h"
#include "capture/live/mailbox.h"
#include "decode/checksum.h"
#include "decode/decoder.h"
#include "decode/store.h"

namespace hornbill {
namespace {

constexpr std::uint32_t to_queue(std::uint16_t number) {
    return std::uint32_t{number} << 16U | NF_QUEUE;
}

bool is_plain_tcp(Bytes datagram) {
    const Layer wire{.bytes = datagram, .link = LinkType::raw};
    return decode_outside_of_tunnels(wire).is_tcp();
}

// The length of a netlink attribute has 16 bits, and counts its header of 4 bytes.
constexpr std::size_t most_copied = UINT16_MAX - 4;
// Full segments of this size are copied whole, with the headers of IPv6 and TCP (RFC 6691).
constexpr std::uint16_t largest_mss = most_copied - 40 - 20;

// In a network that a user namespace owns, recent kernels drop a packet that a verdict changes.
bool may_change_packets(int socket) {
    constexpr ino_t initial_user_namespace = 0xeffffffd;  // Linux's USER_NS_INIT_INO
    const Descriptor network{ioctl(socket, SIOCGSKNS)};
    const Descriptor owner{ioctl(network.get(), NS_GET_USERNS)};
    struct stat about{};
    return fstat(owner.get(), &about) == 0 && about.st_ino == initial_user_namespace;
}

// Whether it is a SYN that invites segments too long for a queue, as those on loopback do. One
// that is signed or damaged cannot be changed.
bool needs_clamping(const Layer& wire) {
    const Packet packet = decode_outside_of_tunnels(wire);
    return packet.is_tcp() && packet.tcp.has(tcp_flag::syn) && packet.tcp.mss > largest_mss &&
           !packet.tcp.authenticated && transport_checksum(packet) == Checksum::right;
}

// Returns a copy, in `out`, of such a SYN that offers `largest_mss`.
Bytes clamp_mss(Bytes syn, ByteBuffer& out) {
    const Layer wire{.bytes = syn, .link = LinkType::raw};
    const Packet packet = decode_outside_of_tunnels(wire);
    std::array<char, 4> option{2, 4};  // RFC 9293, section 3.2
    store_be16(option, 2, packet.tcp.mss.value_or(0));
    const auto options_at =
        static_cast<std::size_t>(packet.transport_header.data() - syn.data()) + 20;
    out.assign(syn);
    store_be16(out.writable(), syn.find({option.data(), option.size()}, options_at) + 2,
               largest_mss);
    renew_transport_checksum(packet, out.writable());
    return out.view();
}

struct Ticket {
    std::uint32_t id, mark;
    bool needs_clamping;
};

struct Decision {
    std::uint32_t verdict, mark;
    Bytes new_bytes{};

    bool operator==(const Decision&) const = default;
};

class QueueTap final : public Tap {
public:
    QueueTap(Interface& queue, Messages& messages)
        : Tap{queue},
          settings_{queue.queue},
          messages_{messages},
          number_{parse_integer<std::uint16_t>(interface.name).value()},
          socket_{mnl_socket_open2(NETLINK_NETFILTER, SOCK_CLOEXEC), mnl_socket_close} {
        if (!socket_ || mnl_socket_bind(socket_.get(), 0, MNL_SOCKET_AUTOPID) != 0) fail("open");
        Mailbox::enlarge_buffer(descriptor(), interface.buffer_size);
        set_option(descriptor(), SOL_NETLINK, NETLINK_NO_ENOBUFS, 1);
        bind_queue();
        may_clamp_ = may_change_packets(descriptor());
        drop_table_.open("/proc/net/netfilter/nfnetlink_queue");
        // While the rules are compiled, packets wait; or with fail-open they pass.
        if (!settings_.fail_open) set_length(settings_.length);
    }

    int descriptor() const final { return mnl_socket_get_fd(socket_.get()); }

    void start() override { set_length(settings_.length); }

    void receive(Block& block) override {
        collect(block);
        while (!to_be_split_.empty()) {
            while (collect(block)) {
            }
            have_kernel_split();
            if (block.packets.empty()) collect(block);
        }
        settle_packets(block);
        counts_.packets += block.packets.size();
    }

    // A verdict in a batch covers all earlier packets, so a run of equal ones needs only its last.
    void finish(const Block& block) override {
        for (std::size_t index = 0; index < block.packets.size(); ++index) {
            const Decision decision = decide(block, index);
            const Bytes bytes = decision.new_bytes;
            if (bytes.empty() && index + 1 < block.packets.size() &&
                decision == decide(block, index + 1))
                continue;
            nlmsghdr* message =
                begin(verdicts_, bytes.empty() ? NFQNL_MSG_VERDICT_BATCH : NFQNL_MSG_VERDICT,
                      bytes.size());
            nfq_nlmsg_verdict_put(message, static_cast<int>(envelope_of<Ticket>(block, index).id),
                                  static_cast<int>(decision.verdict));
            nfq_nlmsg_verdict_put_mark(message, decision.mark);
            if (!bytes.empty())
                nfq_nlmsg_verdict_put_pkt(message, bytes.data(),
                                          static_cast<std::uint32_t>(bytes.size()));
            verdicts_.commit(message->nlmsg_len);
            // The socket's buffer would not hold many whole packets.
            if (!bytes.empty() || index + 1 == block.packets.size()) send_verdicts();
        }
    }

    // What the kernel turns away from then on is no loss of this run's.
    void seal() override {
        count_drops();
        is_sealed_ = true;
        set_length(0);
    }

    // From here on, a firewall rule with `--queue-bypass` lets packets pass.
    void close() override {
        configure([](nlmsghdr* message) {
            nfq_nlmsg_cfg_put_cmd(message, AF_UNSPEC, NFQNL_CFG_CMD_UNBIND);
        });
    }

    Counts counts() override {
        if (!is_sealed_) count_drops();
        Counts all = counts_;
        all.packets += all.drops;
        return all;
    }

private:
    void count_drops() {
        drop_table_.clear();
        drop_table_.seekg(0);
        for (std::array<std::uint64_t, 9> row{}; drop_table_;) {
            for (std::uint64_t& cell : row) drop_table_ >> cell;
            if (!drop_table_ || row[0] != number_) continue;
            // Those for which the queue had no room, and those for which the socket had none.
            counts_.drops = row[5] + row[6];
            return;
        }
        ++counts_.failed_readings;
    }

    // Returns whether anything had arrived.
    bool collect(Block& block) {
        const int count = mailbox_.collect(descriptor());
        if (count < 0 && errno != EAGAIN && errno != ENOBUFS) fail("read");
        if (count <= 0) return false;
        const Time now = wall_clock();
        for (int index = 0; index < count; ++index) {
            const Bytes datagram = mailbox_.message(static_cast<std::size_t>(index));
            auto left = static_cast<int>(datagram.size());
            for (const auto* message = reinterpret_cast<const nlmsghdr*>(datagram.data());
                 mnl_nlmsg_ok(message, left); message = mnl_nlmsg_next(message, &left))
                take(*message, now, block);
        }
        return true;
    }

    // Joined TCP is many times cheaper than its segments. But a queue does not say where joined
    // datagrams end, and copies only 64 KiB of a frame. So at the first such frame the kernel is
    // told to split all, and that frame and those behind it go through the queue again.
    void have_kernel_split() {
        if (!std::exchange(kernel_splits_, true))
            messages_.info("queue {} has joined UDP or BIG TCP, so the kernel splits its frames",
                           number_);
        configure([&](nlmsghdr* message) {
            mnl_attr_put_u32(message, NFQA_CFG_FLAGS, 0);
            mnl_attr_put_u32(message, NFQA_CFG_MASK, htonl(NFQA_CFG_F_GSO));
            nfq_nlmsg_cfg_put_qmaxlen(message, settings_.length);
        });
        for (const std::uint32_t id : std::exchange(to_be_split_, {}))
            send_verdict(id, to_queue(number_));
        if (is_sealed_) set_length(0);
    }

    // What cannot be inspected must not pass.
    void drop_overlong(std::uint32_t id) {
        send_verdict(id, NF_DROP);
        ++counts_.packets;
        if (++counts_.errors == 1)
            messages_.warning(
                "queue {} drops packets of over {} bytes, whose end the kernel does not show; "
                "send shorter datagrams, or for TCP lower the interface's MTU to 65000",
                number_, most_copied);
    }

    void send_verdict(std::uint32_t id, std::uint32_t verdict) {
        send(NFQNL_MSG_VERDICT, "give verdicts to", [&](nlmsghdr* message) {
            nfq_nlmsg_verdict_put(message, static_cast<int>(id), static_cast<int>(verdict));
        });
    }

    void send_verdicts() {
        if (mnl_socket_sendto(socket_.get(), verdicts_.view().data(), verdicts_.size()) < 0)
            fail("give verdicts to");
        verdicts_.clear();
    }

    nlmsghdr* begin(ByteBuffer& out, int type, std::size_t payload_size = 0) const {
        const std::span<char> room = out.room(256 + payload_size);
        std::ranges::fill(room, '\0');  // libmnl leaves its padding as it finds it
        return nfq_nlmsg_put(room.data(), type, number_);
    }

    template <typename Fill>
    void send(int type, std::string_view action, Fill fill) {
        ByteBuffer buffer;
        nlmsghdr* message = begin(buffer, type);
        fill(message);
        if (mnl_socket_sendto(socket_.get(), message, message->nlmsg_len) < 0) fail(action);
    }

    template <typename Fill>
    void configure(Fill fill) {
        send(NFQNL_MSG_CONFIG, "set up", fill);
    }

    void set_length(std::uint32_t length) {
        configure([&](nlmsghdr* message) { nfq_nlmsg_cfg_put_qmaxlen(message, length); });
    }

    // With no room in the queue yet, the first thing to read is the answer.
    void bind_queue() {
        configure([&](nlmsghdr* message) {
            const std::uint32_t flags =
                htonl(NFQA_CFG_F_GSO | (settings_.fail_open ? NFQA_CFG_F_FAIL_OPEN : 0));
            message->nlmsg_flags |= NLM_F_ACK;
            nfq_nlmsg_cfg_put_cmd(message, AF_UNSPEC, NFQNL_CFG_CMD_BIND);
            nfq_nlmsg_cfg_put_params(message, NFQNL_COPY_PACKET, UINT16_MAX);
            nfq_nlmsg_cfg_put_qmaxlen(message, 0);
            mnl_attr_put_u32(message, NFQA_CFG_FLAGS, flags);
            mnl_attr_put_u32(message, NFQA_CFG_MASK, flags);
        });
        if (mailbox_.collect(descriptor()) > 0) {
            const Bytes answer = mailbox_.message(0);
            if (mnl_cb_run(answer.data(), answer.size(), 0, 0, nullptr, nullptr) >= 0) return;
        }
        if (errno != EPERM) fail("bind");
        throw Error{
            "not permitted to bind queue {}: either another program has it, or this one needs "
            "root or the capability CAP_NET_ADMIN",
            number_};
    }

    // Other messages are complaints of verdicts on packets whose link has gone down meanwhile.
    void take(const nlmsghdr& message, Time now, Block& block) {
        std::array<nlattr*, NFQA_MAX + 1> attributes{};
        if (message.nlmsg_type != (NFNL_SUBSYS_QUEUE << 8U | NFQNL_MSG_PACKET) ||
            nfq_nlmsg_parse(&message, attributes.data()) < 0 ||
            attributes[NFQA_PACKET_HDR] == nullptr)
            return;
        const auto bytes_of = [&](std::size_t type) {
            if (attributes[type] == nullptr) return Bytes{};
            return Bytes{static_cast<const char*>(mnl_attr_get_payload(attributes[type])),
                         mnl_attr_get_payload_len(attributes[type])};
        };
        const auto number_of = [&](std::size_t type) { return Cursor{bytes_of(type)}.be32(); };
        const Bytes packet = bytes_of(NFQA_PAYLOAD);
        const std::size_t whole = std::max<std::size_t>(number_of(NFQA_CAP_LEN), packet.size());
        const std::uint32_t id = number_of(NFQA_PACKET_HDR);
        const std::uint32_t notes = number_of(NFQA_SKB_INFO);
        if (!to_be_split_.empty() ||
            ((notes & NFQA_SKB_GSO) != 0 && (whole > packet.size() || !is_plain_tcp(packet)))) {
            to_be_split_.push_back(id);
            return;
        }
        if (whole > packet.size()) {
            drop_overlong(id);
            return;
        }
        Layer wire{.bytes = packet, .link = LinkType::raw};
        wire.checksums =
            (notes & NFQA_SKB_CSUMNOTREADY) != 0 ? Checksums::unready : Checksums::final;
        add_packet(block, packet, now, 0, wire.link, wire.checksums);
        add_envelope(block, Ticket{id, number_of(NFQA_MARK), may_clamp_ && needs_clamping(wire)});
    }

    Decision decide(const Block& block, std::size_t index) {
        using enum QueueSettings::Mode;
        const Fate fate = block.packets[index].fate;
        if (fate == Fate::drop) return {NF_DROP, 0};
        const auto ticket = envelope_of<Ticket>(block, index);
        std::uint32_t mark = ticket.mark;
        if (index < block.marks.size()) mark = block.marks[index].put_on(mark);
        if (fate == Fate::bypass)
            mark = Mark{settings_.bypass_mark, settings_.bypass_mask}.put_on(mark);
        Bytes bytes = fate == Fate::rewrite ? block.packets[index].bytes : Bytes{};
        if (ticket.needs_clamping) bytes = clamp_mss(block.packets[index].bytes, clamped_);
        if (settings_.mode == repeat)
            return {NF_REPEAT, Mark{settings_.repeat_mark, settings_.repeat_mask}.put_on(mark),
                    bytes};
        if (settings_.mode == route) return {to_queue(settings_.next_queue), mark, bytes};
        return {NF_ACCEPT, mark, bytes};
    }

    [[noreturn]] void fail(std::string_view action) const {
        throw Error{"cannot {} queue {}: {}", action, number_, last_error()};
    }

    QueueSettings settings_;
    Messages& messages_;
    std::uint16_t number_;
    std::unique_ptr<mnl_socket, decltype(&mnl_socket_close)> socket_;
    // Only root may open it. It is there once the queue is bound, which loads its module.
    std::ifstream drop_table_;
    Mailbox mailbox_{std::size_t{68} << 10U};
    std::vector<std::uint32_t> to_be_split_;  // their ids
    ByteBuffer verdicts_, clamped_;
    Counts counts_;
    bool may_clamp_ = false, is_sealed_ = false, kernel_splits_ = false;
};

}  // namespace
}  // namespace hornbill

#endif

namespace hornbill {
namespace {

constexpr auto queue_mode_words = std::to_array<Spelling<QueueSettings::Mode>>({
    {"accept", QueueSettings::Mode::accept},
    {"repeat", QueueSettings::Mode::repeat},
    {"route", QueueSettings::Mode::route},
});

constexpr auto queue_table = table_of<QueueSettings>({
    {"mode", as::choice<&QueueSettings::mode, queue_mode_words>, "accept",
     "A packet that passes leaves, goes through the firewall again, or to another queue"},
    {"repeat-mark", as::count<&QueueSettings::repeat_mark>, "0", "The mark of one that goes again"},
    {"repeat-mask", as::count<&QueueSettings::repeat_mask>, "0", "The bits that this mark sets"},
    {"bypass-mark", as::count<&QueueSettings::bypass_mark>, "0", "The mark of a bypassed flow"},
    {"bypass-mask", as::count<&QueueSettings::bypass_mask>, "0", "The bits that this mark sets"},
    {"route-queue", as::count<&QueueSettings::next_queue>, "0", "The other queue"},
    {"fail-open", as::flag<&QueueSettings::fail_open>, "no", "Let packets pass a full queue"},
    {"batchcount", as::no_effect, "", "Verdicts are sent together as they come"},
});

constexpr auto pending_table = table_of<QueueSettings>({
    {"max-pending-packets", as::count<&QueueSettings::length, 0, 1U << 28U>, "1024",
     "A quarter of the length of an NFQUEUE"},
    {"nfq", as::section<queue_table>, "", ""},
});

void configure_queue(InterfaceSettings& interface, const Setting& config) {
    QueueSettings& queue = interface.queue = pending_table.read(config);
    queue.length = 4 * std::max(queue.length, 1U);
    queue_table.fill(queue, config["nfq"]);
    if (queue.mode == QueueSettings::Mode::repeat && queue.repeat_mask == 0)
        config["nfq.mode"].refuse("without repeat-mark and repeat-mask, packets would go round");
}

CaptureMethod::Taps open_queue_tap([[maybe_unused]] Interface& queue, std::size_t /*count*/,
                                   bool /*lends*/, [[maybe_unused]] Messages& messages) {
#ifdef HAVE_NFQUEUE
    CaptureMethod::Taps taps;
    taps.push_back(std::make_unique<QueueTap>(queue, messages));
    return taps;
#else
    throw Error{"this build has no NFQUEUE, which needs Linux, libnetfilter_queue and libmnl"};
#endif
}

}  // namespace

constinit const CaptureMethod nfqueue_capture{
    .name = "NFQ",
    .section = "nfq",
    .rows = pending_table,
    .cure_for_drops = "raise max-pending-packets, or add workers",
    .is_queue = true,
    .configure = configure_queue,
    .open = open_queue_tap,
};

}  // namespace hornbill
