#include "capture/live/live_source.h"

#include <thread>

#include "base/wall_clock.h"

namespace hornbill {

void LiveSource::add(std::unique_ptr<Tap> tap, std::string name, std::uint16_t flow_space) {
    watched_.push_back({tap->descriptor(), POLLIN, 0});
    taps_.push_back({std::move(tap), std::move(name), flow_space});
}

void LiveSource::start() {
    for (const Entry& entry : taps_) entry.tap->start();
}

bool LiveSource::fill(Block& block) {
    block.is_live = true;
    block.packets.clear();
    block.storage.clear();
    block.envelopes.clear();
    block.tap.reset();
    block.quiet_until.reset();
    if (is_draining_ && !is_sealed_) seal();
    if (receive(block)) return true;
    if (is_sealed_) return false;
    wait();
    if (!receive(block)) block.quiet_until = wall_clock();
    return true;
}

bool LiveSource::receive(Block& block) {
    for (std::size_t tried = 0; tried < taps_.size(); ++tried) {
        turn_ = (turn_ + 1) % taps_.size();
        const Entry& entry = taps_[turn_];
        entry.tap->receive(block);
        if (block.packets.empty()) continue;
        block.tap = turn_;
        block.file_name = entry.name;
        block.flow_space = entry.flow_space;
        return true;
    }
    return false;
}

// Until the next full second at most, which is when flows expire.
void LiveSource::wait() {
    using namespace std::chrono;
    const Time now = wall_clock();
    const milliseconds patience = ceil<milliseconds>(floor<Seconds>(now) + Seconds{1} - now);
    if (poll(watched_.data(), watched_.size(), static_cast<int>(patience.count())) < 0) return;
    if (watched_.front().revents != 0) bell_.silence();
    const bool is_due = std::exchange(attended_in_, epoch_seconds(now)) != epoch_seconds(now);
    for (std::size_t index = 0; index < taps_.size(); ++index)
        if (is_due || (watched_[index + 1].revents & POLLERR) != 0) taps_[index].tap->attend();
}

void LiveSource::seal() {
    is_sealed_ = true;
    std::chrono::milliseconds longest{};
    for (const Entry& entry : taps_) {
        entry.tap->seal();
        longest = std::max(longest, entry.tap->interface.block_timeout);
    }
    // The kernel hands over a block that is not full after up to two of its timeouts.
    std::this_thread::sleep_for((2 * longest) + std::chrono::milliseconds{20});
}

bool LiveSource::drain() {
    is_draining_ = true;
    wake();
    return true;
}

void LiveSource::finish(const Block& block) {
    if (block.tap) taps_[*block.tap].tap->finish(block);
}

void LiveSource::close() {
    for (const Entry& entry : taps_) entry.tap->close();
}

void LiveSource::report(Stats& stats) {
    for (Entry& entry : taps_) {
        const Tap::Counts counts = entry.tap->counts();
        entry.tap->interface.packets += counts.packets - entry.reported.packets;
        entry.tap->interface.drops += counts.drops - entry.reported.drops;
        entry.reported = counts;
        stats.add("capture.kernel_packets", counts.packets);
        stats.add("capture.kernel_drops", counts.drops);
        // Scripts take every line with `kernel` in it for one of the two above.
        if (counts.interface_drops > 0) stats.add("capture.kernel_ifdrops", counts.interface_drops);
        stats.add("capture.errors", counts.errors);
        if (entry.tap->interface.copy != InterfaceSettings::Copy::none)
            stats.add("capture.afpacket.send_errors", counts.send_errors);
    }
}

LiveCapture::LiveCapture(const LiveSettings& settings, std::size_t readers, bool lends,
                         Messages& messages)
    : sources_(readers) {
    for (const InterfaceSettings& each : settings.interfaces) {
        const std::size_t position = interfaces_.size();
        Interface& interface = interfaces_.emplace_back(each);
        const auto space =
            static_cast<std::uint16_t>(settings.interfaces_separate_flows ? position : 0);
        const CaptureMethod& method = *settings.method;
        std::size_t reader = method.has_fanout ? 0 : position % readers;
        for (auto& tap : method.open(interface, method.has_fanout ? readers : 1, lends, messages))
            sources_[reader++].add(std::move(tap), method.is_queue ? "" : interface.name, space);
    }
}

std::vector<Source*> LiveCapture::sources() {
    std::vector<Source*> all;
    for (LiveSource& source : sources_) all.push_back(&source);
    return all;
}

}  // namespace hornbill
