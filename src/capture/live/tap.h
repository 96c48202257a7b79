#pragma once

#include <poll.h>

#include <atomic>
#include <memory>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/messages.h"
#include "capture/filter.h"
#include "capture/live/live_settings.h"
#include "capture/source.h"

namespace hornbill {

// With the kernel's notes on it: Linux's GSO_MAX_SIZE, less the room that TCP leaves for headers.
inline constexpr std::size_t largest_frame = std::size_t{512} << 10U;

// An interface or a queue that is being read, by one tap or by several.
struct Interface : InterfaceSettings {
    enum class Status : std::uint8_t { up, down, absent };

    explicit Interface(const InterfaceSettings& settings) : InterfaceSettings{settings} {}

    std::atomic<std::uint64_t> packets{0}, drops{0};  // as of the latest report of counters
    std::atomic<Status> status{Status::up};
    std::vector<BpfInstruction> program;  // its filter, compiled once for all sockets of AF_PACKET
};

// One socket that packets come from. The reader's thread makes all calls but `finish` and `close`.
class Tap {
public:
    struct Counts {
        std::uint64_t packets = 0;  // with those that were dropped
        std::uint64_t drops = 0, interface_drops = 0, errors = 0, send_errors = 0;
        std::uint64_t failed_readings = 0;  // of `drops`
        std::uint64_t missing_interfaces = 0;

        Counts& operator+=(const Counts& more);
    };

    explicit Tap(Interface& read) : interface{read} {}
    Tap(const Tap&) = delete;
    Tap& operator=(const Tap&) = delete;
    virtual ~Tap() = default;

    // Readable when there is something to receive. It may change, and is negative while the tap
    // waits for its interface.
    virtual int descriptor() const = 0;

    // The engine is ready. What came earlier need not be received, and its loss is not counted.
    virtual void start() = 0;
    // Puts what has arrived into an empty block, and never waits.
    virtual void receive(Block& block) = 0;
    // From any thread, between two calls of that: all packets from before the result have been
    // received.
    virtual Time complete_until(Time now) const {
        return await(descriptor(), POLLIN, {}) ? Time::min() : now - interface.longest_hold();
    }
    // For each block that it has filled, in their order, once the packets have their fates.
    virtual void finish(const Block& /*block*/) {}
    // Once a second or more, and when the descriptor shows an error. Returns false if the tap is of
    // no more use, since its interface has gone.
    virtual bool attend() { return true; }
    // Takes no more packets, so that `receive` runs dry.
    virtual void seal() = 0;
    // After the last block is finished.
    virtual void close() {}

    // Since the start.
    virtual Counts counts() = 0;

    Interface& interface;
};

// For a tap that copies packets into the block's storage, which may move until `settle_packets`.
inline void add_packet(Block& block, Bytes bytes, Time time, std::size_t bytes_cut, LinkType link,
                       Checksums checksums) {
    block.storage.append(bytes);
    block.packets.push_back({bytes, time, static_cast<std::uint32_t>(bytes.size() + bytes_cut),
                             link, Fate::pass, checksums});
}

inline void settle_packets(Block& block) {
    Bytes rest = block.storage.view();
    for (CapturedPacket& packet : block.packets) {
        packet.bytes = first(rest, packet.bytes.size());
        rest = after(rest, packet.bytes.size());
    }
}

template <typename Envelope>
void add_envelope(Block& block, const Envelope& envelope) {
    std::memcpy(block.envelopes.room(sizeof envelope).data(), &envelope, sizeof envelope);
    block.envelopes.commit(sizeof envelope);
}

template <typename Envelope>
Envelope envelope_of(const Block& block, std::size_t packet) {
    return load_word<Envelope>(block.envelopes.view(), packet * sizeof(Envelope));
}

// CaptureMethod::open for AF_PACKET.
CaptureMethod::Taps open_packet_taps(Interface& interface, std::size_t count, bool lends,
                                     Messages& messages);

struct LinkState {
    unsigned index = 0;  // or there is no such interface
    bool is_up = false;
};
LinkState link_state(const std::string& name);

// The interface that was to be opened is down or absent.
class LinkMissing : public Error {
public:
    explicit LinkMissing(const std::string& name) : Error{"{} is down or absent", name} {}
};

[[noreturn]] void refuse_without_rights(const std::string& name);

}  // namespace hornbill
