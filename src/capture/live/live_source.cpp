#include "capture/live/live_source.h"

#include <algorithm>
#include <thread>

#include "base/wall_clock.h"
#include "capture/live/link_watch.h"

namespace hornbill {
namespace {

void make_empty(Block& block) {
    block.is_live = true;
    block.is_inline = false;
    block.packets.clear();
    block.storage.clear();
    block.split_frames.clear();
    block.envelopes.clear();
    block.interfaces.clear();
    block.tap.reset();
    block.quiet_until.reset();
}

}  // namespace

void LiveSource::Entry::receive(Block& block) {
    tap->receive(block);
    if (!block.packets.empty()) complete = block.packets.back().time;
}

// It falls back with a clock that is set back.
Time LiveSource::Entry::complete_until(Time now) {
    return complete = std::min(now, std::max(complete, tap->complete_until(now)));
}

void LiveSource::add(std::unique_ptr<Tap> tap, std::string name, std::uint16_t flow_space,
                     bool is_inline) {
    watched_.push_back({tap->descriptor(), POLLIN, 0});
    taps_.push_back({std::move(tap), std::move(name), flow_space, is_inline});
}

void LiveSource::start() {
    for (const Entry& entry : taps_) entry.tap->start();
}

bool LiveSource::fill(Block& block) {
    make_empty(block);
    if (is_draining_ && !is_sealed_) seal();
    attend();
    if (receive(block)) return true;
    if (is_sealed_) return false;
    if (may_wait_) {
        wait(Seconds{1});
        if (receive(block)) return true;
    }
    block.quiet_until = wall_clock();
    return true;
}

bool LiveSource::receive(Block& block) {
    if (merges_) return merge(block);
    for (std::size_t tried = 0; tried < taps_.size(); ++tried) {
        turn_ = (turn_ + 1) % taps_.size();
        Entry& entry = taps_[turn_];
        entry.receive(block);
        if (block.packets.empty()) continue;
        block.tap = turn_;
        block.file_name = entry.name;
        block.flow_space = entry.flow_space;
        block.is_inline = entry.is_inline;
        return true;
    }
    return false;
}

// Each tap is read one block ahead, and a packet waits until no other tap can have an older one.
bool LiveSource::merge(Block& block) {
    const Time now = wall_clock();
    Time horizon = Time::max();
    for (Entry& entry : taps_) {
        if (!entry.unmerged.empty()) continue;
        make_empty(entry.ahead);
        entry.receive(entry.ahead);
        entry.unmerged = entry.ahead.packets;
        if (entry.unmerged.empty() && !is_sealed_)
            horizon = std::min(horizon, entry.complete_until(now));
    }
    const auto next_time = [](const Entry& entry) {
        return entry.unmerged.empty() ? Time::max() : entry.unmerged.front().time;
    };
    for (bool has_more = true; has_more;) {
        Entry& entry = *std::ranges::min_element(taps_, {}, next_time);
        const bool is_of_another_clock = next_time(entry) > now + Seconds{1};
        if (entry.unmerged.empty() || (next_time(entry) > horizon && !is_of_another_clock)) break;
        block.storage.append(block.packets.emplace_back(entry.unmerged.front()).bytes);
        block.interfaces.push_back(&entry.name);
        entry.unmerged = entry.unmerged.subspan(1);
        has_more = !entry.unmerged.empty();
        if (!has_more) entry.tap->finish(entry.ahead);
    }
    settle_packets(block);
    for (std::size_t index = 0; index < taps_.size(); ++index)
        watched_[index + 1].events = taps_[index].unmerged.empty() ? POLLIN : 0;
    block.file_name = taps_.front().name;
    return !block.packets.empty();
}

std::optional<Time> LiveSource::complete_until() {
    const Time now = wall_clock();
    Time least = Time::max();
    for (Entry& entry : taps_)
        if (!entry.is_inline) least = std::min(least, entry.complete_until(now));
    return least;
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

void LiveSource::wait(std::chrono::milliseconds patience) {
    using std::chrono::milliseconds;
    // Nothing tells of a tap that has stayed quiet for long enough to let the others' packets go.
    if (std::ranges::count(watched_, 0, &pollfd::events) > 0)
        patience = std::min(patience, milliseconds{5});
    patience =
        std::clamp(std::chrono::ceil<milliseconds>(next_visit_ - wall_clock()), {}, patience);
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

LiveCapture::LiveCapture(const LiveSettings& settings, std::size_t readers,
                         const ReadersOf& readers_of, bool may_lend, Messages& messages)
    : sources_(readers) {
    const auto is_inline = [&](const InterfaceSettings& each) {
        return settings.method->is_queue || each.copy != InterfaceSettings::Copy::none;
    };
    const bool merges = readers == 1 && settings.interfaces.size() > 1 &&
                        !settings.interfaces_separate_flows &&
                        std::ranges::none_of(settings.interfaces, is_inline);
    if (merges) sources_.front().merge_taps();
    // A lent block would hold up its ring while it waits for those of other sockets.
    const bool lends = may_lend && readers == 1 && !merges;
    for (const InterfaceSettings& each : settings.interfaces) {
        const std::size_t position = interfaces_.size();
        Interface& interface = interfaces_.emplace_back(each);
        const auto space =
            static_cast<std::uint16_t>(settings.interfaces_separate_flows ? position : 0);
        const CaptureMethod& method = *settings.method;
        const std::vector<std::size_t> own = readers_of(each.name);
        auto reader = own.begin();
        for (auto& tap : open_lasting_taps(method, interface, own.size(), lends, messages))
            sources_[*reader++].add(std::move(tap), method.is_queue ? "" : interface.name, space,
                                    is_inline(each));
    }
    refuse_misspelt(interfaces_);
}

std::vector<Source*> LiveCapture::sources() {
    std::vector<Source*> all;
    for (LiveSource& source : sources_) all.push_back(&source);
    return all;
}

}  // namespace hornbill
