// The run mode `workers`: each worker reads a source of its own, and inspects the flows that it
// owns, whoever has read their packets.
#include <algorithm>
#include <array>

#include "engine/lineup.h"
#include "engine/pipeline.h"

namespace hornbill {

class Pipeline::Peer {
public:
    Peer(Pipeline& pipeline, const Thread& thread)
        : pipeline_{pipeline},
          thread_{thread},
          batch_{pipeline.workers_.size(), pipeline.settings_.outputs.buffer_lanes()} {
        batch_.first_packet = 1;
    }

    // Until all that any worker has read is inspected.
    void serve();
    // Even if that has thrown.
    void close();
    void write_events() { pipeline_.write_own(circuit_, batch_, thread_.index); }

private:
    // As much as a ring usually holds may be in transit.
    static constexpr std::size_t most_lots = 256, most_bytes = std::size_t{32} << 20U;
    static constexpr std::size_t usual_lots = 16;

    bool lacks_lots() const {
        return lots_in_use() >= most_lots || bytes_in_transit_ >= most_bytes;
    }
    bool can_read() const { return last_ == nullptr && !lacks_lots(); }
    std::size_t lots_in_use() const { return in_transit_[0].size() + in_transit_[1].size(); }
    bool read();
    void take_orders(Batch& read);
    std::size_t inspect();
    void retire();
    void carry_out_orders();
    void sleep();

    Pipeline& pipeline_;
    const Thread& thread_;
    Exchange& exchange_ = *pipeline_.exchange_;
    Circuit& circuit_ = pipeline_.circuits_[thread_.index];

    Dealer dealer_ = circuit_.reader.make_dealer();
    std::vector<Lot*> spare_;
    // In the order of their reading, and those that are inline apart, so that they wait for no
    // other.
    std::array<std::deque<Lot*>, 2> in_transit_;
    std::size_t bytes_in_transit_ = 0;
    Lot* last_ = nullptr;
    std::uint64_t handed_over_ = 0;

    Lineup lineup_{exchange_, thread_.index};
    Batch batch_;  // what the worker gets
    std::uint64_t serial_ = 0;
};

void Pipeline::run_peer(const Thread& thread) {
    std::optional<Peer> peer;
    if (!attempt([&] { peer.emplace(*this, thread); })) return exchange_->abandon();
    make_worker(thread, [&](std::uint64_t proposal) {
        peer->write_events();
        return proposal;
    });
    thread.trace.turn_to(Stage::inspecting);
    if (!attempt([&] { peer->serve(); })) exchange_->abandon();
    peer->close();
}

void Pipeline::Peer::serve() {
    while (!exchange_.is_abandoned()) {
        const bool has_read = can_read() && read();
        const bool has_ended = exchange_.has_ended();
        const std::size_t layers = inspect();
        retire();  // before the logs, which no packet should wait for
        if (layers > 0 || batch_.is_for_all()) {
            thread_.meter.record(layers);
            carry_out_orders();
        }
        if (has_ended && !lineup_.waits_since() && lots_in_use() == 0) return;
        if (!has_read) sleep();
    }
}

// Returns whether there may be more to read.
bool Pipeline::Peer::read() {
    if (spare_.empty()) spare_.push_back(&exchange_.add_lot(thread_.index));
    Lot& lot = *spare_.back();
    Batch& batch = lot.batch;
    const std::scoped_lock lock{exchange_.reading(thread_.index)};
    pipeline_.attempt([&] { circuit_.reader.take(batch); });
    circuit_.reader.number(batch);
    dealer_.deal(batch);
    exchange_.deal_fragments(dealer_, batch);
    pipeline_.sequence(circuit_, batch);
    handed_over_ += exchange_.post(lot);
    if (batch.is_last) {
        last_ = &lot;
        return false;
    }
    take_orders(batch);
    if (batch.block.packets.empty()) return false;
    in_transit_[batch.block.is_inline ? 1 : 0].push_back(&lot);
    bytes_in_transit_ += batch.block.storage.size();
    spare_.pop_back();
    return true;
}

// What is not about a flow is for the worker that has read it.
void Pipeline::Peer::take_orders(Batch& read) {
    batch_.block.is_live = read.block.is_live;
    batch_.is_last = read.is_last;
    batch_.ticks.swap(read.ticks);
    for (Batch::TickItem& tick : batch_.ticks) tick.serial = ++serial_;
    batch_.closing = read.closing;
    if (batch_.closing) batch_.closing->serial = ++serial_;
    batch_.ends_interval = read.ends_interval;
    batch_.request = read.request;
    batch_.id_map = read.id_map;
    batch_.reader_stats = std::move(read.reader_stats);
}

// Returns the number of layers.
std::size_t Pipeline::Peer::inspect() {
    std::size_t layers = 0;
    lineup_.gather();
    while (lineup_.next(batch_, serial_)) {
        pipeline_.work(batch_, thread_.index);
        lineup_.return_rulings(batch_);
        layers += batch_.items.size();
        batch_.ticks.clear();
        batch_.id_map = nullptr;
    }
    lineup_.give_back();
    return layers;
}

// In order, since a queue's verdict on a packet covers all those before it.
void Pipeline::Peer::retire() {
    for (std::deque<Lot*>& lots : in_transit_) {
        for (; !lots.empty() && lots.front()->is_done(); lots.pop_front()) {
            Batch& batch = lots.front()->batch;
            if (pipeline_.layout_.is_live)
                pipeline_.attempt([&] { pipeline_.enforce(circuit_, batch); });
            bytes_in_transit_ -= batch.block.storage.size();
            if (spare_.size() >= usual_lots) batch.block.storage.release();  // a backlog's
            spare_.push_back(lots.front());
        }
    }
    exchange_.note_shortage(thread_.index, lacks_lots());
}

void Pipeline::Peer::carry_out_orders() {
    if (batch_.is_for_all()) pipeline_.work(batch_, thread_.index);
    write_events();
    if (Stats* stats = batch_.reader_stats ? &*batch_.reader_stats : nullptr)
        pipeline_.attempt([&] {
            stats->add("tcp.pkt_on_wrong_thread", handed_over_);
            stats->add("capture.overdue_blocks", lineup_.overdue_parcels());
            if (thread_.index == 0) exchange_.report(*stats);
        });
    pipeline_.conclude(thread_.index, batch_);
    batch_.ticks.clear();
    batch_.id_map = nullptr;
    batch_.reader_stats.reset();
}

// Nobody tells of a horizon that has moved, since a quiet socket's moves with the clock.
void Pipeline::Peer::sleep() {
    using std::chrono::milliseconds;
    std::optional<milliseconds> nap;
    if (const auto since = lineup_.waits_since())
        nap = std::clamp(std::chrono::ceil<milliseconds>(std::chrono::steady_clock::now() - *since),
                         milliseconds{2}, milliseconds{10});
    exchange_.sleep(thread_.index, can_read(), nap);
}

void Pipeline::Peer::close() {
    batch_.clear_items();
    if (last_ == nullptr) {
        batch_.is_last = true;
        pipeline_.sequence(circuit_, batch_);
    } else {
        take_orders(last_->batch);
    }
    if (pipeline_.layout_.is_live) pipeline_.attempt([&] { circuit_.source.close(); });
    carry_out_orders();
}

}  // namespace hornbill
