#include "capture/live/live_settings.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

using Copy = InterfaceSettings::Copy;

constexpr std::size_t usual_buffer_size = std::size_t{32} << 20U;

// An interface's item in a list, with the item `default` behind it.
class InterfaceSection {
public:
    InterfaceSection(const Setting& list, std::string_view name) {
        for (const Setting& item : list.children()) {
            const std::string interface = item["interface"].text("default");
            if (interface == name && !own_.present()) own_ = item;
            if (interface == "default") defaults_ = item;
        }
    }

    Setting operator[](std::string_view key) const {
        return own_[key].has_value() ? own_[key] : defaults_[key];
    }

private:
    Setting own_, defaults_;
};

CaptureMethod choose_method(const LiveRequest& request) {
    if (request.method != CaptureMethod::best) return request.method;
#ifdef HAVE_LINUX
    if (std::ranges::count(request.names, "any") == 0) return CaptureMethod::af_packet;
#endif
    return CaptureMethod::pcap;
}

std::vector<std::string> configured_names(const Setting& list) {
    std::vector<std::string> names;
    for (const Setting& item : list.children())
        if (std::string name = item["interface"].text("default"); name != "default")
            names.push_back(std::move(name));
    if (names.empty())
        throw Error{"the section {0} lists no interface; name one, as in --{0}=eth0", list.path()};
    return names;
}

void read_pcap(InterfaceSettings& interface, const InterfaceSection& section,
               const Setting& buffer_size) {
    constexpr int whole_packets = 262144;
    interface.promiscuous = section["promisc"].boolean(true);
    interface.snap_length = static_cast<int>(section["snaplen"].integer(0, whole_packets));
    if (interface.snap_length == 0) interface.snap_length = whole_packets;
    interface.buffer_size =
        (buffer_size.has_value() ? buffer_size : section["buffer-size"]).size(0, INT32_MAX);
    if (interface.buffer_size == 0) interface.buffer_size = usual_buffer_size;
}

void read_af_packet(InterfaceSettings& interface, const InterfaceSection& section) {
    using enum InterfaceSettings::Fanout;
    // A block must hold the 64 KiB that offloading can make of one frame.
    constexpr std::uint64_t least_block_size = std::size_t{128} << 10U;
    constexpr std::uint64_t frame_size = 2048;
    interface.promiscuous = !section["disable-promisc"].boolean(false);
    interface.block_size =
        std::bit_ceil(std::max(section["block-size"].size(0, 1U << 26U), least_block_size));
    interface.block_timeout = std::chrono::milliseconds{
        std::max<std::uint64_t>(section["block-timeout"].integer(10, 1000), 1)};
    const std::uint64_t frames =
        section["ring-size"].integer(usual_buffer_size / frame_size, INT32_MAX / frame_size);
    interface.buffer_size = frames * frame_size;
    interface.buffer_may_shrink = !section["ring-size"].has_value();
    interface.fanout = section["cluster-type"].choice(by_flow, {{"cluster_flow", by_flow},
                                                                {"cluster_rollover", by_flow},
                                                                {"cluster_cpu", by_cpu},
                                                                {"cluster_qm", by_queue}});
    interface.defragment = section["defrag"].boolean(true);
    interface.locked = section["mmap-locked"].boolean(false);
    interface.copy = section["copy-mode"].choice(
        Copy::none, {{"none", Copy::none}, {"tap", Copy::tap}, {"ips", Copy::ips}});
    if (interface.copy == Copy::none) return;
    interface.copy_to = section["copy-iface"].text();
    if (interface.copy_to.empty() || interface.copy_to == interface.name)
        section["copy-mode"].refuse("it needs a copy-iface, which is another interface");
}

void check_names(const std::vector<InterfaceSettings>& interfaces) {
    const auto count = [&](const std::string& name) {
        return std::ranges::count(interfaces, name, &InterfaceSettings::name);
    };
    for (const InterfaceSettings& interface : interfaces) {
        if (count(interface.name) > 1) throw Error{"{} is named twice", interface.name};
        if (interface.copy == Copy::ips && count(interface.copy_to) == 0)
            throw Error{
                "{} copies to {}, which is not read, so nothing would come back; list both under "
                "af-packet, and give --af-packet without a name",
                interface.name, interface.copy_to};
    }
}

QueueSettings::Mark read_mark(const Setting& bits, const Setting& mask) {
    return {static_cast<std::uint32_t>(bits.integer(0)),
            static_cast<std::uint32_t>(mask.integer(0))};
}

}  // namespace

QueueSettings::QueueSettings(const Setting& config)
    : mode{config["nfq.mode"].choice(
          Mode::accept,
          {{"accept", Mode::accept}, {"repeat", Mode::repeat}, {"route", Mode::route}})},
      repeat{read_mark(config["nfq.repeat-mark"], config["nfq.repeat-mask"])},
      bypass{read_mark(config["nfq.bypass-mark"], config["nfq.bypass-mask"])},
      next_queue{static_cast<std::uint32_t>(config["nfq.route-queue"].integer(0, UINT16_MAX))},
      length{static_cast<std::uint32_t>(
          4 * std::max<std::uint64_t>(config["max-pending-packets"].integer(1024, 1U << 28U), 1))},
      fail_open{config["nfq.fail-open"].boolean(false)} {
    if (mode == Mode::repeat && repeat.mask == 0)
        config["nfq.mode"].refuse("without repeat-mark and repeat-mask, packets would go round");
}

LiveSettings::LiveSettings(const Setting& config, const LiveRequest& request)
    : method{choose_method(request)},
      queue{method == CaptureMethod::nfqueue ? config : Setting{}},
      interfaces_separate_flows{method != CaptureMethod::nfqueue &&
                                config["livedev.use-for-tracking"].boolean(true)} {
    const Setting list = config[method == CaptureMethod::pcap ? "pcap" : "af-packet"];
    for (const std::string& name : request.names.empty() ? configured_names(list) : request.names) {
        InterfaceSettings& interface = interfaces.emplace_back(InterfaceSettings{name});
        if (method == CaptureMethod::nfqueue) {
            if (!request.filter.empty())
                throw Error{"a queue takes no BPF filter; the firewall's rule picks its packets"};
            interface.buffer_size = usual_buffer_size;
            continue;
        }
        const InterfaceSection section{list, name};
        interface.filter = !request.filter.empty()
                               ? request.filter
                               : section["bpf-filter"].text(config["bpf-filter"].text());
        if (const Setting checks = section["checksum-checks"];
            !verifies_checksums && checks.text("auto") != "auto" && checks.text() != "kernel")
            verifies_checksums = checks.boolean(true);
        if (method == CaptureMethod::pcap) {
            read_pcap(interface, section, config["pcap.buffer-size"]);
            continue;
        }
        read_af_packet(interface, section);
        if (const Setting count = section["threads"]; !threads && count.text("auto") != "auto")
            threads = std::max<std::uint64_t>(count.integer(1, 1024), 1);
        // Each direction of a flow then comes from an interface of its own.
        if (interface.copy != Copy::none) interfaces_separate_flows = false;
    }
    check_names(interfaces);
}

std::size_t InterfaceSettings::buffer_size_among(std::size_t sockets) const {
    constexpr std::size_t least_blocks = 16, usual_total = 8 * usual_buffer_size;
    return std::max(buffer_may_shrink ? std::min(buffer_size, usual_total / sockets) : buffer_size,
                    least_blocks * block_size);
}

bool LiveSettings::is_inline() const {
    return method == CaptureMethod::nfqueue ||
           std::ranges::count(interfaces, Copy::ips, &InterfaceSettings::copy) > 0;
}

std::string_view LiveSettings::method_name() const {
    if (method == CaptureMethod::nfqueue) return "NFQ";
    return method == CaptureMethod::pcap ? "PCAP_DEV" : "AF_PACKET_DEV";
}

std::string_view LiveSettings::cure_for_drops() const {
    if (method == CaptureMethod::nfqueue) return "raise max-pending-packets, or add workers";
    return method == CaptureMethod::pcap ? "raise buffer-size under pcap, or add workers"
                                         : "raise ring-size under af-packet, or add workers";
}

}  // namespace hornbill
