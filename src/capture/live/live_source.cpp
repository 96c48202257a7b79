#include "capture/live/live_source.h"

#include <thread>

#include "base/wall_clock.h"
#include "capture/live/link_watch.h"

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
    block.split_frames.clear();
    block.envelopes.clear();
    block.tap.reset();
    block.quiet_until.reset();
    if (is_draining_ && !is_sealed_) seal();
    attend();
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

// At each full second, which is when flows expire, and more often while an interface is missing.
void LiveSource::attend() {
    const Time now = wall_clock();
    const bool is_due = now >= next_visit_ || now < attended_at_;
    for (std::size_t index = 0; index < taps_.size(); ++index) {
        pollfd& watched = watched_[index + 1];
        if (!is_due && (std::exchange(watched.revents, 0) & POLLERR) == 0) continue;
        taps_[index].tap->attend();
        watched.fd = taps_[index].tap->descriptor();
    }
    if (is_due) attended_at_ = now;
    next_visit_ = std::chrono::floor<Seconds>(attended_at_) + Seconds{1};
    if (std::ranges::count(watched_, -1, &pollfd::fd) > 0)
        next_visit_ = std::min(next_visit_, attended_at_ + std::chrono::milliseconds{100});
}

void LiveSource::wait() {
    using std::chrono::milliseconds;
    const milliseconds patience = std::clamp(
        std::chrono::ceil<milliseconds>(next_visit_ - wall_clock()), {}, milliseconds{1000});
    if (poll(watched_.data(), watched_.size(), static_cast<int>(patience.count())) > 0 &&
        watched_.front().revents != 0)
        bell_.silence();
}

void LiveSource::seal() {
    is_sealed_ = true;
    std::chrono::milliseconds longest{};
    for (const Entry& entry : taps_) {
        entry.tap->seal();
        longest = std::max(longest, entry.tap->interface.longest_hold());
    }
    std::this_thread::sleep_for(longest);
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
        stats.add("unseen.uncounted_drops", counts.failed_readings);
        stats.add("unseen.missing_interfaces", counts.missing_interfaces);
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
        const std::size_t count = method.has_fanout ? readers : 1;
        for (auto& tap : open_lasting_taps(method, interface, count, lends, messages))
            sources_[reader++].add(std::move(tap), method.is_queue ? "" : interface.name, space);
    }
    refuse_misspelt(interfaces_);
}

std::vector<Source*> LiveCapture::sources() {
    std::vector<Source*> all;
    for (LiveSource& source : sources_) all.push_back(&source);
    return all;
}

}  // namespace hornbill
