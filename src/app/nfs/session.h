// What all versions of NFS do with the calls and replies of one flow.
#pragma once

#include "app/nfs/exchange.h"
#include "app/nfs/parser.h"
#include "base/lru_map.h"

namespace hornbill::nfs {

// RFC 7530, section 2.2; version 3 allows half as much.
inline constexpr std::size_t longest_handle = 128;
inline constexpr std::size_t longest_name = 4096;

// What is known of a call that awaits its reply.
struct PendingCall {
    PendingCall(Memory& memory, const Call& call)
        : xid{call.xid},
          version{call.version},
          procedure{call.procedure},
          protection{call.credentials.protection},
          handle{memory},
          name{memory} {}

    std::uint32_t xid, version;
    std::uint32_t procedure;
    Protection protection;
    ByteBuffer handle, name;
    std::uint64_t offset = 0;  // of a read
    std::optional<std::uint64_t> exchange;
};

// The content in a write call or a read reply.
struct Chunk {
    std::uint32_t operation = 0;
    std::uint64_t offset = 0;
    bool is_last = false;
    std::uint32_t size = 0;
    Bytes bytes;  // as much as has come
};

class Session {
public:
    Session(Conversation& conversation, const Options& options);

    const Options& options() const { return options_; }

    void await(PendingCall&& call);
    const PendingCall* find_call(std::uint32_t xid) { return calls_.find(xid); }
    std::optional<PendingCall> take_call(std::uint32_t xid) { return calls_.take(xid); }
    // Raises an event on the newest transaction.
    void blame(Event event);

    // Sets the call's handle, and the name that is known for it.
    void aim_at(PendingCall& call, Bytes handle);
    void remember_name(Bytes handle, Bytes name);

    // Opens the transaction of a call that is complete with its reply.
    Exchange& open(PendingCall& call, std::uint32_t procedure, const Credentials& credentials);
    // Completes it, if the call has one. The handle counts if the call had none.
    void answer(const PendingCall& call, const Reply& reply, std::uint32_t status,
                Bytes handle = {});

    // Opens a transfer for the call's handle before any content comes, unless there is one.
    void expect_content(const PendingCall& call, const Credentials& credentials);
    // Ends such a transfer, if it has no content yet.
    void refuse_content(const PendingCall& call, const Reply& reply, std::uint32_t status);
    // Reads the content's size and what has come of it. Up to `to_come` bytes may follow later.
    void read_content(Xdr& in, const PendingCall& call, Chunk chunk, std::uint64_t to_come = 0);
    // The rest of that content, with whatever follows it in the message.
    void continue_content(Bytes part);
    void skip_content(std::uint64_t size);
    // Ends the writes to the call's handle. Null if there are none.
    Transfer* end_writes(const PendingCall& call);
    // The reply to a write has told how large its file is.
    void note_size(const PendingCall& call, std::uint64_t size);
    // No more calls will come.
    void end_resting_writes();

    void note_gap();
    // Completes the transactions that a gap or a rest has left waiting for too long.
    void expire();

private:
    // Ordered by content.
    struct Handle {
        explicit Handle(Bytes handle) : size{handle.copy(bytes.data(), bytes.size())} {}
        auto operator<=>(const Handle&) const = default;

        std::array<char, longest_handle> bytes{};
        std::size_t size;
    };

    Exchange& open_exchange(const PendingCall& call, std::uint32_t procedure);
    Exchange& open_transfer(const PendingCall& call, std::uint32_t procedure, Direction direction);
    Exchange* find_transfer(Bytes handle, Direction direction);
    void add_chunk(const PendingCall& call, Chunk chunk);
    Exchange* find_transfer_for(const PendingCall& call, const Chunk& chunk);
    void close_if_ended(Exchange& exchange);
    Exchange* receiver();
    void make_room();

    Conversation& conversation_;
    const Options& options_;
    LruMap<std::uint32_t, PendingCall> calls_;  // by xid
    LruMap<Handle, ByteBuffer> names_;
    PerDirection<LruMap<Handle, std::uint64_t>> transfers_;  // the ids of those that go on
    PerDirection<std::optional<std::uint64_t>> receiver_;    // of a chunk that is not all there
    std::optional<Time> next_deadline_;
};

}  // namespace hornbill::nfs
