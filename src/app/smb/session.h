// What is remembered of a connection, and what both versions of SMB do with it.
#pragma once

#include "app/common/remember.h"
#include "app/common/transaction_index.h"
#include "app/smb/events.h"
#include "app/smb/exchange.h"
#include "app/smb/settings.h"
#include "base/lru_map.h"

namespace hornbill::smb {

struct Tree {
    ByteBuffer name;
    bool is_pipe;
};

struct KnownFile {
    ByteBuffer name;
    bool carries_calls;  // if it is a pipe
    bool binds_apart = false;
    std::uint64_t size = 0;  // when it was opened
};

struct PendingRead {
    Handle handle;
    std::uint64_t offset;
};

// Where the rest of the read or write that is under way goes.
struct Sink {
    Header header{};
    Handle handle{};
    std::optional<std::uint64_t> transfer{};  // the id of a file's exchange; none for a pipe
    std::uint64_t padding = 0;                // before the data
    std::uint64_t left = 0;
};

// A tree or a message, in its session.
using Key = std::pair<std::uint64_t, std::uint64_t>;
inline Key tree_key(const Header& header) { return {header.session, header.tree}; }
inline Key message_key(const Header& header) { return {header.session, header.message_id}; }

// What an exchange is about, as a number for an index: a file, a call on a pipe, or else a command.
std::uint64_t subject_of(const Handle& handle, std::uint32_t call_id = 0);
std::uint64_t subject_of(const Exchange& exchange);
inline std::uint64_t message_id_of(const Exchange& exchange) { return exchange.header.message_id; }

struct State {
    State(Memory& memory, const Settings& limits)
        : settings{limits},
          trees{memory, limits.most_trees},
          open_files{memory, limits.most_open_files},
          reads{memory, limits.most_reads},
          requested_handles{memory, limits.most_requests},
          partial_pdus{memory, limits.most_partial_pdus},
          bindings{memory},
          other_bindings{memory},
          by_message_id{memory, message_id_of},
          by_subject{memory, subject_of} {}

    const Settings& settings;
    Agreement agreement;
    LruMap<Key, Tree> trees;
    LruMap<Handle, KnownFile> open_files;
    LruMap<Key, PendingRead> reads;
    LruMap<Key, Handle> requested_handles;  // for the responses of SMB 1, which name none
    LruMap<std::pair<Handle, Direction>, ByteBuffer> partial_pdus;
    dcerpc::Bindings bindings;        // of the latest bind on any pipe,
    dcerpc::Bindings other_bindings;  // but for those that are not known by name
    TransactionIndex<Exchange> by_message_id, by_subject;
    PerDirection<Sink> sinks;
    std::uint64_t doubtful_before = 0;  // the responses to earlier exchanges may be in a gap
    std::optional<Time> last_gap;       // until the files that it may have ended are dealt with
};

// The state and the exchanges of a connection, for the length of one call of the parser.
class Session {
public:
    Session(Conversation& of_flow, State& of_parser) : conversation{of_flow}, state{of_parser} {}

    Memory& memory() const { return conversation.memory(); }

    // Raises `too_many_transactions` if there is none.
    bool has_room() const;
    // An exchange of which both sides are still to be completed.
    Exchange& open(const Header& header) const;
    // One whose request is complete.
    template <typename Kind = Generic>
    Exchange& open_request(const Header& header, Kind details = {}) const {
        Exchange& exchange = open(header);
        exchange.details.emplace<Kind>(std::move(details));
        exchange.complete(Direction::to_server);
        return exchange;
    }

    // The oldest with this key that fits, or null.
    template <typename Fits>
    Exchange* find(TransactionIndex<Exchange>& index, std::uint64_t key, Fits fits) const {
        Exchange* found = index.find(conversation, key, fits);
        if (found != nullptr) found->notes.changed = {true, true};
        return found;
    }
    // These find only an exchange that awaits its response.
    Exchange* find_request(const Header& response) const;
    Exchange* find_negotiation(std::uint8_t version) const;

    // Completes the exchange, unless the status promises another response.
    void settle(Exchange& exchange, Status status) const;
    // Finds a request and settles it.
    Exchange* answer(const Header& response) const;
    template <typename Key, typename Value>
    void remember(LruMap<Key, Value>& cache, const std::type_identity_t<Key>& key,
                  std::type_identity_t<Value> value) const {
        hornbill::remember(conversation, Limit{"caches"}, cache, key, std::move(value));
    }
    // For an event that has no exchange of its own.
    void blame_newest(Event event) const;

    // Each takes what a successful response has said.
    void connect_tree(Exchange& exchange, const Header& response) const;
    void note_open_file(const Create& create, std::uint64_t size) const;

    ByteBuffer name_of_file(const Handle& handle, Bytes if_unknown = "<unknown>") const;
    // `sent` is what the client is sending into the pipe, which may show that it does.
    bool carries_calls(const Handle& pipe, Bytes sent = {}) const;
    dcerpc::Bindings& bindings_of(const Handle& pipe) const;

    Conversation& conversation;
    State& state;
};

}  // namespace hornbill::smb
