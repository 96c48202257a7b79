#pragma once

#include <utility>

#include "detect/host_state.h"
#include "output/packet_backlog.h"
#include "protocol/packet_context.h"

namespace hornbill {

// About how many bytes a parser and its transactions take, as a part of its protocol's total.
class MemoryAccount {
public:
    explicit MemoryAccount(std::int64_t& total) : total_{total} {}
    MemoryAccount(const MemoryAccount&) = delete;
    MemoryAccount& operator=(const MemoryAccount&) = delete;
    ~MemoryAccount() { total_ -= bytes_; }

    void add(std::int64_t change) {
        change = std::max(change, -bytes_);
        bytes_ += change;
        total_ += change;
    }
    operator std::int64_t() const { return bytes_; }  // NOLINT(google-explicit-constructor)

private:
    std::int64_t& total_;
    std::int64_t bytes_ = 0;
};

// Adds to an account what the pool hands out while this lasts, less what it takes back.
class MemoryMeter {
public:
    MemoryMeter(const Pool& pool, MemoryAccount& account) : pool_{pool}, account_{account} {}
    MemoryMeter(const MemoryMeter&) = delete;
    MemoryMeter& operator=(const MemoryMeter&) = delete;
    ~MemoryMeter() { account_.add(in_use() - before_); }

private:
    std::int64_t in_use() const { return static_cast<std::int64_t>(pool_.bytes_in_use()); }

    const Pool& pool_;
    MemoryAccount& account_;
    std::int64_t before_ = in_use();
};

struct Channel;

// A parser with its transactions.
struct ParserState {
    ParserState(Memory& memory, Owned<Parser> made, std::int64_t& held_by_protocol)
        : conversation{memory}, parser{std::move(made)}, held{held_by_protocol} {}

    bool has_ended() const { return finished.to_server && finished.to_client; }

    Conversation conversation;
    Owned<Parser> parser;
    Owned<Channel> inner;              // for the stream that it carries
    PerDirection<std::size_t> needed;  // bytes, before the parser is called again
    PerDirection<bool> finished;
    PerDirection<bool> unreadable;  // that side has never spoken the protocol, and is passed over
    PerDirection<bool> has_stream_frame;
    MemoryAccount held;
    std::uint8_t counted_limits = 0;  // of those that the conversation has hit
    bool has_failed = false;          // since the worker last looked
    bool has_lacked_room = false;
    PerDirection<bool> due;  // for inspection and logging, on the next packet
};

// The bytes of both directions, with what reads them: a flow's own, or those that it carries.
struct Channel {
    Channel* inner() const { return parser_state ? parser_state->inner.get() : nullptr; }
    Carried* carried() const {
        return parser_state ? parser_state->conversation.carried.get() : nullptr;
    }
    bool is_waiting() const { return carried() != nullptr && carried()->is_waiting; }

    Owned<TcpSession> tcp;
    Owned<ParserState> parser_state;
    Owned<ByteBuffer> announcement;  // a note for the parser of the expected protocol
    std::uint16_t switch_port = 0;   // stands for the server's port after a change of protocol
    std::uint16_t plain_port = 0;    // that rules know a carried stream by
    FlowProtocols protocols;
    std::optional<Direction> first_speaker;
    PerDirection<bool> unrecognised;  // no protocol fits, unless the other direction names one
    PerDirection<bool> protocol_just_decided;
    PerDirection<bool> is_cut;  // its carrier gives no more
    std::uint8_t depth = 0;     // how many others carry it
    bool switching = false;     // between two protocols
    bool payload_hidden = false;
};

// All that a worker keeps for a flow.
struct TrackedFlow : Flow, Channel {
    TrackedFlow(const FlowKey& flow_key, const Packet& first, std::uint64_t serial, Memory& memory)
        : Flow{flow_key, first, serial}, notes{memory} {}

    void swap_all_roles() {
        swap_roles();
        if (tcp) tcp->swap_roles();
        std::swap(protocols.recognised.to_server, protocols.recognised.to_client);
        std::swap(unrecognised.to_server, unrecognised.to_client);
        std::swap(inspected_once.to_server, inspected_once.to_client);
        if (first_speaker) first_speaker = opposite(*first_speaker);
    }

    PerDirection<bool> inspected_once;
    bool lacks_handshake = false;
    bool is_agreed = false;  // its first packet answers one that an earlier flow was given
    std::shared_ptr<const std::string> file_name;  // of its latest packet; or its first interface
    Owned<PacketBacklog> backlog;                  // for a conditional pcap-log
    FlowNotes notes;
    std::uint32_t frame = 0;              // of its latest packet, if alerts name theirs
    std::optional<std::uint8_t> dormant;  // the count of transactions, while it needs no parser
    bool was_decrypted = false;
};

// While this lasts, the flow's channel is the one that it carries. So all that reads a flow reads
// that, and the flow's identity, variables and action are the same at every depth.
class Descent {
public:
    explicit Descent(TrackedFlow& flow) : flow_{flow}, inner_{*flow.inner()} {
        std::swap(flow_, inner_);
    }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { std::swap(flow_, inner_); }

private:
    Channel& flow_;
    Channel& inner_;
};

}  // namespace hornbill
