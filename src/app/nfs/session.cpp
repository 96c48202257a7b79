#include "app/nfs/session.h"

#include <algorithm>

#include "app/common/blame.h"
#include "app/common/remember.h"

namespace hornbill::nfs {
namespace {

constexpr ChunkedFile::Limits waiting_chunks{.bytes = 16 << 20, .chunks = 256};
constexpr std::size_t most_versions = 16;  // of a file, in one transfer
constexpr Seconds patience{60};

void set_credentials(Exchange& exchange, const Credentials& credentials) {
    exchange.flavor = credentials.flavor;
    exchange.machine.assign(credentials.machine);
    exchange.user = credentials.user;
    exchange.group = credentials.group;
}

bool is_resting(const Exchange& exchange) {
    return exchange.transfer && exchange.transfer->resting_xid;
}

void complete(Exchange& exchange) {
    if (is_resting(exchange)) {
        exchange.transfer->last_xid = std::exchange(exchange.transfer->resting_xid, {});
        exchange.transfer->file->close();
    }
    if (exchange.transfer && exchange.transfer->file) exchange.transfer->file->truncate();
    for (const Direction direction : both_directions) exchange.advance(direction, message_complete);
}

// A chunk that only repeats what the file has is left out. One that changes and extends it, that
// cannot wait, or that ends the file before all has come, leaves a file that is not the real one.
void begin_chunk(Exchange& exchange, ChunkedFile& file, const Chunk& chunk) {
    using enum ChunkedFile::Admission;
    const std::uint64_t position = file.position();
    const ChunkedFile::Admission admission = file.begin(chunk.offset, chunk.size, waiting_chunks);
    const bool rewrites = chunk.offset < position && chunk.offset + chunk.size > position;
    const bool is_refused = admission != accepted && admission != overlaps;
    if (is_refused) exchange.hit(Limit{"queue"});
    if (rewrites || is_refused || (chunk.is_last && chunk.offset > position)) file.truncate();
}

}  // namespace

Session::Session(Conversation& conversation, const Options& options)
    : conversation_{conversation},
      options_{options},
      calls_{conversation.memory(), options.most_calls},
      names_{conversation.memory(), options.most_names},
      transfers_{{conversation.memory(), options.most_exchanges + 1},
                 {conversation.memory(), options.most_exchanges + 1}} {}

void Session::await(PendingCall&& call) {
    // The reply to a call that was sent twice completes the first.
    const std::uint32_t xid = call.xid;
    if (const PendingCall* earlier = calls_.find(xid); earlier != nullptr && earlier->exchange)
        call.exchange = earlier->exchange;
    remember(conversation_, Limit{"requests"}, calls_, xid, std::move(call));
}

void Session::blame(Event event) { blame_newest(conversation_, event); }

void Session::aim_at(PendingCall& call, Bytes handle) {
    call.handle.assign(handle);
    if (const ByteBuffer* name = names_.find(Handle{handle})) call.name.assign(name->view());
}

void Session::remember_name(Bytes handle, Bytes name) {
    if (!handle.empty())
        remember(conversation_, Limit{"names"}, names_, Handle{handle},
                 ByteBuffer{conversation_.memory(), name});
}

// Gives up the oldest open transaction. A write whose file has ended lacks nothing.
void Session::make_room() {
    if (conversation_.transactions.size() <= options_.most_exchanges) return;
    const auto oldest = std::ranges::find_if(
        conversation_.transactions,
        [](const auto& transaction) { return as_exchange(transaction).is_open(); });
    if (oldest == conversation_.transactions.end()) return;
    auto& exchange = conversation_.edit<Exchange>(*oldest);
    if (!is_resting(exchange) && (!exchange.transfer || !exchange.transfer->last_xid)) {
        exchange.raise(Event{"too_many_transactions"});
        exchange.hit(Limit{"max_tx"});
    }
    complete(exchange);
}

Exchange& Session::open_exchange(const PendingCall& call, std::uint32_t procedure) {
    make_room();
    auto& exchange = conversation_.open<Exchange>();
    exchange.xid = call.xid;
    exchange.version = call.version;
    exchange.procedure = procedure;
    exchange.handle.assign(call.handle.view());
    exchange.name.assign(call.name.view());
    return exchange;
}

Exchange& Session::open(PendingCall& call, std::uint32_t procedure,
                        const Credentials& credentials) {
    Exchange& exchange = open_exchange(call, procedure);
    set_credentials(exchange, credentials);
    exchange.advance(Direction::to_server, message_complete);
    call.exchange = exchange.id;
    return exchange;
}

void Session::answer(const PendingCall& call, const Reply& reply, std::uint32_t status,
                     Bytes handle) {
    auto* exchange = call.exchange ? conversation_.find<Exchange>(*call.exchange) : nullptr;
    if (exchange == nullptr) return;
    exchange->denied = reply.denied;
    exchange->status = status;
    if (exchange->handle.empty()) exchange->handle.assign(handle);
    exchange->advance(Direction::to_client, message_complete);
    conversation_.requests.inspect_stream.to_client = true;
}

Exchange& Session::open_transfer(const PendingCall& call, std::uint32_t procedure,
                                 Direction direction) {
    Exchange& exchange = open_exchange(call, procedure);
    exchange.transfer.emplace(direction);
    transfers_[direction].put(Handle{call.handle.view()}, exchange.id);
    return exchange;
}

Exchange* Session::find_transfer(Bytes handle, Direction direction) {
    const std::uint64_t* id = transfers_[direction].find(Handle{handle});
    auto* exchange = id != nullptr ? conversation_.find<Exchange>(*id) : nullptr;
    if (exchange == nullptr || !exchange->is_open() || exchange->transfer->last_xid) return nullptr;
    if (!is_resting(*exchange)) exchange->deadline.reset();
    return exchange;
}

// A file at rest ends unless the chunk goes on with it. It was whole if another takes its place.
Exchange* Session::find_transfer_for(const PendingCall& call, const Chunk& chunk) {
    Exchange* exchange = find_transfer(call.handle.view(), conversation_.parsing);
    if (exchange == nullptr || !is_resting(*exchange) || chunk.size == 0) return exchange;
    Transfer& transfer = *exchange->transfer;
    const bool is_sent_again = transfer.resting_xid == call.xid && call.version < 4;
    if (is_sent_again || chunk.offset == transfer.file->position()) return exchange;
    if (chunk.offset > 0) transfer.file->file().fall_short();
    complete(*exchange);
    return nullptr;
}

void Session::expect_content(const PendingCall& call, const Credentials& credentials) {
    if (find_transfer(call.handle.view(), Direction::to_client) == nullptr)
        set_credentials(open_transfer(call, call.procedure, Direction::to_client), credentials);
}

void Session::refuse_content(const PendingCall& call, const Reply& reply, std::uint32_t status) {
    Exchange* exchange = find_transfer(call.handle.view(), Direction::to_client);
    if (exchange == nullptr || exchange->transfer->file) return;
    exchange->denied = reply.denied;
    exchange->status = status;
    complete(*exchange);
}

void Session::read_content(Xdr& in, const PendingCall& call, Chunk chunk, std::uint64_t to_come) {
    chunk.size = in.word();
    const bool is_cut = chunk.size + Xdr::padding_of(chunk.size) > in.rest().size();
    if (chunk.size > in.rest().size() + to_come) in.fail();
    chunk.bytes = is_cut ? first(in.rest(), chunk.size) : in.fixed(chunk.size);
    if (!in.failed()) add_chunk(call, chunk);
}

void Session::add_chunk(const PendingCall& call, Chunk chunk) {
    const Direction direction = conversation_.parsing;
    Exchange* exchange = find_transfer_for(call, chunk);
    const bool is_first = exchange == nullptr;
    if (chunk.size == 0 && (is_first || !chunk.is_last)) return;
    if (is_first) exchange = &open_transfer(call, chunk.operation, direction);
    Transfer& transfer = *exchange->transfer;
    if (!is_first) ++transfer.chunks;
    // Suricata ends a file with each synchronous write. One that has to be whole only rests.
    transfer.resting_xid.reset();
    exchange->deadline.reset();
    if (options_.files.needs.whole && direction == Direction::to_server &&
        (transfer.file || chunk.offset == 0) && std::exchange(chunk.is_last, false))
        transfer.resting_xid = call.xid;
    if (chunk.is_last) transfer.last_xid = call.xid;
    // A file that is written anew from its start is another file.
    if (transfer.file && chunk.offset == 0 && transfer.file->position() > 0 &&
        chunk.size > transfer.file->position()) {
        if (exchange->files.size() < most_versions) {
            transfer.file->truncate();
            transfer.file.reset();
        } else {
            exchange->hit(Limit{"file_versions"});
        }
    }
    // A lone chunk, such as each of a synchronous writer's, has no earlier ones to wait for.
    if (!transfer.file && chunk.is_last) transfer.is_piece = std::exchange(chunk.offset, 0) > 0;
    if (!transfer.file && chunk.size > 0)
        transfer.file.emplace(conversation_.memory(),
                              exchange->open_file(direction, call.name.view(), options_.files));
    if (transfer.file) {
        begin_chunk(*exchange, *transfer.file, chunk);
        transfer.file->append(chunk.bytes);
    }
    // As in Suricata, no reply completes a write: unless the last of several chunks does, its
    // record waits for the end of the flow.
    if (chunk.is_last && (direction == Direction::to_client || !is_first))
        exchange->advance(opposite(direction), message_complete);
    receiver_[direction] = exchange->id;
    close_if_ended(*exchange);
}

void Session::close_if_ended(Exchange& exchange) {
    Transfer& transfer = *exchange.transfer;
    if (transfer.file && transfer.file->chunk_left() > 0) return;
    receiver_[transfer.direction].reset();
    if (transfer.resting_xid && !transfer.last_xid) {
        exchange.deadline = conversation_.now + patience;
        if (!next_deadline_) next_deadline_ = exchange.deadline;
    }
    if (!transfer.last_xid) return;
    transfer.resting_xid.reset();
    if (transfer.file) {
        if (transfer.is_piece || transfer.file->waiting_bytes() > 0) transfer.file->truncate();
        transfer.file->close();
    }
    exchange.advance(transfer.direction, message_complete);
    conversation_.requests.inspect_stream[transfer.direction] = true;
}

Exchange* Session::receiver() {
    const std::optional<std::uint64_t> id = receiver_[conversation_.parsing];
    return id ? conversation_.find<Exchange>(*id) : nullptr;
}

void Session::continue_content(Bytes part) {
    if (Exchange* exchange = receiver()) {
        exchange->deadline.reset();
        exchange->transfer->file->append(part);
        close_if_ended(*exchange);
    }
}

void Session::skip_content(std::uint64_t size) {
    if (Exchange* exchange = receiver()) {
        exchange->transfer->file->skip(size);
        close_if_ended(*exchange);
    }
}

Transfer* Session::end_writes(const PendingCall& call) {
    Exchange* exchange = find_transfer(call.handle.view(), Direction::to_server);
    if (exchange == nullptr) return nullptr;
    exchange->transfer->last_xid = call.xid;
    close_if_ended(*exchange);
    return &*exchange->transfer;
}

void Session::note_size(const PendingCall& call, std::uint64_t size) {
    if (!options_.files.needs.whole) return;
    Exchange* exchange = find_transfer(call.handle.view(), Direction::to_server);
    if (exchange != nullptr && exchange->transfer->file) exchange->transfer->file->expect(size);
}

void Session::end_resting_writes() {
    for (const Transaction& each : conversation_.transactions)
        if (is_resting(as_exchange(each))) complete(conversation_.edit<Exchange>(each));
}

void Session::note_gap() {
    const Time deadline = conversation_.now + patience;
    // Rules cannot see a deadline, so they need no other look.
    TransactionList& transactions = conversation_.transactions;
    for (const Transaction& each : transactions) {
        const Exchange& exchange = as_exchange(each);
        if (is_resting(exchange)) exchange.transfer->file->file().fall_short();
        if (!exchange.deadline)
            static_cast<Exchange&>(transactions.touch(each)).deadline = deadline;
    }
    if (!next_deadline_) next_deadline_ = deadline;
}

void Session::expire() {
    if (!next_deadline_ || conversation_.now <= *next_deadline_) return;
    next_deadline_.reset();
    for (const Transaction& transaction : conversation_.transactions) {
        const Exchange& exchange = as_exchange(transaction);
        if (!exchange.deadline) continue;
        if (conversation_.now > *exchange.deadline) {
            complete(conversation_.edit<Exchange>(exchange));
        } else if (!next_deadline_ || exchange.deadline < next_deadline_) {
            next_deadline_ = exchange.deadline;
        }
    }
}

}  // namespace hornbill::nfs
