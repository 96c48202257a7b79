#include "output/packet_log.h"

#include "output/artefacts.h"

namespace hornbill {
namespace {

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

}  // namespace

PacketLog::PacketLog(const PacketLogOptions& options) : options_{options} {
    if (!options.filter.empty()) filter_.emplace(options.filter);
}

bool PacketLog::is_excluded(const PacketContext& context) const {
    const bool is_past_depth =
        context.tcp != nullptr &&
        (context.payload_hidden || context.tcp->stream(context.direction).reached_depth);
    const bool is_passed = context.flow != nullptr && context.flow->action == FlowAction::pass;
    return (options_.stops_at_depth && is_past_depth) || (options_.stops_at_pass && is_passed);
}

void PacketLog::add(ByteBuffer& lane, const PacketContext& context, const Findings& findings,
                    PacketBacklog* backlog) {
    using enum PacketLogOptions::Condition;
    if (is_excluded(context)) return;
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
            write(lane, entry.time, entry.link, entry.bytes.view());
        backlog->entries.clear();
    }
    if (const Layer& wire = wire_packet_of(context); !context.packet.is_pseudo())
        write(lane, wire.time, wire.link, wire.bytes);
}

void PacketLog::write(ByteBuffer& lane, Time time, LinkType link, Bytes packet) {
    if (filter_ &&
        !filter_->accepts({packet, time, static_cast<std::uint32_t>(packet.size()), link})) {
        ++filtered_;
        return;
    }
    ++written_;
    heading_.clear();
    append_big_endian(heading_, static_cast<std::uint64_t>(time.time_since_epoch().count()), 8);
    append_big_endian(heading_, static_cast<std::uint64_t>(link), 2);
    Artefact{Artefact::Order::packet, heading_.view(), packet}.write(lane);
}

void PacketLog::report(Stats& stats) const {
    stats.add("pcap_log.written", written_);
    stats.add("pcap_log.filtered_bpf", filtered_);
}

}  // namespace hornbill
