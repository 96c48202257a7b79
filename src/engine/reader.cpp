#include "engine/reader.h"

namespace hornbill {

Reader::Reader(const Blueprint& blueprint, Source& source, bool steer_by_pair)
    : source_{source},
      splitter_{blueprint.decoder, blueprint.config},
      steer_by_pair_{steer_by_pair},
      stats_interval_{blueprint.outputs.stats_interval},
      next_stats_{std::chrono::steady_clock::now() + stats_interval_} {}

void Reader::fill(Batch& batch) {
    for (auto& items : batch.items) items.clear();
    batch.ticks.clear();
    batch.closing.reset();
    batch.reader_stats.reset();
    batch.derived_bytes.release();

    if (!stopped_ && source_.fill(batch.block)) {
        for (const CapturedPacket& packet : batch.block.packets) deal(batch, packet);

        last_packet_step_ = step_;
    } else {
        stop();
        batch.block.packets.clear();
        close_some_flows(batch);
    }
    batch.next_step = step_;
    if (const auto now = std::chrono::steady_clock::now(); batch.is_last || now >= next_stats_) {
        batch.reader_stats = stats();
        next_stats_ = now + stats_interval_;
    }
}

void Reader::deal(Batch& batch, const CapturedPacket& packet) {
    if (const auto tick = clock_.advance(packet.time)) {
        batch.ticks.push_back({*tick, step_++});
        latest_.elapsed = tick->elapsed;
    }
    latest_.time = packet.time;
    bytes_ += packet.bytes.size();
    largest_packet_ = std::max<std::uint64_t>(largest_packet_, packet.bytes.size());
    if (packet.wire_size > packet.bytes.size()) ++cut_packets_;

    const Layer wire{
        .bytes = packet.bytes, .time = packet.time, .number = ++packets_, .link = packet.link};
    for (const SteeredLayer& steered : splitter_.split(wire, batch.derived_bytes)) {
        const std::uint64_t hash = steer_by_pair_ ? steered.pair_hash : steered.flow_hash;
        batch.items[hash * batch.items.size() >> 32U].push_back({steered.layer, step_++});
    }
}

void Reader::close_some_flows(Batch& batch) {
    constexpr std::uint64_t steps_in_a_batch = 4096;
    closed_before_ += steps_in_a_batch;

    batch.closing = {{latest_, step_++}, closed_before_};
    batch.is_last = closed_before_ >= last_packet_step_;
}

Stats Reader::stats() const {
    Stats stats;
    stats.add("decoder.pkts", packets_);
    stats.add("decoder.bytes", bytes_);
    stats.add("decoder.avg_pkt_size", packets_ == 0 ? 0 : bytes_ / packets_);
    stats.add("decoder.max_pkt_size", largest_packet_);
    stats.add("unseen.cut_by_snap_length", cut_packets_);
    splitter_.report(stats);
    return stats;
}

}  // namespace hornbill
