#include "engine/reader.h"

namespace hornbill {

Reader::Reader(const Settings& settings, Source& source, const Table& table)
    : source_{source},
      splitter_{settings.decoder, settings.defrag},
      table_{table},
      stats_interval_{std::max(settings.outputs.stats.interval, Seconds{1})},
      next_stats_{std::chrono::steady_clock::now() + stats_interval_} {}

void Reader::fill(Batch& batch) {
    for (auto& items : batch.items) items.clear();
    batch.ticks.clear();
    batch.closing.reset();
    batch.derived_bytes.release();
    batch.first_packet = packets_ + 1;

    // After an exception, the input has ended too.
    if (!std::exchange(has_ended_, true) && !stopped_ && source_.fill(batch.block)) {
        if (batch.block.quiet_until) keep_time(batch, *batch.block.quiet_until);
        for (const CapturedPacket& packet : batch.block.packets) deal(batch, packet);
        last_packet_serial_ = serial_;
        has_ended_ = false;
    } else {
        batch.block.packets.clear();
        close_some_flows(batch);
    }
    batch.next_serial = serial_;
    const auto now = std::chrono::steady_clock::now();
    batch.ends_interval = batch.is_last || now >= next_stats_;
    while (next_stats_ <= now) next_stats_ += stats_interval_;
}

inline void Reader::keep_time(Batch& batch, Time time) {
    if (const auto tick = clock_.advance(time)) {
        batch.ticks.push_back({*tick, serial_++});
        latest_.elapsed = tick->elapsed;
    }
    latest_.time = time;
}

void Reader::deal(Batch& batch, const CapturedPacket& packet) {
    keep_time(batch, packet.time);
    bytes_ += packet.bytes.size();
    largest_packet_ = std::max<std::uint64_t>(largest_packet_, packet.bytes.size());
    if (packet.wire_size > packet.bytes.size()) ++cut_packets_;

    ++packets_;
    if (const auto steering = splitter_.steer_if_ordinary(packet.bytes, packet.link)) [[likely]] {
        describe(add_item(batch, *steering), packet);
        return;
    }
    Layer wire;
    describe(wire, packet);
    for (const SteeredLayer& steered : splitter_.split(wire, batch.derived_bytes))
        add_item(batch, steered.steering) = steered.layer;
}

inline Layer& Reader::add_item(Batch& batch, Steering steering) {
    const std::uint64_t hash = table_.steer_by_pair ? steering.pair_hash : steering.flow_hash;
    Batch::Item& item =
        batch.items[table_.first_worker + (hash * table_.workers >> 32U)].emplace_back();
    item.serial = serial_++;
    return item.layer;
}

// In place, since a copy of what has just been written would stall the processor.
inline void Reader::describe(Layer& wire, const CapturedPacket& packet) const {
    wire.bytes = packet.bytes;
    wire.time = packet.time;
    wire.number = packets_;
    wire.link = packet.link;
}

void Reader::close_some_flows(Batch& batch) {
    // After months of live traffic the serials are far too many to go through a few at a time.
    constexpr std::uint64_t least_serials_in_a_batch = 512, most_batches = 16384;
    closed_before_ += std::max(least_serials_in_a_batch, last_packet_serial_ / most_batches);

    batch.closing = {{latest_, serial_++}, closed_before_};
    batch.is_last = closed_before_ >= last_packet_serial_;
}

Stats Reader::stats() const {
    Stats stats;
    stats.add("decoder.pkts", packets_);
    stats.add("decoder.bytes", bytes_);
    stats.add("decoder.max_pkt_size", largest_packet_);
    stats.add("unseen.cut_by_snap_length", cut_packets_);
    splitter_.report(stats);
    source_.report(stats);
    return stats;
}

}  // namespace hornbill
