#include "engine/reader.h"

namespace hornbill {

Reader::Reader(const Settings& settings, Source& source, const Dealer::Table& table, Cap& fragments)
    : source_{source},
      splitter_{settings.decoder, settings.defrag, &fragments},
      dealer_{splitter_, table},
      census_{std::ranges::max(settings.flows.timeouts), table.workers},
      stats_interval_{std::max(settings.outputs.stats.interval, Seconds{1})},
      next_stats_{std::chrono::steady_clock::now() + stats_interval_} {}

void Reader::take(Batch& batch) {
    batch.is_last = true;
    batch.block.stretch.reset();
    batch.is_last = stopped_ || !source_.fill(batch.block);
}

void Reader::number(Batch& batch) {
    if (batch.is_last) batch.block.packets.clear();
    batch.first_packet = next_packet_;
    batch.first_serial = next_serial_;
    if (batch.block.stretch) source_.confirm(batch.block);
    next_packet_ += batch.block.packets.size();
    next_serial_ = batch.next_serial();
}

void Reader::sequence(Batch& batch) {
    const auto now = std::chrono::steady_clock::now();
    batch.ends_interval = batch.is_last || now >= next_stats_;
    while (next_stats_ <= now) next_stats_ += stats_interval_;
    batch.ticks.clear();
    batch.closing.reset();
    if (batch.is_last) {
        batch.closing = {latest_, batch.first_serial, true};
        return;
    }
    dealer_.deal_the_rest(batch, splitter_);
    make_ticks(batch);
}

void Reader::make_ticks(Batch& batch) {
    census_.begin_batch();
    auto sample = batch.samples.begin();
    const auto count_flows_before = [&](std::uint64_t serial) {
        for (; sample != batch.samples.end() && sample->serial < serial; ++sample)
            census_.note(sample->hash);
    };
    const auto add = [&](const Tick& tick, std::uint64_t serial) {
        count_flows_before(serial);
        batch.ticks.push_back({tick, serial, census_.is_crowded(tick)});
        latest_.elapsed = tick.elapsed;
    };
    if (const std::optional<Time> time = batch.block.quiet_until) {
        if (const auto tick = clock_.advance(*time)) add(*tick, batch.first_serial);
        latest_.time = *time;
    }
    const std::vector<CapturedPacket>& packets = batch.block.packets;
    Volume volume = volume_;  // a copy can stay in registers
    for (std::size_t index = 0; const CapturedPacket& packet : packets) {
        if (const auto tick = clock_.advance(packet.time)) add(*tick, batch.serial_before(index));
        volume.add(packet);
        ++index;
    }
    count_flows_before(UINT64_MAX);
    if (!packets.empty()) latest_.time = packets.back().time;
    volume_ = volume;
}

Stats Reader::stats() const {
    Stats stats;
    volume_.report(stats);
    splitter_.report(stats);
    source_.report(stats);
    return stats;
}

}  // namespace hornbill
