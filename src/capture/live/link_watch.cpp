#include "capture/live/link_watch.h"

#include <fmt/format.h>
#include <net/if.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace hornbill {
namespace {

using LinkStatus = Interface::Status;

std::string spell_absence(const std::string& name) {
    const std::unique_ptr<struct if_nameindex[], decltype(&if_freenameindex)> known{
        if_nameindex(), if_freenameindex};
    std::vector<std::string_view> names;
    for (std::size_t i = 0; known && known[i].if_name != nullptr; ++i)
        names.emplace_back(known[i].if_name);
    return fmt::format("there is no interface {}; this machine has: {}", name,
                       fmt::join(names, ", "));
}

// The sockets of one interface, a seat for each. They are opened together, since they form one
// fanout group, and a socket in a group cannot be bound to another interface.
class LinkWatch {
public:
    LinkWatch(const CaptureMethod& method, Interface& interface, std::size_t seats, bool lends,
              Messages& messages)
        : method_{method},
          interface_{interface},
          lends_{lends},
          messages_{messages},
          unclaimed_(seats) {
        const LinkState link = link_state(interface.name);
        try {
            open(link);
        } catch (const LinkMissing&) {
            interface.status = link.index == 0 ? LinkStatus::absent : LinkStatus::down;
        }
    }

    // Null unless a socket waits for the seat.
    std::unique_ptr<Tap> claim(std::size_t seat) {
        const std::scoped_lock lock{mutex_};
        return std::move(unclaimed_[seat]);
    }

    // A seat has closed its socket.
    void release() {
        const std::scoped_lock lock{mutex_};
        --open_sockets_;
    }

    // Tells the user of any change, and opens sockets if it is time. Returns false while the open
    // ones are of an interface that has gone, which `has_lost_it` says of the caller's own.
    bool look(bool has_lost_it) {
        const std::scoped_lock lock{mutex_};
        const LinkState link = link_state(interface_.name);
        const bool is_usable = link.is_up || index_ == 0U;
        if (open_sockets_ > 0) {
            has_gone_ = has_gone_ || has_lost_it || link.index != index_;
            tell(has_gone_ ? LinkStatus::absent : is_usable ? LinkStatus::up : LinkStatus::down);
        } else if (!is_usable) {
            tell(link.index == 0 ? LinkStatus::absent : LinkStatus::down);
        } else if (try_to_open(link)) {
            tell(LinkStatus::up);
        }
        return !has_gone_;
    }

private:
    void open(LinkState link) {
        unclaimed_ = method_.open(interface_, unclaimed_.size(), lends_, messages_);
        open_sockets_ = unclaimed_.size();
        index_ = link.index;
        has_gone_ = false;
    }

    bool try_to_open(LinkState link) try {
        open(link);
        for (const auto& tap : unclaimed_) tap->start();
        failure_.clear();
        return true;
    } catch (const LinkMissing&) {
        return false;
    } catch (const Error& error) {
        if (std::exchange(failure_, error.what()) != error.what())
            messages_.warning("{}; it will be tried again", failure_);
        return false;
    }

    void tell(LinkStatus status) {
        interface_.status = status;
        const std::string& name = interface_.name;
        if (status == LinkStatus::up && told_ != status)
            messages_.notice("{} is up{}", name, has_been_up_ ? " again" : "");
        has_been_up_ = has_been_up_ || status == LinkStatus::up;
        if (std::exchange(told_, status) == status || status == LinkStatus::up) return;
        if (status == LinkStatus::down) {
            messages_.warning("{} is down; waiting for it to come up", name);
        } else if (index_) {
            messages_.warning("{} has gone; waiting for it to come back", name);
        } else {
            messages_.warning("{}; waiting for it to appear", spell_absence(name));
        }
    }

    const CaptureMethod& method_;
    Interface& interface_;
    bool lends_;
    Messages& messages_;

    std::mutex mutex_;
    CaptureMethod::Taps unclaimed_;
    std::size_t open_sockets_ = 0;
    // Of the interface that was last opened. It is 0 for libpcap's own devices, such as `any`.
    std::optional<unsigned> index_;
    bool has_gone_ = false, has_been_up_ = false;
    LinkStatus told_ = LinkStatus::up;
    std::string failure_;
};

// Stands for each socket in turn that its seat gets.
class LastingTap final : public Tap {
public:
    LastingTap(Interface& read, std::shared_ptr<LinkWatch> watch, std::size_t seat)
        : Tap{read}, watch_{std::move(watch)}, seat_{seat}, socket_{watch_->claim(seat)} {}

    int descriptor() const override { return socket_ && !lost_at_ ? socket_->descriptor() : -1; }

    void start() override {
        if (socket_) socket_->start();
        attend();
    }

    void receive(Block& block) override {
        if (!socket_) return;
        const bool was_due = lost_at_ && Clock::now() > *lost_at_ + interface.longest_hold();
        socket_->receive(block);
        if (!block.packets.empty()) {
            ++unfinished_blocks_;
        } else if (was_due && unfinished_blocks_ == 0) {
            retire();
        }
    }

    Time complete_until(Time now) const override {
        return socket_ ? socket_->complete_until(now) : now;
    }

    void finish(const Block& block) override {
        socket_->finish(block);
        --unfinished_blocks_;
    }

    bool attend() override {
        if (is_sealed_) return true;
        const bool is_there = watch_->look(socket_ && !socket_->attend());
        if (!socket_) {
            socket_ = watch_->claim(seat_);
        } else if (!is_there && !lost_at_) {
            lost_at_ = Clock::now();
            socket_->seal();  // an interface that has only been renamed would go on
        }
        return true;
    }

    void seal() override {
        if (!socket_) socket_ = watch_->claim(seat_);
        if (socket_) socket_->seal();
        is_sealed_ = true;
    }

    Counts counts() override {
        Counts all = retired_;
        if (socket_) all += socket_->counts();
        all.missing_interfaces = seat_ == 0 && interface.status != LinkStatus::up ? 1 : 0;
        return all;
    }

private:
    using Clock = std::chrono::steady_clock;

    void retire() {
        retired_ += socket_->counts();
        socket_.reset();
        lost_at_.reset();
        watch_->release();
    }

    std::shared_ptr<LinkWatch> watch_;
    std::size_t seat_;
    std::unique_ptr<Tap> socket_;
    std::optional<Clock::time_point> lost_at_;  // what the socket holds is still read after that
    std::atomic<std::size_t> unfinished_blocks_{0};
    Counts retired_;
    bool is_sealed_ = false;
};

bool is_made_on_demand(std::string_view name) {
    constexpr auto beginnings = std::to_array<std::string_view>(
        {"bond", "br", "cni", "docker", "dummy", "enx", "gre", "ppp", "tailscale", "tap", "tun",
         "usb", "veth", "virbr", "vlan", "vnet", "vxlan", "wg", "wlx"});
    return std::ranges::any_of(beginnings, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

CaptureMethod::Taps open_lasting_taps(const CaptureMethod& method, Interface& interface,
                                      std::size_t count, bool lends, Messages& messages) {
    if (method.is_queue) return method.open(interface, count, lends, messages);
    const auto watch = std::make_shared<LinkWatch>(method, interface, count, lends, messages);
    CaptureMethod::Taps taps;
    while (taps.size() < count)
        taps.push_back(std::make_unique<LastingTap>(interface, watch, taps.size()));
    return taps;
}

void refuse_misspelt(const std::deque<Interface>& interfaces) {
    if (std::ranges::all_of(interfaces, [](const Interface& each) {
            return each.status == LinkStatus::absent && !is_made_on_demand(each.name);
        }))
        throw Error{"{}", spell_absence(interfaces.front().name)};
}

}  // namespace hornbill
