// A worker's part in `pcap-log`: it picks the packets.
#include <filesystem>

#include "capture/filter.h"
#include "output/output.h"
#include "output/output_types.h"
#include "output/packet_backlog.h"

namespace hornbill {
namespace {

using PacketCondition = PacketLogOptions::Condition;

constexpr auto packet_conditions =
    std::to_array<Spelling<PacketCondition>>({{"all", PacketCondition::all},
                                              {"alerts", PacketCondition::alerts},
                                              {"tag", PacketCondition::tag}});
constexpr auto compressions = std::to_array<Spelling<bool>>({{"none", false}, {"lz4", true}});
constexpr auto pcap_modes = std::to_array<Spelling<bool>>({{"normal", false}, {"multi", true}});
constexpr auto time_formats = std::to_array<Spelling<bool>>({{"sec", false}, {"usec", true}});

constexpr auto pcap_rows = table_of<PacketLogOptions>({
    {"dir", as::text<&PacketLogOptions::directory>, "", "Where, if not in the log directory"},
    {"filename", as::text<&PacketLogOptions::name>, "pcaplog",
     "The time follows it, or replaces %t"},
    {"mode", as::choice<&PacketLogOptions::names_have_thread, pcap_modes>, "normal",
     "With multi, names have a thread's number, which is 1"},
    {"ts-format", as::choice<&PacketLogOptions::names_have_microseconds, time_formats>, "sec",
     "The time in names"},
    {"limit", as::size<&PacketLogOptions::size_limit, 1>, "100 MiB",
     "The size of a file; a number under 4096 counts MiB"},
    {"max-files", as::count<&PacketLogOptions::most_files>, "0",
     "How many are kept, with multi for each worker; 0 is all"},
    {"compression", as::choice<&PacketLogOptions::lz4, compressions>, "none", "Of the files"},
    {"conditional", as::choice<&PacketLogOptions::condition, packet_conditions>, "all",
     "Which flows are logged"},
    {"bpf-filter", as::text<&PacketLogOptions::filter>, "", "Which packets are logged"},
    {"use-stream-depth", as::flag<&PacketLogOptions::stops_at_depth>, "no",
     "Stop at a stream's depth, or when it is encrypted"},
    {"honor-pass-rules", as::flag<&PacketLogOptions::stops_at_pass>, "no",
     "Stop when a rule passes the flow"},
    {"lz4-checksum", as::no_effect, "", "The library's defaults are used"},
    {"lz4-level", as::no_effect, "", "The library's defaults are used"},
});

class PacketLog final : public Output {
public:
    explicit PacketLog(OutputContext& common)
        : Output{common, {Topic::packet}}, options_{*common.settings.packet_log} {
        if (!options_.filter.empty()) filter_.emplace(options_.filter);
    }

    void on_packet(const PacketContext& context, const Findings& findings,
                   PacketBacklog* backlog) override;
    void report(Stats& stats) const override;

private:
    bool is_excluded(const PacketContext& context) const;
    void write(Time time, LinkType link, Bytes packet);

    const PacketLogOptions& options_;
    std::optional<PacketFilter> filter_;
    ByteBuffer heading_;
    std::uint64_t written_ = 0, filtered_ = 0;
};

const Layer& wire_packet_of(const PacketContext& context) {
    const Layer& layer = *context.packet.layer;
    return layer.wire != nullptr ? *layer.wire : layer;
}

void keep_in(PacketBacklog& backlog, const PacketContext& context) {
    auto& entries = backlog.entries;
    while (!entries.empty() && (entries.size() == PacketBacklog::most_entries ||
                                entries.front().stream_end <=
                                    context.tcp->stream(entries.front().direction).bytes.start()))
        entries.pop_front();
    if (!context.stream_offset) return;
    const Layer& wire = wire_packet_of(context);
    entries.push_back({wire.time, wire.link, context.direction,
                       *context.stream_offset + context.packet.payload.size(),
                       ByteBuffer{*entries.get_allocator().resource(), wire.bytes}});
}

bool PacketLog::is_excluded(const PacketContext& context) const {
    const bool is_past_depth =
        context.tcp != nullptr &&
        (context.payload_hidden || context.tcp->stream(context.direction).reached_depth);
    const bool is_passed = context.flow != nullptr && context.flow->action == FlowAction::pass;
    return (options_.stops_at_depth && is_past_depth) || (options_.stops_at_pass && is_passed);
}

void PacketLog::on_packet(const PacketContext& context, const Findings& findings,
                          PacketBacklog* backlog) {
    using enum PacketLogOptions::Condition;
    if (context.is_decrypted || is_excluded(context)) return;
    bool is_wanted = context.packet.layer->wire == nullptr;
    if (options_.condition == alerts)
        is_wanted = !findings.alerts.empty() || (context.flow != nullptr && context.flow->alerted);
    if (options_.condition == tag) is_wanted = findings.tagged || findings.starts_tag;
    if (!is_wanted) {
        if (backlog != nullptr) keep_in(*backlog, context);
        return;
    }
    if (backlog != nullptr) {
        for (const PacketBacklog::Entry& entry : backlog->entries)
            write(entry.time, entry.link, entry.bytes.view());
        backlog->entries.clear();
    }
    if (const Layer& wire = wire_packet_of(context); !context.packet.is_pseudo())
        write(wire.time, wire.link, wire.bytes);
}

void PacketLog::write(Time time, LinkType link, Bytes packet) {
    const bool is_first = written_ + filtered_ == 0;
    const bool passes =
        !filter_ ||
        filter_->accepts({packet, time, static_cast<std::uint32_t>(packet.size()), link});
    ++(passes ? written_ : filtered_);
    // As in Suricata, the first file is named after the first packet, even one that is left out.
    if (!passes && !is_first) return;
    heading_.clear();
    append_big_endian(heading_, static_cast<std::uint64_t>(time.time_since_epoch().count()), 8);
    append_big_endian(heading_, static_cast<std::uint64_t>(link), 2);
    order({passes ? Artefact::Order::packet : Artefact::Order::miss, heading_.view(), packet});
}

void PacketLog::report(Stats& stats) const {
    stats.add("pcap_log.written", written_);
    stats.add("pcap_log.filtered_bpf", filtered_);
}

void add_pcap_log(const Setting& entry, OutputSettings& all) {
    PacketLogOptions& options = all.packet_log.emplace(pcap_rows.read(entry));
    // As in Suricata, a small number counts mebibytes.
    if (options.size_limit < 4096) options.size_limit <<= 20U;
    if (!options.filter.empty()) const PacketFilter check{options.filter};

    std::string& name = options.name;
    if (options.names_have_thread && name.find('%') == std::string::npos) name += ".%n";
    if (name.find("%t") == std::string::npos) name += ".%t";
    if (options.lz4) name += ".lz4";
    options.directory = std::filesystem::path{all.directory} / options.directory;
    const std::filesystem::path path = options.path_of("%t");
    if (path.filename().native().find("%t") == std::string::npos)
        entry["filename"].refuse("%t must be in the name of the file, not of a directory");
    all.directories.push_back(path.parent_path());
    all.add<PacketLog>();
}

}  // namespace

constinit const OutputType pcap_log{.settings = pcap_rows, .configure = add_pcap_log};

}  // namespace hornbill
