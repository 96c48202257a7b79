// Feeding a parser, and carrying out its requests.
#include "worker/app_layer.h"

#include "detect/journal.h"

namespace hornbill {
namespace {

// A reset may be forged, to cut a request in two. So one that is unanswered is left open.
bool has_closed(const TcpSession& tcp, Direction direction) {
    const bool may_be_cut = direction == Direction::to_server && tcp.spoke_last(direction);
    return tcp.tracker.state() == TcpState::closed && !(tcp.tracker.is_reset() && may_be_cut);
}

// Whether more was sent than the stream will ever have.
bool stops_short(const TrackedFlow& flow, Direction direction) {
    return flow.tcp->stream(direction).reached_depth || flow.is_cut[direction];
}

// Whether no more of this direction will be parsed, so that transactions should not wait for it.
bool is_silent(const TrackedFlow& flow, Direction direction, bool flow_ends) {
    if (flow.tcp->stream(direction).reached_depth || flow.parser_state->unreadable[direction] ||
        (flow.is_cut[direction] && flow.tcp->stream(direction).unparsed(UINT64_MAX).empty()))
        return true;
    // A flow that has only just been picked up is one-sided too, until the first answer.
    constexpr std::size_t most_unanswered = 32;
    const TcpTracker& tracker = flow.tcp->tracker;
    return tracker.is_one_sided() &&
           (flow.tcp->acknowledged(direction) > 0 || flow_ends ||
            flow.parser_state->conversation.transactions.size() > most_unanswered);
}

}  // namespace

AppLayer::AppLayer(const Recogniser& recogniser, const StreamSettings& stream, Pool& memory,
                   SharedState& shared, std::size_t worker, const std::uint64_t& serial)
    : recogniser_{recogniser},
      stream_{stream},
      memory_{memory},
      shared_{shared},
      worker_{worker},
      serial_{serial},
      counts_(recogniser.protocols.size()) {}

// Workers with sources of their own each count from their first packet, but agree on the date.
void AppLayer::advance(const Tick& tick) {
    now_ = shared_.gate.is_ordered() ? tick : Tick{tick.time, Seconds{epoch_seconds(tick.time)}};
    expectations_.advance(now_);
}

AppLayer::Counts& AppLayer::counts_of(const TrackedFlow& flow) {
    return counts_[index_of(flow.protocols.current)]
                  [static_cast<std::size_t>(flow.tcp ? Transport::tcp : Transport::udp)];
}

template <typename Call>
void AppLayer::call_parser(TrackedFlow& flow, Direction direction, const PacketContext& context,
                           Call call) {
    ParserState& parser_state = *flow.parser_state;
    Conversation& conversation = parser_state.conversation;
    conversation.parsing = direction;
    conversation.now = context.packet.time();
    conversation.serial = serial_;
    const std::uint64_t opened = conversation.opened();
    {
        const MemoryMeter meter{memory_, parser_state.held};
        call(*parser_state.parser, conversation);
    }
    counts_of(flow).transactions += conversation.opened() - opened;

    // What an acknowledgement has released may concern both directions; a packet's own data, its
    // own.
    parser_state.due[direction] = parser_state.due[context.direction] = true;
    carry_out_requests(flow);
    count_limits(parser_state);
}

void AppLayer::retry(TrackedFlow& flow, PacketContext& context) {
    call_parser(flow, opposite(context.direction), context,
                [](Parser& parser, Conversation& conversation) { parser.retry(conversation); });
    if (flow.is_waiting()) return;
    // The streams may have ended meanwhile.
    for (const Direction direction : both_directions) read_stream(flow, direction, context);
}

void AppLayer::count_limits(ParserState& parser_state) {
    const auto rows = parser_state.conversation.limits_hit.rows();
    while (parser_state.counted_limits < rows.size())
        ++limit_hits_[rows[parser_state.counted_limits++]];
}

// When all flows together are over the cap, it is the large ones that give way.
bool AppLayer::is_overfull(const ParserState& parser_state) const {
    constexpr std::int64_t largest = 256 << 20;
    return (parser_state.conversation.transactions.size() > Conversation::most_transactions ||
            parser_state.held > largest) &&
           !parser_state.has_ended();
}

void AppLayer::abandon(TrackedFlow& flow) {
    Conversation& conversation = flow.parser_state->conversation;
    const bool has_too_many = conversation.transactions.size() > Conversation::most_transactions;
    conversation.hit(has_too_many ? EngineLimit{"transaction_limit"} : EngineLimit{"parser_limit"});
    count_limits(*flow.parser_state);
    stop_parsing(flow);
}

void AppLayer::carry_out_requests(TrackedFlow& flow) {
    Conversation& conversation = flow.parser_state->conversation;
    Requests& requests = conversation.requests;
    if (requests.stop_parsing || requests.bypass) stop_parsing(flow);
    flow.payload_hidden = flow.payload_hidden || requests.stop_payload_inspection;
    if (!flow.tcp) return;
    if (requests.stream_depth) flow.tcp->deepen(*requests.stream_depth);
    if (!requests.join.empty()) join_ranges(*flow.parser_state);
    if (requests.expect) {
        const ProtocolList::Entry* entry = recogniser_.protocols.find(requests.expect->protocol);
        if (entry != nullptr && entry->enabled())
            expectations_.add(flow, entry->id, conversation, *requests.expect, flow.depth > 0);
        requests.expect.reset();
    }
    // The last alerts of the old protocol already say what is expected.
    if (requests.switch_protocol)
        if (const auto* next = recogniser_.protocols.find(requests.switch_protocol->expected);
            next != nullptr && next->enabled())
            flow.protocols.expected = next->id;
    if (!requests.becomes.empty()) {
        const ProtocolList::Entry* entry =
            recogniser_.protocols.find(std::exchange(requests.becomes, {}));
        if (entry != nullptr && entry->enabled() && entry->id != flow.protocols.current)
            flow.protocols = {entry->id, {entry->id, entry->id}, flow.protocols.current};
    }
    for (const Direction each : both_directions) {
        TcpStream& stream = flow.tcp->stream(each);
        stream.look_back = requests.look_back[each];
        stream.inspect_now = std::exchange(requests.inspect_stream[each], false) ||
                             stream.inspect_now || requests.stop_payload_inspection;
        for (const Frame& frame : conversation.frames.marked[each])
            stream.framed_from = std::min(stream.framed_from, frame.offset);
    }
}

void AppLayer::join_ranges(ParserState& parser_state) {
    Conversation& conversation = parser_state.conversation;
    const MemoryMeter meter{memory_, parser_state.held};
    for (const FileRange& range : conversation.requests.join) {
        auto* transaction = conversation.find<Transaction>(range.transaction);
        if (transaction == nullptr) continue;
        RangeTable::Entry entry{range, conversation.now, now_};
        if (shared_.journal != nullptr) {
            shared_.journal->join(entry, entry.is_likely_last()).deliver(entry, transaction);
        } else if (entry.is_likely_last()) {
            shared_.gate.wait_for_turn(worker_);
            shared_.ranges.add(entry, transaction);
        } else {
            auto add = [&table = shared_.ranges, own = std::move(entry)] {
                table.add(own, nullptr);
            };
            shared_.gate.defer(worker_, std::move(add), range.content.size());
        }
    }
    conversation.requests.join.clear();
}

void AppLayer::aim_frames(TrackedFlow& flow, Direction direction, Bytes bytes) const {
    Frames& frames = flow.parser_state->conversation.frames;
    if (frames.wanted == 0) return;
    const std::uint64_t offset = flow.tcp ? flow.tcp->stream(direction).parsed() : 0;
    frames.aim(direction, bytes, offset);
    const std::size_t whole_stream = recogniser_.protocols[flow.protocols.current].frames.size();
    if (flow.tcp && frames.wants(whole_stream) &&
        !std::exchange(flow.parser_state->has_stream_frame[direction], true))
        frames.add(whole_stream, offset, std::nullopt, std::nullopt);
}

void AppLayer::release_frames(TrackedFlow& flow, const PacketContext& context) {
    PoolVector<Frame>& frames = context.conversation->frames.marked[context.direction];
    if (!flow.tcp) {
        frames.clear();
        return;
    }
    const bool all = context.ends_stream() || flow.parser_state->has_ended();
    std::erase_if(frames,
                  [&](const Frame& frame) { return all || frame.ends_by(context.frames_edge()); });
    TcpStream& stream = flow.tcp->stream(context.direction);
    const std::uint64_t window_start = stream.parsed() - std::min(stream.parsed(), Frame::window);
    stream.framed_from = UINT64_MAX;
    for (const Frame& frame : frames)
        stream.framed_from = std::min(stream.framed_from, std::max(frame.offset, window_start));
}

void AppLayer::feed(TrackedFlow& flow, Direction direction, const PacketContext& context) {
    ParserState& parser_state = *flow.parser_state;
    Parsed parsed;
    const auto parse = [&](Bytes bytes) {
        call_parser(flow, direction, context, [&](Parser& parser, Conversation& conversation) {
            aim_frames(flow, direction, bytes);
            parsed = parser.parse(conversation, direction, bytes);
        });
        if (!parsed.failed) return;
        ++counts_of(flow).parser_errors;
        parser_state.has_failed = true;
        parser_state.conversation.failure = row_of("app_layer.error.*.parser");
    };
    if (!flow.tcp) {
        parse(context.packet.payload);
        return;
    }

    TcpStream& stream = flow.tcp->stream(direction);
    const bool flow_ends = context.packet.layer->origin == Origin::flow_end;
    const std::uint64_t limit = flow.tcp->parse_limit(direction, flow_ends);
    while (stream.wants_parsing && !parser_state.conversation.requests.switch_protocol) {
        const Bytes bytes = stream.unparsed(limit);
        if (!bytes.empty() && bytes.size() >= parser_state.needed[direction]) {
            parse(bytes);
            if (parsed.failed) fail(flow, direction);
            stream.consume(std::min(parsed.used, bytes.size()));
            parser_state.needed[direction] = parsed.needed;
            if (is_overfull(parser_state)) return;
            if (parsed.used > 0 || parsed.failed) continue;
        }
        if (const std::uint64_t gap = stream.gap_after(bytes.size(), limit); gap > 0) {
            skip_gap(flow, direction, context, bytes.size() + gap);
            continue;
        }
        if (flow_ends || ((stops_short(flow, direction) || has_closed(*flow.tcp, direction)) &&
                          !flow.is_waiting()))
            finish(flow, direction, context, bytes);
        break;
    }
    if (const Direction other = opposite(direction);
        is_silent(flow, other, flow_ends) && !flow.is_waiting()) {
        complete_transactions(flow, other);
        parser_state.due[direction] = true;
    }
}

// One side's odd bytes must not hide what the other says.
void AppLayer::fail(TrackedFlow& flow, Direction direction) const {
    if (flow.protocols.recognised[direction] == flow.protocols.current) {
        stop_parsing(flow);
        return;
    }
    flow.parser_state->unreadable[direction] = flow.parser_state->finished[direction] = true;
    flow.tcp->stream(direction).wants_parsing = false;
    complete_transactions(flow, direction);
}

void AppLayer::skip_gap(TrackedFlow& flow, Direction direction, const PacketContext& context,
                        std::uint64_t size) {
    bool goes_on = false;
    call_parser(flow, direction, context, [&](Parser& parser, Conversation& conversation) {
        goes_on = parser.skip_gap(conversation, direction, size);
        // As in Suricata, a gap that comes to light only when the flow ends is the stream's end.
        const bool flow_ends = context.packet.layer->origin == Origin::flow_end;
        if (goes_on && flow_ends) finish_parser(flow, direction, {});
    });
    flow.tcp->stream(direction).consume(size);
    flow.parser_state->needed[direction] = 0;
    if (goes_on) return;
    flow.tcp->stream(direction).inspect_now = true;
    ++counts_of(flow).gap_errors;
    flow.parser_state->has_failed = true;
    flow.parser_state->conversation.failure = row_of("app_layer.error.*.gap");
    stop_parsing(flow);
}

void AppLayer::finish(TrackedFlow& flow, Direction direction, const PacketContext& context,
                      Bytes unused) {
    TcpStream& stream = flow.tcp->stream(direction);
    call_parser(flow, direction, context, [&](Parser& /*parser*/, Conversation& conversation) {
        aim_frames(flow, direction, unused);
        conversation.cut_short = stops_short(flow, direction) || stream.bytes.has_waiting_bytes();
        finish_parser(flow, direction, unused);
    });
    stream.consume(unused.size());
    flow.parser_state->needed[direction] = 0;
    // The connection may go on after a reset.
    stream.wants_parsing = stream.wants_parsing && flow.tcp->tracker.is_reset() &&
                           !stops_short(flow, direction) && !context.packet.is_pseudo();
    if (stops_short(flow, direction)) complete_transactions(flow, direction);
}

// A file that ends with its connection is whole only if its sender has closed that. No file does
// so in a protocol that also runs over UDP.
void AppLayer::finish_parser(TrackedFlow& flow, Direction direction, Bytes unused) const {
    ParserState& parser_state = *flow.parser_state;
    if (std::exchange(parser_state.finished[direction], true)) return;
    if (const ProtocolId protocol = flow.protocols.current;
        recogniser_.is_followed(protocol) && !recogniser_.protocols[protocol].over_udp &&
        (flow.tcp->tracker.senders[direction].flags_seen & tcp_flag::fin) == 0)
        for (const Transaction& transaction : parser_state.conversation.transactions)
            for (const Owned<File>& file : transaction.files)
                if (file->direction() == direction) file->fall_short();
    parser_state.parser->finish(parser_state.conversation, direction, unused);
}

bool AppLayer::holds_files(const TrackedFlow& flow) const {
    return flow.parser_state && recogniser_.is_followed(flow.protocols.current) &&
           std::ranges::any_of(flow.parser_state->conversation.transactions,
                               [](const Transaction& each) { return !each.files.empty(); });
}

void AppLayer::end_datagrams(TrackedFlow& flow, const PacketContext& context) {
    call_parser(flow, context.direction, context, [&](Parser& /*parser*/, Conversation& /*state*/) {
        finish_parser(flow, context.direction, {});
    });
}

void AppLayer::stop_parsing(TrackedFlow& flow) {
    if (flow.parser_state) flow.parser_state->finished = flow.parser_state->due = {true, true};
    if (!flow.tcp) return;
    for (const Direction direction : both_directions)
        flow.tcp->stream(direction).wants_parsing = false;
}

void AppLayer::complete_transactions(TrackedFlow& flow, Direction direction) const {
    const Progress complete = recogniser_.protocols[flow.protocols.current].complete(direction);
    flow.parser_state->conversation.transactions.complete_all(direction, complete);
}

}  // namespace hornbill
