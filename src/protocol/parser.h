// What a protocol's parser is given, and what it gives back.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/address.h"
#include "base/bytes.h"
#include "base/time.h"
#include "protocol/carried.h"
#include "protocol/file_range.h"
#include "protocol/frames.h"
#include "protocol/transaction_list.h"

namespace hornbill {

enum class Transport : std::uint8_t { tcp, udp };

struct Connection {
    Transport transport = Transport::tcp;
    Address client, server;
    std::uint16_t client_port = 0, server_port = 0;
    std::string_view previous_protocol{};  // if the flow has changed its protocol
    // From the `Switch` or `Expectation` that announced the flow. It lasts only for the call.
    Bytes note{};
    bool midstream = false;                    // the capture lacks the flow's start
    std::uint16_t service_port = server_port;  // behind a proxy, the one that was asked for
};

// What a parser wants of the engine, which reads this after each call.
struct Requests {
    struct Switch {
        std::string_view expected;  // the next protocol's name, if it is known
        std::uint16_t port = 0;     // detect it as if on this server port, if not 0
        ByteBuffer note{};          // for the next parser
    };
    // A TCP connection between the same two hosts, such as FTP's for data.
    struct Expectation {
        std::string_view protocol;
        std::uint16_t server_port;
        ByteBuffer note;  // for its parser
    };

    explicit Requests(Memory& memory) : join{&memory} {}

    // A message has ended: match the raw stream now, without waiting for a whole chunk.
    PerDirection<bool> inspect_stream;
    // How many bytes before the parser's position such a match should start, for rules that
    // combine raw content with a body. It holds until it is changed.
    PerDirection<std::uint32_t> look_back;
    // What follows is encrypted, so raw content rules need not see it.
    bool stop_payload_inspection = false;
    // Match what is pending in both directions now, as before a change of protocol.
    bool flush = false;
    // Nothing more can be learnt in either direction.
    bool stop_parsing = false;
    // Count the flow's remaining packets, and do nothing else with them.
    bool bypass = false;
    // The bytes not yet used, in both directions, belong to another protocol (CONNECT, STARTTLS).
    std::optional<Switch> switch_protocol;
    std::optional<Expectation> expect;
    // Ranges that have ended, to be joined with those of other flows.
    PoolVector<FileRange> join;
    // The flow turns out to be of this protocol, which has the same parser and transactions.
    std::string_view becomes;
    // In place of `stream.reassembly.depth` for this flow; 0 is no limit.
    std::optional<std::uint64_t> stream_depth;
};

// The transactions that one parser has made and the engine has not yet freed.
class Conversation {
public:
    explicit Conversation(Memory& memory)
        : limits_hit{memory},
          transactions{memory},
          frames{memory, limits_hit},
          requests{memory},
          memory_{memory} {}
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;

    // A parser that would exceed this is stopped, and counted. Raw inspection goes on.
    static constexpr std::size_t most_transactions = 4096;

    // `T` is constructed from the memory and then the arguments.
    template <typename T, typename... Arguments>
    T& open(Arguments&&... arguments) {
        Owned<T> made = make_owned<T>(memory_, memory_, std::forward<Arguments>(arguments)...);
        T& transaction = *made;
        transaction.id = opened_++;
        transaction.notes.limits_hit = &limits_hit;
        transaction.notes.changed[parsing] = true;
        transactions.add(std::move(made));
        return transaction;
    }

    // Between calls a parser holds ids, not pointers. Null if the transaction has been freed.
    template <typename T>
    T* find(std::uint64_t id) {
        const Transaction* found = transactions.find(id);
        return found != nullptr ? &edit<T>(*found) : nullptr;
    }
    // Like `open` and `find`, it has rules and logs look at the transaction again.
    template <typename T = Transaction>
    T& edit(const Transaction& transaction) {
        Transaction& own = transactions.touch(transaction);
        own.notes.changed[parsing] = true;
        return static_cast<T&>(own);
    }

    void hit(const CounterRow& limit) { limits_hit.add(limit); }

    // For a parser that has begun to look for an inner stream.
    Carried& carry() {
        if (!carried) carried = make_owned<Carried>(memory_, memory_);
        return *carried;
    }

    std::uint64_t opened() const { return opened_; }
    // Goes on numbering where an earlier conversation of the flow stopped.
    void resume(std::uint64_t opened) { opened_ = opened; }
    Memory& memory() const { return memory_; }

    LimitsHit limits_hit;
    const CounterRow* failure = nullptr;  // why its parser has given up, if it has
    TransactionList transactions;
    Frames frames;
    Requests requests;
    Owned<Carried> carried;
    PerDirection<bool> stores_files;  // a rule has asked for all of them
    // The engine sets these before each call.
    Direction parsing = Direction::to_server;
    Time now;
    std::uint64_t serial = 0;  // the packet's place in the one total order
    bool cut_short = false;    // for `finish`: there is more, past the depth or behind a gap

private:
    Memory& memory_;
    std::uint64_t opened_ = 0;
};

struct Parsed {
    std::size_t used = 0;
    // The unused bytes are offered again, with what follows them, once there are this many.
    // 0 means at the next chance, for a parser that waits for the other direction.
    std::size_t needed = 0;
    bool failed = false;

    // Over UDP this affects one datagram. Over TCP it ends parsing: in both directions, or only in
    // its own if that was never recognised as the protocol.
    static constexpr Parsed failure() { return {.failed = true}; }
};

// One flow's parser. The engine buffers, so a parser only frames.
class Parser {
public:
    virtual ~Parser() = default;

    // The next bytes of a stream, or one datagram. They last only for this call.
    virtual Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) = 0;

    // The capture lacks `size` bytes of the stream, counted from the first unused one. Returns
    // whether the parser can go on after them.
    virtual bool skip_gap(Conversation& /*conversation*/, Direction /*direction*/,
                          std::uint64_t /*size*/) {
        return false;
    }

    // The stream has ended, or reached the reassembly depth, with `unused` left over. It is called
    // once. If that is for a gap at the flow's end or for a reset, later bytes are still parsed.
    virtual void finish(Conversation& /*conversation*/, Direction /*direction*/, Bytes /*unused*/) {
    }

    // While its carried stream is waiting.
    virtual void retry(Conversation& /*conversation*/) {}

    // Over UDP: whether a new parser would do as well, so that this one need not be kept.
    virtual bool is_blank() const { return false; }

    // A `config` rule has silenced this transaction, which may concern its reply too.
    virtual void logging_disabled(const Transaction& /*transaction*/) {}
};

}  // namespace hornbill
