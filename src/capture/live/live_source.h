#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <span>

#include "base/descriptor.h"
#include "capture/live/tap.h"

namespace hornbill {

// Reads its taps in turn. While all are quiet it sleeps, and gives an empty block each second.
class LiveSource final : public Source {
public:
    void add(std::unique_ptr<Tap> tap, std::string name, std::uint16_t flow_space, bool is_inline);
    // For taps that may each carry one direction of a flow: their packets come by their times.
    void merge_taps() { merges_ = true; }

    void set_pace(const Pace& pace) override { may_wait_ = pace.may_wait; }
    void start() override;
    bool fill(Block& block) override;
    void finish(const Block& block) override;
    void close() override;
    void wait(std::chrono::milliseconds patience) override;
    std::optional<Time> complete_until() override;
    void wake() override { bell_.ring(); }
    bool drain() override;
    void report(Stats& stats) override;

private:
    struct Entry {
        void receive(Block& block);
        Time complete_until(Time now);

        std::unique_ptr<Tap> tap;
        std::string name;
        std::uint16_t flow_space;
        bool is_inline;
        Tap::Counts reported{};
        Time complete = Time::min();
        Block ahead{};                               // for merging,
        std::span<const CapturedPacket> unmerged{};  // and what is left of it
    };

    bool receive(Block& block);
    bool merge(Block& block);
    void attend();
    void seal();

    std::vector<Entry> taps_;
    std::size_t turn_ = 0;
    Bell bell_;
    std::vector<pollfd> watched_{{bell_.descriptor(), POLLIN, 0}};  // and then each tap
    Time attended_at_, next_visit_;
    std::atomic<bool> is_draining_{false};
    bool is_sealed_ = false, may_wait_ = true, merges_ = false;
};

// All the sockets of a sensor, as one source for each thread that reads.
class LiveCapture {
public:
    // Those that have a socket on an interface, by their number. Without fanout it is one.
    using ReadersOf = std::function<std::vector<std::size_t>(const std::string& interface)>;

    // With `may_lend`, the packets of a lone reader need last only until it fills another block.
    LiveCapture(const LiveSettings& settings, std::size_t readers, const ReadersOf& readers_of,
                bool may_lend, Messages& messages);

    std::vector<Source*> sources();
    const std::deque<Interface>& interfaces() const { return interfaces_; }

private:
    std::deque<Interface> interfaces_;
    std::deque<LiveSource> sources_;
};

}  // namespace hornbill
