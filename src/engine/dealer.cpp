#include "engine/dealer.h"

#include <algorithm>
#include <bit>

#include "base/prefetch.h"
#include "engine/flow_census.h"

namespace hornbill {
namespace {

// In place, since a copy of what has just been written would stall the processor.
void describe_wire_packet(Layer& wire, const Batch& batch, std::size_t index) {
    const CapturedPacket& packet = batch.block.packets[index];
    wire.bytes = packet.bytes;
    wire.time = packet.time;
    wire.number = batch.first_packet + index;
    wire.link = packet.link;
    wire.checksums = packet.checksums;
}

}  // namespace

void Dealer::deal(Batch& batch) {
    for (Outer& outer : latest_outer_) outer.likeness = 0;
    batch.clear_items();
    batch.derived_bytes.release();
    batch.undealt.clear();
    batch.samples.clear();
    batch.hints.clear();
    const std::vector<CapturedPacket>& packets = batch.block.packets;
    batch.items.reserve(std::bit_ceil(packets.size()));
    for (std::size_t index = 0; const CapturedPacket& packet : packets) {
        // A large block has left the nearest caches by now.
        if (index + 20 < packets.size()) prefetch(packets[index + 20].bytes.data(), 128);
        if (const auto steering = splitter_.steer_if_ordinary(packet.bytes, packet.link))
            [[likely]] {
            Batch::Item& item = add_item(batch, *steering, batch.serial_before(index) + 1);
            describe_wire_packet(item.layer, batch, index);
            look_for_hint(batch, item, *steering);
        } else {
            deal_layers(batch, index);
        }
        ++index;
    }
}

void Dealer::deal_layers(Batch& batch, std::size_t packet) {
    Layer wire;
    describe_wire_packet(wire, batch, packet);
    if (!splitter_.split_alone(wire, batch.derived_bytes, split_)) {
        batch.undealt.push_back(packet);
        return;
    }
    std::uint64_t serial = batch.serial_before(packet);
    for (const SteeredLayer& steered : split_.all) {
        Batch::Item& item = add_item(batch, steered.steering, ++serial);
        item.layer = steered.layer;
        look_for_hint(batch, item, steered.steering);
        if (&steered != split_.all.data() || !split_.outer) continue;
        Outer& latest = latest_outer_[seat_of(steered.steering)];
        if (latest.likeness != 0 && latest.headers == *split_.outer) {
            item.likeness = latest.likeness;
        } else {
            latest = {*split_.outer, static_cast<std::uint32_t>(packet + 1)};
        }
    }
}

void Dealer::deal_the_rest(Batch& batch, Splitter& splitter) const {
    if (batch.undealt.empty()) return;
    for (const std::size_t packet : batch.undealt) {
        Layer wire;
        describe_wire_packet(wire, batch, packet);
        std::uint64_t serial = batch.serial_before(packet);
        for (const SteeredLayer& steered : splitter.split(wire, batch.derived_bytes)) {
            Batch::Item& item = add_item(batch, steered.steering, ++serial);
            item.layer = steered.layer;
            look_for_hint(batch, item, steered.steering);
        }
    }
    // Each list has two runs in order.
    const auto join_runs = [](auto& list, auto serial) {
        std::ranges::inplace_merge(list, std::ranges::is_sorted_until(list, {}, serial), {},
                                   serial);
    };
    for (Batch::Share& share : batch.shares)
        join_runs(share.indexes, [&](std::uint32_t index) { return batch.items[index].serial; });
    join_runs(batch.samples, &Batch::FlowSample::serial);
    join_runs(batch.hints, &Hint::serial);
}

inline std::size_t Dealer::seat_of(const Steering& steering) const {
    const std::uint64_t hash = table_.steer_by_pair ? steering.pair_hash : steering.flow_hash;
    return hash * table_.workers >> 32U;
}

inline Batch::Item& Dealer::add_item(Batch& batch, const Steering& steering,
                                     std::uint64_t serial) const {
    if (FlowCensus::samples(steering.flow_hash) &&
        (batch.samples.empty() || batch.samples.back().hash != steering.flow_hash)) [[unlikely]]
        batch.samples.push_back({serial, steering.flow_hash});
    Batch::Item& item = batch.add_item(seat_of(steering));
    item.serial = serial;
    item.flow_hash = steering.flow_hash;
    return item;
}

inline void Dealer::look_for_hint(Batch& batch, const Batch::Item& item,
                                  const Steering& steering) const {
    if (steering.segment.empty()) return;
    const std::int32_t port = table_.recogniser.foresee(steering.segment, steering.source_port,
                                                        steering.destination_port);
    if (port != Protocol::no_port) [[unlikely]]
        batch.hints.push_back(
            {{splitter_.endpoints_of(item.layer), static_cast<std::uint16_t>(port)}, item.serial});
}

}  // namespace hornbill
