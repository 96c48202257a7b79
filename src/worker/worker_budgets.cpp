// How workers keep within the memory caps. They end the flows that are least worth keeping, so that
// a flood cannot shut out what comes after it. Inline that would cut a connection, or let it pass
// uninspected, so there it is the newcomer that is refused, and an older flow at worst waits.
#include <algorithm>
#include <tuple>
#include <utility>

#include "worker/worker.h"

namespace hornbill {
namespace {

std::size_t bytes_in_streams(const TrackedFlow& flow) {
    std::size_t size = 0;
    for (const Channel* each = &flow; each != nullptr && each->tcp; each = each->inner())
        size += each->tcp->memory_held();
    return size;
}

std::size_t bytes_in_parser(const TrackedFlow& flow) {
    std::size_t size = 0;
    for (const Channel* each = &flow; each != nullptr && each->parser_state; each = each->inner())
        size += sizeof(ParserState) + static_cast<std::size_t>(each->parser_state->held);
    return size;
}

// Inline, a flow that was there before a cap filled has this much, whatever the others have taken.
constexpr std::uint64_t stream_floor = 16U << 10U, parser_floor = 32U << 10U;

bool is_newcomer(const TrackedFlow& flow, const CapAccount& account) {
    return account.full_since() && flow.first_serial >= *account.full_since();
}

bool adds_to_stream(const TcpSession& tcp, const Packet& packet, Direction direction) {
    const TcpStream& stream = tcp.stream(direction);
    if (packet.payload.empty() || packet.tcp.has(tcp_flag::rst) || !stream.is_wanted() ||
        stream.reached_depth)
        return false;
    const std::int64_t offset = tcp.offset_of(packet, direction);
    return offset < 0 ||
           static_cast<std::uint64_t>(offset) + packet.payload.size() > stream.bytes.end();
}

// Bytes behind a gap do not count, or they would shut out the segment that lets them go.
bool is_within_stream_floor(const TcpSession& tcp, const Packet& packet, Direction direction) {
    const TcpStream& stream = tcp.stream(direction);
    const std::uint64_t end = stream.bytes.end(), acknowledged = tcp.acknowledged(direction);
    if (std::cmp_greater(tcp.offset_of(packet, direction), std::max(end, acknowledged)))
        return false;
    const std::uint64_t done =
        std::min({end, acknowledged, stream.wants_parsing ? stream.parsed() : end});
    const std::uint64_t refused = tcp.memory_held() - stream.bytes.memory_held() -
                                  tcp.stream(opposite(direction)).bytes.memory_held();
    return end - done + refused < stream_floor;
}

// The flow's state knows nothing of the packet, so it is inspected when it is sent again.
void hold_up(PacketContext& context, DropReason reason) {
    context.verdict.drop(reason);
    context.payload_hidden = true;
}

// Whoever holds most gives way first.
Offer offer_of(const Pool& memory) {
    return {.weight = memory.bytes_in_use(), .bytes = memory.bytes_in_use()};
}

struct Holder {
    std::pair<Address, Address> pair;
    std::size_t size;
    TrackedFlow* flow;
};

// In the order that always takes the largest flow of the pair of hosts that then holds most.
void sort_heaviest_first(std::vector<Holder>& holders) {
    std::ranges::sort(holders, [](const Holder& a, const Holder& b) {
        return std::tie(a.pair, a.size, b.flow->first_serial) <
               std::tie(b.pair, b.size, a.flow->first_serial);
    });
    for (std::size_t at = 1; at < holders.size(); ++at)
        if (holders[at].pair == holders[at - 1].pair) holders[at].size += holders[at - 1].size;
    std::ranges::sort(holders, [](const Holder& a, const Holder& b) {
        return a.size != b.size ? a.size > b.size : a.flow->first_serial < b.flow->first_serial;
    });
}

}  // namespace

Worker::Accounts::Accounts(MemoryBudget& budget, Gate& gate, std::size_t worker)
    : flows{budget.flows, gate, worker, charge_for_one(Among::all)},
      sessions{budget.sessions, gate, worker, charge_for_one(Among::sessions)},
      streams{budget.streams, gate, worker},
      parsers{budget.parsers, gate, worker} {}

Worker::Candidate Worker::least_worth_keeping(Among among) const {
    const auto worst = flows_.least_worth_keeping(among, settings_.flows.ips, serial_);
    const std::uint64_t each = charge_for_one(among);
    return {worst.flow, {worst.rank, worst.staleness, worst.alike * each, worst.kept * each}};
}

void Worker::make_room(Time now) {
    counters_["flow.memcap"] += end_stalest_flows(Among::all, now);
    tcp_.counters["tcp.ssn_memcap_drop"] += end_stalest_flows(Among::sessions, now);
    counters_["unseen.reassembly_memcap"] +=
        end_largest_flows(accounts_.streams, tcp_.stream_memory, now, bytes_in_streams);
    counters_["unseen.app_layer_memcap"] +=
        end_largest_flows(accounts_.parsers, parser_memory_, now, bytes_in_parser);
    // Those that have ended were charged to the other caps too.
    for (const Among among : {Among::all, Among::sessions})
        if (!account_of(among).covers(charge_of(among)))
            account_of(among).look(charge_of(among), serial_);
    if (!accounts_.streams.covers(tcp_.stream_memory.bytes_in_use()))
        accounts_.streams.look(tcp_.stream_memory.bytes_in_use(), serial_);
}

// A worker that gets no packets may still hold what should go.
void Worker::make_room_after(const Batch::TickItem& item) {
    serial_ = item.serial;
    if (is_within_accounts() && !accounts_.is_any_over_limit()) return;
    const Position position{item.serial, Position::after_flows + 1 + index_};
    gate_.move(index_, position);
    make_room(item.tick.time);
    logging_.events->place(position);
}

void Worker::rest_accounts() {
    for (const Among among : {Among::all, Among::sessions})
        account_of(among).rest(charge_of(among), serial_, least_worth_keeping(among).offer);
    accounts_.streams.rest(tcp_.stream_memory.bytes_in_use(), serial_,
                           offer_of(tcp_.stream_memory));
    accounts_.parsers.rest(parser_memory_.bytes_in_use(), serial_, offer_of(parser_memory_));
}

std::size_t Worker::end_stalest_flows(Among among, Time now) {
    CapAccount& account = account_of(among);
    if (account.covers(charge_of(among)) && !account.is_over_limit()) return 0;
    for (std::size_t ended = 0;; ++ended) {
        const auto [flow, offer] = least_worth_keeping(among);
        if (!account.must_give(charge_of(among), serial_, offer)) return ended;
        end_flow(*flow, FlowEnd::forced, now);
    }
}

// Finding them takes a look at every flow, so the worker frees an eighth of its own at a time.
std::size_t Worker::end_largest_flows(CapAccount& account, const Pool& memory, Time now,
                                      std::size_t (*size_of)(const TrackedFlow&)) {
    if (account.covers(memory.bytes_in_use()) && !account.is_over_limit()) return 0;
    const auto must_give = [&] {
        return account.must_give(memory.bytes_in_use(), serial_,
                                 settings_.flows.ips ? Offer{} : offer_of(memory));
    };
    if (!must_give()) return 0;
    std::vector<Holder> holders;
    flows_.for_each([&](TrackedFlow& flow) {
        if (const std::size_t size = size_of(flow))
            holders.push_back({std::minmax(flow.ends.source, flow.ends.destination), size, &flow});
    });
    sort_heaviest_first(holders);
    const std::size_t enough = memory.bytes_in_use() / 8 * 7;
    std::size_t ended = 0;
    while ((must_give() || memory.bytes_in_use() > enough) && ended < holders.size())
        end_flow(*holders[ended++].flow, FlowEnd::forced, now);
    return ended;
}

bool Worker::admits_newcomer(Among among) {
    CapAccount& account = account_of(among);
    return !settings_.flows.ips || account.has_room_for_item(charge_of(among)) ||
           account.admits(charge_of(among), serial_, least_worth_keeping(among).offer);
}

// Flows that were there before the cap was full may overdraw it by half. The less of that is left,
// the less each may hold, so the large are refused first and the small go on (Choudhury and Hahne,
// "Dynamic Queue Length Thresholds", 1998).
std::uint64_t Worker::allowance(CapAccount& account, const Pool& memory) {
    const std::uint64_t over = account.look(memory.bytes_in_use(), serial_);
    return over == 0 ? UINT64_MAX : account.limit() - std::min(account.limit(), 2 * over);
}

bool Worker::holds_up_for_streams(TrackedFlow& flow, PacketContext& context) {
    const Packet& packet = context.packet;
    if (!adds_to_stream(*flow.tcp, packet, context.direction)) return false;
    const std::uint64_t most = allowance(accounts_.streams, tcp_.stream_memory);
    if (bytes_in_streams(flow) + packet.payload.size() <= most &&
        !is_newcomer(flow, accounts_.streams))
        return false;
    // One that the policy has let pass stays a newcomer, however often the cap fills anew.
    if (is_newcomer(flow, accounts_.streams) ||
        flow.exceptions[index_of(Exception::reassembly_memcap)] == Policy::pass_flow) {
        tcp_.room = 0;
        return false;
    }
    if (is_within_stream_floor(*flow.tcp, packet, context.direction)) return false;
    ++tcp_.counters["tcp.segment_memcap_drop"];
    context.stream_events.raise("reassembly_insert_memcap");
    hold_up(context, DropReason::reassembly);
    return true;
}

bool Worker::holds_up_for_parser(TrackedFlow& flow, PacketContext& context) {
    const std::uint64_t held = bytes_in_parser(flow);
    if (held <= parser_floor || flow.parser_state->has_ended() ||
        (flow.tcp && !adds_to_stream(*flow.tcp, context.packet, context.direction)) ||
        held <= allowance(accounts_.parsers, parser_memory_) ||
        is_newcomer(flow, accounts_.parsers))
        return false;
    if (!std::exchange(flow.parser_state->has_lacked_room, true))
        ++counters_["unseen.app_layer_memcap"];
    hold_up(context, DropReason::parser_error);
    return true;
}

void Worker::refuse_parser_of_newcomer(TrackedFlow& flow, PacketContext& context) {
    if (!flow.parser_state || flow.parser_state->has_ended() || context.packet.payload.empty())
        return;
    accounts_.parsers.look(parser_memory_.bytes_in_use(), serial_);
    if (!is_newcomer(flow, accounts_.parsers)) return;
    ++counters_["unseen.app_layer_memcap"];
    AppLayer::stop_parsing(flow);
    if (flow.tcp) flush(flow, context, true);
    if (flow.is_dropped()) context.verdict.drop(DropReason::flow);
    flow.parser_state.reset();
    enforcer_.apply(Exception::parser_error, flow, context.verdict);
}

void Worker::meet_exceptions_without_flow(const Prepared& prepared, Verdict& verdict) {
    const DecodeEvents& events = prepared.packet.events;
    if (events.has("ipv4.frag_ignored") || events.has("ipv6.frag_ignored"))
        enforcer_.apply(Exception::defrag_memcap, verdict);
    if (prepared.key && !is_icmp_error(prepared.packet))
        enforcer_.apply(Exception::flow_memcap, verdict);
}

}  // namespace hornbill
