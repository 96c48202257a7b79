#pragma once

#include <atomic>
#include <memory>

#include "base/messages.h"
#include "capture/live/live_settings.h"
#include "capture/source.h"

namespace hornbill {

// An interface or a queue that is being read, by one tap or by several.
struct Interface : InterfaceSettings {
    explicit Interface(const InterfaceSettings& settings) : InterfaceSettings{settings} {}

    std::atomic<std::uint64_t> packets{0}, drops{0};  // as of the latest report of counters
    std::atomic<bool> is_down{false};
};

// One socket that packets come from. The reader's thread makes all calls but `finish` and `close`.
class Tap {
public:
    struct Counts {
        std::uint64_t packets = 0;  // with those that were dropped
        std::uint64_t drops = 0, interface_drops = 0, errors = 0, send_errors = 0;
    };

    explicit Tap(Interface& read) : interface{read} {}
    Tap(const Tap&) = delete;
    Tap& operator=(const Tap&) = delete;
    virtual ~Tap() = default;

    // Readable when there is something to receive.
    virtual int descriptor() const = 0;

    // The engine is ready. What came earlier need not be received, and its loss is not counted.
    virtual void start() = 0;
    // Puts what has arrived into an empty block, and never waits.
    virtual void receive(Block& block) = 0;
    // For each block that it has filled, in their order, once the packets have their fates.
    virtual void finish(const Block& /*block*/) {}
    // About once a second, and when the descriptor shows an error. Throws an Error if the
    // interface has gone for good.
    virtual void attend() {}
    // Takes no more packets, so that `receive` runs dry.
    virtual void seal() = 0;
    // After the last block is finished.
    virtual void close() {}

    // Since the start.
    virtual Counts counts() = 0;

    Interface& interface;
};

// For a tap that copies packets into the block's storage, which may move until `settle_packets`.
inline void add_packet(Block& block, std::initializer_list<Bytes> parts, Time time,
                       std::size_t bytes_cut, LinkType link) {
    const std::size_t start = block.storage.size();
    for (const Bytes part : parts) block.storage.append(part);
    const Bytes bytes = after(block.storage.view(), start);
    block.packets.push_back(
        {bytes, time, static_cast<std::uint32_t>(bytes.size() + bytes_cut), link});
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

[[noreturn]] void refuse_unknown_interface(const std::string& name);
[[noreturn]] void refuse_interface_that_is_down(const std::string& name);
[[noreturn]] void refuse_without_rights(const std::string& name);

}  // namespace hornbill
