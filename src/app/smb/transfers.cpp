#include "app/smb/transfers.h"

#include "app/smb/commands.h"
#include "app/smb/pipes.h"

namespace hornbill::smb {
namespace {

using enum Direction;

constexpr Seconds longest_idle_after_gap{60};

bool is_transfer_of(const Exchange& exchange, const Handle& handle, Direction direction) {
    const auto* transfer = exchange.as<Transfer>();
    return transfer != nullptr && transfer->handle == handle &&
           exchange.header.direction == direction;
}

Exchange* find_running_transfer(const Session& session, const Handle& handle, Direction direction) {
    return session.find(session.state.by_subject, subject_of(handle), [&](const Exchange& each) {
        return is_transfer_of(each, handle, direction) && each.awaits(to_server);
    });
}

// What the record says, and what it leaves empty, is as in Suricata.
Exchange& open_transfer(const Session& session, Header header, const Handle& handle) {
    const bool is_write = header.direction == to_server;
    const bool is_smb1 = header.version == 1;
    const Tree* tree = session.state.trees.find(tree_key(header));
    if (is_smb1) {
        header.command = code_of(is_write ? Command1::write_andx : Command1::read_andx);
        header.session = header.tree = 0;
    }
    Exchange& exchange = session.open(header);
    const ByteBuffer name = session.name_of_file(handle, is_write == is_smb1 ? "<unknown>" : "");
    File& file = exchange.open_file(header.direction, name.view(), session.state.settings.files);
    auto& transfer = exchange.details.emplace<Transfer>(session.memory(), file, handle);
    if (const KnownFile* known = is_write ? nullptr : session.state.open_files.find(handle))
        transfer.content.expect(known->size);
    if (tree != nullptr && (is_smb1 || !is_write)) transfer.share.assign(tree->name.view());
    return exchange;
}

void report(const Session& session, ChunkedFile::Admission admission, Direction direction) {
    const bool is_write = direction == to_server;
    switch (admission) {
        case ChunkedFile::Admission::accepted: break;
        case ChunkedFile::Admission::overlaps: session.blame_newest("file_overlap"); break;
        case ChunkedFile::Admission::too_many_bytes:
            session.conversation.hit(Limit{"queue"});
            session.blame_newest(is_write ? Event{"write_queue_size_exceeded"}
                                          : Event{"read_queue_size_exceeded"});
            break;
        case ChunkedFile::Admission::too_many_chunks:
            session.conversation.hit(Limit{"queue"});
            session.blame_newest(is_write ? Event{"write_queue_cnt_exceeded"}
                                          : Event{"read_queue_cnt_exceeded"});
            break;
    }
}

enum class Destination : std::uint8_t { file, calls, other_pipe };

Destination destination_of(const Session& session, const Header& header, const Handle& handle,
                           Bytes data) {
    State& state = session.state;
    const Tree* tree = state.trees.find(tree_key(header));
    if (tree != nullptr && !tree->is_pipe) return Destination::file;
    if (header.version == 1) return tree != nullptr ? Destination::calls : Destination::file;
    if (tree != nullptr)
        return session.carries_calls(handle, header.direction == to_server ? data : "")
                   ? Destination::calls
                   : Destination::other_pipe;

    // The capture lacks the tree's connection, so the data has to tell.
    const std::optional<dcerpc::Pdu> pdu = dcerpc::read_pdu(data);
    if (!pdu || !pdu->is_plausible()) return Destination::file;
    session.remember(state.trees, tree_key(header), {ByteBuffer{session.memory()}, true});
    session.remember(state.open_files, handle, {session.name_of_file(handle), true});
    return Destination::calls;
}

// Null for a pipe, and for an exchange that is gone.
Transfer* transfer_behind(const Session& session, const Sink& sink) {
    Exchange* exchange =
        sink.transfer ? session.conversation.find<Exchange>(*sink.transfer) : nullptr;
    Transfer* transfer = exchange != nullptr ? exchange->as<Transfer>() : nullptr;
    if (transfer != nullptr) transfer->last_used = session.conversation.now;
    return transfer;
}

// Of the next `size` bytes of a tail: how many are padding, and how many of the rest are data.
std::pair<std::uint64_t, std::uint64_t> advance(Sink& sink, std::uint64_t size) {
    const std::uint64_t padding = std::min(sink.padding, size);
    const std::uint64_t data = std::min(sink.left, size - padding);
    sink.padding -= padding;
    sink.left -= data;
    return {padding, data};
}

}  // namespace

bool exceeds_limits(const Session& session, Direction direction, std::uint64_t size) {
    const auto exceeds = [&](std::uint64_t limit) { return limit != 0 && size > limit; };
    if (exceeds(session.state.agreement.largest_chunk[direction])) return true;
    if (!exceeds(session.state.settings.largest_chunk(direction))) return false;
    session.conversation.hit(Limit{"chunk_size"});
    return true;
}

bool admit(const Session& session, const Message& message, const Chunk& chunk) {
    const Direction direction = message.header.direction;
    if ((chunk.size == 0 || chunk.start + chunk.size <= message.bytes.size() + message.tail) &&
        !exceeds_limits(session, direction, chunk.size))
        return true;
    session.blame_newest(direction == to_server ? Event{"write_request_too_large"}
                                                : Event{"read_response_too_large"});
    return false;
}

void begin_chunk(const Session& session, const Message& message, const Chunk& chunk) {
    const Header& header = message.header;
    const Bytes data = message.at(chunk.start, chunk.size);
    Sink sink{.header = header,
              .handle = chunk.handle,
              .padding = chunk.start - std::min(chunk.start, message.bytes.size()),
              .left = chunk.size - data.size()};
    Exchange* exchange = find_running_transfer(session, chunk.handle, header.direction);
    const Destination destination = exchange != nullptr
                                        ? Destination::file
                                        : destination_of(session, header, chunk.handle, data);
    if (destination == Destination::file) {
        if (exchange == nullptr) exchange = &open_transfer(session, header, chunk.handle);
        auto& transfer = std::get<Transfer>(exchange->details);
        const ChunkedFile::Limits limits = session.state.settings.queue(header.direction);
        const auto admission = transfer.content.begin(chunk.file_offset, chunk.size, limits);
        report(session, admission, header.direction);
        // What is read twice is the same, but what is written over is not.
        if (admission != ChunkedFile::Admission::accepted &&
            (admission != ChunkedFile::Admission::overlaps || header.direction == to_server))
            transfer.content.file().fall_short();
        transfer.content.append(data);
        transfer.last_used = session.conversation.now;
        sink.transfer = exchange->id;
    } else if (destination == Destination::other_pipe ||
               !feed_pipe(session, header, chunk.handle, data)) {
        return;
    }
    session.state.sinks[header.direction] = sink;
}

void continue_chunk(const Session& session, Direction direction, Bytes tail) {
    Sink& sink = session.state.sinks[direction];
    const auto [padding, size] = advance(sink, tail.size());
    if (size == 0) return;
    const Bytes data = first(after(tail, padding), size);
    if (Transfer* transfer = transfer_behind(session, sink)) {
        transfer->content.append(data);
    } else if (sink.transfer || !feed_pipe_more(session, sink.header, sink.handle, data)) {
        sink = {};
    }
}

void skip_in_chunk(const Session& session, Direction direction, std::uint64_t size) {
    Sink& sink = session.state.sinks[direction];
    const std::uint64_t missing = advance(sink, size).second;
    if (missing == 0) return;
    if (Transfer* transfer = transfer_behind(session, sink)) {
        transfer->content.skip(missing);
    } else {
        session.state.partial_pdus.take({sink.handle, direction});
        sink = {};
    }
}

void reach_end_of_file(const Session& session, const Handle& handle) {
    Exchange* exchange = find_running_transfer(session, handle, to_client);
    if (exchange == nullptr) return;
    std::get<Transfer>(exchange->details).content.close();
    exchange->status = Status{nt::end_of_file};
    exchange->complete(to_server);
}

void close_file(const Session& session, const Handle& handle, Direction direction,
                std::optional<Status> status) {
    session.state.open_files.take(handle);
    session.state.partial_pdus.take({handle, direction});
    std::uint64_t next = 0;
    const auto is_next = [&](const Exchange& each) {
        return each.id >= next && is_transfer_of(each, handle, direction);
    };
    while (Exchange* found = session.find(session.state.by_subject, subject_of(handle), is_next)) {
        std::get<Transfer>(found->details).content.close();
        found->status = status;
        found->complete();
        next = found->id + 1;
    }
}

void expire_files(const Session& session) {
    std::optional<Time>& gap = session.state.last_gap;
    if (!gap || session.conversation.now <= *gap + longest_idle_after_gap) return;
    for (const Transaction& each : session.conversation.transactions) {
        const auto* transfer = as_exchange(each).as<Transfer>();
        if (transfer == nullptr || transfer->last_used > *gap) continue;
        auto& exchange = session.conversation.edit<Exchange>(each);
        std::get<Transfer>(exchange.details).content.truncate();
        exchange.complete();
    }
    gap.reset();
}

}  // namespace hornbill::smb
