#pragma once

#include <map>
#include <vector>

#include "base/stats.h"
#include "worker/expectations.h"
#include "worker/recogniser.h"
#include "worker/tracked_flow.h"

namespace hornbill {

// One worker's go-between for streams and parsers: it recognises a flow's protocol, feeds the
// parser, and carries out what that requests. It must outlive the flows.
class AppLayer {
public:
    // The worker keeps `serial` at that of its present layer or tick.
    AppLayer(const Recogniser& recogniser, const StreamSettings& stream, Pool& memory,
             SharedState& shared, std::size_t worker, const std::uint64_t& serial);

    void advance(const Tick& tick);
    // Every hint, in the order of serials, and before its own packet.
    void note(const Hint& hint) { expectations_.note(hint); }
    // Before each packet of the flow.
    void check_hint(const TrackedFlow& flow, std::uint64_t serial) {
        if (expectations_.is_vague(serial) && may_announce(flow)) [[unlikely]]
            expectations_.vouch_for(flow);
    }

    // These may find that the flow's roles are the wrong way round, and swap them, in `context`
    // too.
    void read_datagram(TrackedFlow& flow, PacketContext& context);
    void read_stream(TrackedFlow& flow, Direction direction, PacketContext& context);

    // Whether a flow of datagrams has files that must be whole, and that only its end can end.
    bool holds_files(const TrackedFlow& flow) const;
    void end_datagrams(TrackedFlow& flow, const PacketContext& context);

    // For a parser whose carried stream is waiting.
    void retry(TrackedFlow& flow, PacketContext& context);
    // For the stream that the flow's parser carries, as yet without a session. Null, with the
    // parser stopped, if that would lie too deep.
    Owned<Channel> make_inner_channel(TrackedFlow& flow, Memory& memory);

    // Whether a parser that is still running holds more than it may.
    bool is_overfull(const ParserState& parser_state) const;
    // Stops such a parser, and counts it.
    void abandon(TrackedFlow& flow);
    static void stop_parsing(TrackedFlow& flow);

    // Once the old protocol's transactions have been inspected and logged for the last time.
    void switch_protocol(TrackedFlow& flow) const;

    // After a datagram: frees the parser, if it holds nothing.
    static void let_sleep(TrackedFlow& flow);
    // Frees those of the packet's direction that have been inspected and logged.
    static void release_frames(TrackedFlow& flow, const PacketContext& context);

    void report(Stats& stats) const;

private:
    struct Counts {
        std::uint64_t flows = 0, transactions = 0, parser_errors = 0, gap_errors = 0;
        std::int64_t held = 0;  // bytes
    };

    Recogniser::Answer recognise(const TrackedFlow& flow, Direction direction, Bytes bytes,
                                 bool roles_unsure) const;
    // Returns whether the direction's bytes can now be parsed.
    bool decide_stream_protocol(TrackedFlow& flow, Direction& direction, PacketContext& context);
    bool may_announce(const TrackedFlow& flow) const;
    bool take_announced_protocol(TrackedFlow& flow);
    void start_as_announced(TrackedFlow& flow, ProtocolId protocol);
    bool take_stream_protocol(TrackedFlow& flow, Direction direction, ProtocolId protocol,
                              PacketContext& context);
    bool do_without_recognition(TrackedFlow& flow, Direction direction, PacketContext& context);
    void start(TrackedFlow& flow, ProtocolId protocol);
    void open_parser(TrackedFlow& flow, const Connection& connection);
    void give_up(TrackedFlow& flow);

    void feed(TrackedFlow& flow, Direction direction, const PacketContext& context);
    template <typename Call>
    void call_parser(TrackedFlow& flow, Direction direction, const PacketContext& context,
                     Call call);
    void carry_out_requests(TrackedFlow& flow);
    void join_ranges(ParserState& parser_state);
    void aim_frames(TrackedFlow& flow, Direction direction, Bytes bytes) const;
    void skip_gap(TrackedFlow& flow, Direction direction, const PacketContext& context,
                  std::uint64_t size);
    void finish(TrackedFlow& flow, Direction direction, const PacketContext& context, Bytes unused);
    void finish_parser(TrackedFlow& flow, Direction direction, Bytes unused) const;
    void fail(TrackedFlow& flow, Direction direction) const;
    void complete_transactions(TrackedFlow& flow, Direction direction) const;
    Counts& counts_of(const TrackedFlow& flow);
    void count_limits(ParserState& parser_state);
    void report_protocols(Stats& stats, Transport transport) const;

    const Recogniser& recogniser_;
    const StreamSettings& stream_;
    Pool& memory_;
    SharedState& shared_;
    std::size_t worker_;
    const std::uint64_t& serial_;
    Tick now_;
    Expectations expectations_{memory_, shared_, worker_};
    std::vector<std::array<Counts, 2>> counts_;  // by protocol and transport
    std::array<std::uint64_t, 2> unrecognised_flows_{};
    std::map<const CounterRow*, std::uint64_t> limit_hits_;  // flows
};

}  // namespace hornbill
