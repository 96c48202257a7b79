#include "commands/hunt/inspector.h"

#include "threads/control_groups.h"

namespace hornbill::hunt {
namespace {

// A worker looks up a packet's file and frame by its number, and a seam's numbers have gaps.
constexpr std::size_t numbers_in_a_batch = 16'384, ticks_in_a_batch = 64;

}  // namespace

Inspector::Inspector(const Hunt& hunt, const Plan& plan, const Step& task, std::uint32_t round,
                     std::uint64_t first_tick)
    : hunt_{hunt},
      plan_{plan},
      budget_{hunt.settings, 1, usable_memory()},
      shared_{hunt.settings.detection.state_memcap(), 1},
      journal_{hunt, plan, task, round, shared_.gate},
      result_{hunt, task, round},
      ticks_{Plan::ticks_in(hunt.folder), first_tick},
      batch_{1, hunt.settings.outputs.buffer_lanes()},
      worker_{hunt.settings,
              *hunt.recogniser,
              hunt.rules.get(),
              shared_,
              budget_,
              0,
              [this](std::uint64_t proposal) {
                  result_.take(batch_.events.front());
                  return proposal;
              }} {
    shared_.journal = &journal_;
    Block& block = batch_.block;
    block.first_frame = 0;
    block.is_renumbered = true;
    block.places.resize(numbers_in_a_batch);
    block.interfaces.resize(numbers_in_a_batch);
    read_tick();
}

bool Inspector::advance_to(std::uint64_t serial) {
    bool has_ticked = false;
    for (; next_tick_ && next_tick_->serial < serial; has_ticked = true) queue_tick();
    return has_ticked;
}

void Inspector::add(const Parcel& parcel) {
    advance_to(parcel.serial);
    const std::vector<Batch::Item>& items = batch_.items;
    if (!items.empty() && parcel.layer.number - batch_.first_packet >= numbers_in_a_batch) flush();
    const std::string& path = hunt_.manifest.files.at(parcel.file).path;
    if (items.empty()) {
        batch_.first_packet = parcel.layer.number;
        batch_.block.file_name = path;
    }
    const std::size_t place = parcel.layer.number - batch_.first_packet;
    batch_.block.places[place] = parcel.frame;
    batch_.block.interfaces[place] = &path;
    batch_.add_item(0) = {parcel.layer, parcel.serial};
    if (parcel.hint)
        batch_.hints.push_back(
            {{decode(parcel.layer, hunt_.settings.decoder).ends, *parcel.hint}, parcel.serial});
}

bool Inspector::add(const Worker::OuterPackets& packets) {
    flush();
    return worker_.count(packets);
}

void Inspector::flush() {
    if (batch_.items.empty() && batch_.ticks.empty() && !batch_.closing) return;
    worker_.work(batch_);
    result_.take(batch_.events.front());
    batch_.clear_items();
    batch_.ticks.clear();
    batch_.hints.clear();
}

void Inspector::commit(Seconds latest_end, Stats counters) {
    while (next_tick_ && elapsed_ <= latest_end) queue_tick();
    flush();
    batch_.closing = plan_.closing;
    flush();
    counters.merge(worker_.stats());
    budget_.report(counters);
    journal_.commit();
    result_.commit(counters);
}

void Inspector::queue_tick() {
    batch_.ticks.push_back(*next_tick_);
    elapsed_ = next_tick_->tick.elapsed;
    read_tick();
    if (batch_.ticks.size() == ticks_in_a_batch) flush();
}

void Inspector::read_tick() {
    next_tick_.reset();
    if (std::optional<Bytes> record = ticks_.next()) {
        next_tick_ = {.tick = {}, .serial = 0, .is_crowded = true};
        unpack(*record, next_tick_->tick, next_tick_->serial);
    }
}

}  // namespace hornbill::hunt
