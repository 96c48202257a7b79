#include "output/packet_log.h"

#include "output/artefacts.h"

namespace hornbill {
namespace {

const Layer& wire_packet_of(const Subject& subject) {
    const Layer& layer = *subject.packet.layer;
    return layer.wire != nullptr ? *layer.wire : layer;
}

void keep_in(PacketBacklog& backlog, const Subject& subject) {
    auto& entries = backlog.entries;
    while (!entries.empty() && (entries.size() == PacketBacklog::most_entries ||
                                entries.front().stream_end <=
                                    subject.tcp->stream(entries.front().direction).bytes.start()))
        entries.pop_front();
    if (!subject.stream_offset) return;
    const Layer& wire = wire_packet_of(subject);
    entries.push_back({wire.time, wire.link, subject.direction,
                       *subject.stream_offset + subject.packet.payload.size(),
                       ByteBuffer{*entries.get_allocator().resource(), wire.bytes}});
}

}  // namespace

PacketLog::PacketLog(const PacketLogOptions& options) : options_{options} {
    if (!options.filter.empty()) filter_.emplace(options.filter);
}

bool PacketLog::is_excluded(const Subject& subject) const {
    const bool is_past_depth =
        subject.tcp != nullptr &&
        (subject.payload_hidden || subject.tcp->stream(subject.direction).reached_depth);
    const bool is_passed = subject.flow != nullptr && subject.flow->action == FlowAction::pass;
    return (options_.stops_at_depth && is_past_depth) || (options_.stops_at_pass && is_passed);
}

void PacketLog::add(ByteBuffer& lane, const Subject& subject, const Findings& findings,
                    PacketBacklog* backlog) {
    using enum PacketLogOptions::Condition;
    if (is_excluded(subject)) return;
    bool is_wanted = subject.packet.layer->wire == nullptr;
    if (options_.condition == alerts)
        is_wanted = !findings.alerts.empty() || (subject.flow != nullptr && subject.flow->alerted);
    if (options_.condition == tag) is_wanted = findings.tagged || findings.starts_tag;
    if (!is_wanted) {
        if (backlog != nullptr) keep_in(*backlog, subject);
        return;
    }
    if (backlog != nullptr) {
        for (const PacketBacklog::Entry& entry : backlog->entries)
            write(lane, entry.time, entry.link, entry.bytes.view());
        backlog->entries.clear();
    }
    if (const Layer& wire = wire_packet_of(subject); !subject.packet.is_pseudo())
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
