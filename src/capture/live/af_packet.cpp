// The section `af-packet`.
#include <bit>

#include "capture/live/tap.h"

namespace hornbill {
namespace {

using Ring = InterfaceSettings;

// A block must hold the largest frame that BIG TCP can make.
constexpr std::size_t least_block_size = largest_frame;
constexpr std::size_t ring_frame_size = 2048;

std::size_t read_thread_count(const Setting& setting) {
    return setting.text() == "auto" ? 0 : std::max<std::uint64_t>(setting.integer(1, 1024), 1);
}

bool read_opposite(const Setting& setting) { return !setting.boolean(false); }

std::chrono::milliseconds read_block_timeout(const Setting& setting) {
    return std::chrono::milliseconds{std::max<std::uint64_t>(setting.integer(0, 1000), 1)};
}

constexpr auto fanout_words = std::to_array<Spelling<Ring::Fanout>>({
    {"cluster_flow", Ring::Fanout::by_flow},
    {"cluster_cpu", Ring::Fanout::by_cpu},
    {"cluster_qm", Ring::Fanout::by_queue},
    {"cluster_rollover", Ring::Fanout::by_flow},
    {"cluster_ebpf", Ring::Fanout::unsupported},
    {"cluster_random", Ring::Fanout::unsupported},
    {"cluster_round_robin", Ring::Fanout::unsupported},
});
constexpr auto copy_words = std::to_array<Spelling<Ring::Copy>>(
    {{"none", Ring::Copy::none}, {"tap", Ring::Copy::tap}, {"ips", Ring::Copy::ips}});

constexpr std::string_view one_ring = "The mode decides the kind of ring";
constexpr std::string_view no_ebpf = "No eBPF program is loaded";

constexpr auto ring_table = table_of<Ring>({
    {"", as::section<interface_rows>, "", ""},
    {"threads", as::parsed<&Ring::threads, read_thread_count>("auto, or up to 1024"), "auto",
     "The number of its own workers"},
    {"cluster-type", as::choice<&Ring::fanout, fanout_words>, "cluster_flow",
     "How the kernel deals packets to them; the last three cannot be used"},
    {"disable-promisc", as::parsed<&Ring::promiscuous, read_opposite>("yes, no"), "no",
     "Read only this host's packets"},
    {"ring-size", as::count<&Ring::ring_size, 0, INT32_MAX / ring_frame_size>, "",
     "Each worker's buffer, in 2 KiB; usually 32 MiB, or 256 MiB in all"},
    {"block-size", as::size<&Ring::block_size, 0, 1U << 26U>, "512 KiB",
     "What the kernel hands over at once, and no less than the default"},
    {"block-timeout", as::parsed<&Ring::block_timeout, read_block_timeout>("milliseconds"), "10",
     "How long it waits to fill a block"},
    {"mmap-locked", as::no_effect, "", "The ring is the kernel's memory, which is never swapped"},
    {"copy-mode", as::choice<&Ring::copy, copy_words>, "none",
     "Send packets on: all, or those that rules let pass"},
    {"copy-iface", as::text<&Ring::copy_to>, "", "Where to send them"},
    {"cluster-id", as::no_effect, "", "The kernel picks a free one"},
    {"defrag", as::no_effect, "", "The workers join fragments, however they are dealt"},
    {"use-mmap", as::no_effect, "", one_ring},
    {"tpacket-v3", as::no_effect, "", one_ring},
    {"v2-block-size", as::no_effect, "", one_ring},
    {"buffer-size", as::no_effect, "", "ring-size sets the buffer"},
    {"use-emergency-flush", as::no_effect, "", "What has arrived is never thrown away"},
    {"rollover", as::no_effect, "", "A flow stays with its worker"},
    {"disable-hwtimestamp", as::no_effect, "", "Times are the kernel's"},
    {"ebpf-filter-file", as::unsafe(), "", "Use bpf-filter"},
    {"xdp-filter-file", as::unsafe(), "", "Use bpf-filter"},
    {"bypass", as::unsupported("no"), "", "Flows are bypassed after capture"},
    {"ebpf-lb-file", as::no_effect, "", no_ebpf},
    {"xdp-mode", as::no_effect, "", no_ebpf},
    {"xdp-cpu-redirect", as::no_effect, "", no_ebpf},
    {"use-percpu-hash", as::no_effect, "", no_ebpf},
    {"pinned-maps", as::no_effect, "", no_ebpf},
    {"pinned-maps-name", as::no_effect, "", no_ebpf},
});

constexpr auto af_packet_rows =
    std::to_array<SettingRow>({{"af-packet.*", as::section<ring_table>, "", ""}});

void configure_ring(Ring& interface, const Setting& config) {
    const Setting list = config["af-packet"];
    read_interface(interface, ring_table, list);
    interface.block_size = std::bit_ceil(std::max(interface.block_size, least_block_size));
    if (interface.fanout == Ring::Fanout::unsupported)
        list.refuse(interface.name +
                    " needs a cluster-type of cluster_flow, cluster_cpu or cluster_qm");
    if (interface.copy == Ring::Copy::none)
        interface.copy_to.clear();
    else if (interface.copy_to.empty() || interface.copy_to == interface.name)
        list.refuse("the copy-mode of " + interface.name +
                    " needs a copy-iface, which is another interface");
}

}  // namespace

std::size_t InterfaceSettings::buffer_size_among(std::size_t sockets) const {
    constexpr std::size_t least_blocks = 8, usual_total = 8 * usual_buffer_size;
    return std::max(ring_size ? *ring_size * ring_frame_size
                              : std::min(usual_buffer_size, usual_total / sockets),
                    least_blocks * block_size);
}

constinit const CaptureMethod af_packet_capture{
    .name = "AF_PACKET_DEV",
    .section = "af-packet",
    .rows = af_packet_rows,
    .cure_for_drops = "raise ring-size under af-packet, or add workers",
    .has_fanout = true,
    .configure = configure_ring,
    .open = open_packet_taps,
};

}  // namespace hornbill
