// Live capture through libpcap, which works on every system.
#include <pcap/pcap.h>

#include <array>

#include "base/error.h"
#include "base/wall_clock.h"
#include "capture/filter.h"
#include "capture/live/packet_socket.h"
#include "capture/live/tap.h"

namespace hornbill {
namespace {

class PcapTap final : public Tap {
public:
    PcapTap(Interface& read, Messages& messages) : Tap{read} {
        std::array<char, PCAP_ERRBUF_SIZE> message{};
        handle_.reset(pcap_create(interface.name.c_str(), message.data()));
        if (!handle_) fail(message.data());
        activate(messages);
        if (pcap_setnonblock(handle_.get(), 1, message.data()) != 0) fail(message.data());

        const int type = pcap_datalink(handle_.get());
        link_ = type == DLT_RAW ? LinkType::raw : static_cast<LinkType>(type);
        if (first_header(link_) == Header::none)
            fail(fmt::format("its link type {} cannot be decoded", type));
        if (!interface.filter.empty()) set_filter();
    }

    int descriptor() const override { return pcap_get_selectable_fd(handle_.get()); }

    void start() override {
        // Packets that have waited for the rules are followed by a gap, if the buffer ran full.
        counts();
        counts_.drops = counts_.interface_drops = 0;
    }

    void receive(Block& block) override {
        constexpr int most_packets = 512;
        if (is_dry_) return;
        block_ = &block;
        if (pcap_dispatch(handle_.get(), most_packets, take, reinterpret_cast<u_char*>(this)) < 0)
            has_failed_ = true;
        settle_packets(block);
        is_dry_ = !block.packets.empty() && block.packets.back().time > sealed_at_;
    }

    bool attend() override { return !has_failed_; }

    void seal() override { sealed_at_ = wall_clock(); }

    // libpcap's counters have 32 bits, and wrap.
    Counts counts() override {
        if (pcap_stat now{}; pcap_stats(handle_.get(), &now) == 0) {
            counts_.packets += now.ps_recv - counted_.ps_recv;
            counts_.drops += now.ps_drop - counted_.ps_drop;
            counts_.interface_drops += now.ps_ifdrop - counted_.ps_ifdrop;
            counted_ = now;
        } else {
            ++counts_.failed_readings;
        }
        return counts_;
    }

private:
    void activate(Messages& messages) {
        pcap_t* handle = handle_.get();
        pcap_set_snaplen(handle, interface.snap_length);
        pcap_set_promisc(handle, interface.promiscuous && interface.name != "any" ? 1 : 0);
        pcap_set_buffer_size(handle, static_cast<int>(interface.buffer_size));
        pcap_set_timeout(handle, static_cast<int>(interface.block_timeout.count()));
        const int status = pcap_activate(handle);
        if (status == PCAP_ERROR_NO_SUCH_DEVICE || status == PCAP_ERROR_IFACE_NOT_UP)
            throw LinkMissing{interface.name};
        if (status == PCAP_ERROR_PERM_DENIED) refuse_without_rights(interface.name);
        const std::string_view detail = pcap_geterr(handle);
        const std::string_view reason = detail.empty() ? pcap_statustostr(status) : detail;
        if (status < 0) fail(reason);
        if (status > 0) messages.warning("{}: {}", interface.name, reason);
    }

    void set_filter() {
#ifdef HAVE_LINUX
        // libpcap would run the filter again on the first block, where `inbound` matches nothing.
        // A cooked header holds that answer, and only libpcap can fit a program to one.
        if (link_ != LinkType::linux_cooked && link_ != LinkType::linux_cooked_v2) {
            if (!attach_filter(descriptor(),
                               PacketFilter::compile_for_socket(interface.filter, handle_.get())))
                refuse_filter(interface.filter, last_error());
            filtered_since_ = wall_clock();
            return;
        }
#endif
        bpf_program program{};
        const bool is_set = pcap_compile(handle_.get(), &program, interface.filter.c_str(), 1,
                                         filter_netmask) == 0 &&
                            pcap_setfilter(handle_.get(), &program) == 0;
        pcap_freecode(&program);
        if (!is_set) refuse_filter(interface.filter, pcap_geterr(handle_.get()));
    }

    static void take(u_char* self, const pcap_pkthdr* header, const u_char* bytes) {
        PcapTap& tap = *reinterpret_cast<PcapTap*>(self);
        const Time time{Seconds{header->ts.tv_sec} + Microseconds{header->ts.tv_usec}};
        if (time < tap.filtered_since_) return;
        tap.filtered_since_ = {};  // the clock may be set back
        add_packet(*tap.block_, as_bytes(bytes, header->caplen), time,
                   header->len - std::min(header->len, header->caplen), tap.link_,
                   tap.interface.believed(Checksums::maybe_unready));
    }

    [[noreturn]] void fail(std::string_view reason) const {
        throw Error{"cannot capture on {}: {}", interface.name, reason};
    }

    std::unique_ptr<pcap_t, decltype(&pcap_close)> handle_{nullptr, pcap_close};
    LinkType link_ = LinkType::ethernet;
    Block* block_ = nullptr;
    Time filtered_since_, sealed_at_ = Time::max();
    bool is_dry_ = false, has_failed_ = false;
    pcap_stat counted_{};
    Counts counts_;
};

constexpr int whole_packets = 262144;

constexpr RowOf<InterfaceSettings> pcap_buffer_row{
    "buffer-size", as::size<&InterfaceSettings::buffer_size, 0, INT32_MAX>, "32 MiB",
    "The kernel's buffer; beside the list, that of all interfaces"};

constexpr auto pcap_interface_table = table_of<InterfaceSettings>({
    {"", as::section<interface_rows>, "", ""},
    {"promisc", as::flag<&InterfaceSettings::promiscuous>, "yes", "Read other hosts' packets too"},
    {"snaplen", as::count<&InterfaceSettings::snap_length, 0, whole_packets>, "0",
     "How much of a packet is read; 0 is all"},
    pcap_buffer_row,
    {"threads", as::no_effect, "", "One socket reads an interface"},
});

constexpr auto pcap_table = table_of<InterfaceSettings>(
    {{"*", as::section<pcap_interface_table>, "", ""}, pcap_buffer_row});

constexpr auto pcap_rows = std::to_array<SettingRow>({{"pcap", as::section<pcap_table>, "", ""}});

void configure_pcap(InterfaceSettings& interface, const Setting& config) {
    read_interface(interface, pcap_interface_table, config["pcap"]);
    pcap_table.update(interface, config["pcap"]);
    if (interface.snap_length == 0) interface.snap_length = whole_packets;
    if (interface.buffer_size == 0) interface.buffer_size = InterfaceSettings::usual_buffer_size;
}

CaptureMethod::Taps open_pcap_tap(Interface& interface, std::size_t /*count*/, bool /*lends*/,
                                  Messages& messages) {
    CaptureMethod::Taps taps;
    taps.push_back(std::make_unique<PcapTap>(interface, messages));
    return taps;
}

}  // namespace

constinit const CaptureMethod pcap_capture{
    .name = "PCAP_DEV",
    .section = "pcap",
    .rows = pcap_rows,
    .cure_for_drops = "raise buffer-size under pcap, or add workers",
    .configure = configure_pcap,
    .open = open_pcap_tap,
};

}  // namespace hornbill
