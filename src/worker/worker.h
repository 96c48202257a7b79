#pragma once

#include <functional>
#include <map>
#include <optional>

#include "detect/detector.h"
#include "detect/rule_id_map.h"
#include "flow/flow_table.h"
#include "output/output.h"
#include "protocol/file_typer.h"
#include "stream/rewriter.h"
#include "worker/app_layer.h"
#include "worker/batch.h"
#include "worker/cap_account.h"
#include "worker/enforcer.h"
#include "worker/errand.h"
#include "worker/settings.h"

namespace hornbill {

// Takes its share of each batch through decode, flow, stream, protocol, detect and output. It owns
// its flows and all that belongs to them, and shares nothing but what lies behind the gate.
class Worker {
public:
    // Called by all workers within a crowded tick, to have what is in their event buffers written.
    // Each proposes to end the flows that began before some serial, and gets the least proposal.
    using Pause = std::function<std::uint64_t(std::uint64_t)>;

    // Outer packets of a tunnel that differ only in size and time from one that has been handled.
    struct OuterPackets {
        void add(const Layer& layer) {
            ++count;
            bytes += layer.bytes.size();
            latest = std::max(latest, layer.time);
        }

        FlowKey key;
        Endpoints ends;
        NamedSet<header_names> headers;
        std::uint64_t count = 0, bytes = 0;
        Time latest{};
    };

    Worker(const Settings& settings, const Recogniser& recogniser, const Ruleset* rules,
           SharedState& shared, MemoryBudget& budget, std::size_t index, Pause pause);

    void work(Batch& batch);
    // Between two batches. After it, the worker holds nothing of its earlier ruleset.
    void adopt(const RuleIdMap& id_map);
    // Whether a batch carries a request that this worker has not met before.
    bool is_new_request(std::uint64_t request);
    // After its work on the batch, and before it rests at the gate.
    void run(const Errand& errand, const Batch& batch);
    // For those like this one. None if a rule or a log may want them.
    std::optional<OuterPackets> start_counting(const Layer& outer) const;
    // Between two batches. Returns false, having counted nothing, if their flow wants each of them.
    bool count(const OuterPackets& packets);
    Stats stats();
    // Once its work is done.
    void add_costs_to(RuleProfile& profile) const;

private:
    // An item with what can be known of it before those ahead of it have been handled.
    struct Prepared {
        Prepared(const Batch::Item& of, const Batch& batch, const Settings& settings);

        const Batch::Item& item;
        Packet packet;
        std::optional<FlowKey> key;
        std::uint64_t hash = 0;
        const TrackedFlow* likely_flow = nullptr;  // it may be gone by its turn
    };

    // A tunnel of whose outer packets nothing is wanted but their count.
    struct QuietTunnel {
        TrackedFlow* flow = nullptr;
        Direction direction{};
        std::uint32_t likeness = 0;
        NamedSet<header_names> headers;
    };

    struct Accounts {
        Accounts(MemoryBudget& budget, Gate& gate, std::size_t worker);

        bool is_any_over_limit() const {
            return flows.is_over_limit() || sessions.is_over_limit() || streams.is_over_limit() ||
                   parsers.is_over_limit();
        }

        CapAccount flows, sessions, streams, parsers;
    };

    struct Candidate {
        TrackedFlow* flow;
        Offer offer;
    };

    enum class Finality : std::uint8_t {
        none,
        parser_done,  // the transactions will not grow, but the other direction gets another look
        last_look,
    };

    struct PseudoPacket {
        PseudoPacket(const Flow& flow, Direction direction, Origin origin, Time now);
        PseudoPacket(const PseudoPacket&) = delete;
        PseudoPacket& operator=(const PseudoPacket&) = delete;

        Layer layer;
        Packet packet{layer};
    };

    // worker.cpp
    static PacketContext& set_in_flow(PacketContext& context, TrackedFlow& flow,
                                      Direction direction);
    void name_source(const std::string& name);
    void prepare_some(std::span<const std::uint32_t> indexes);
    void handle(const Prepared& prepared);
    void handle_outer(const Batch::Item& item);
    bool passes_over_tunnel(const Packet& outer) const;
    void judge(const Batch::Item& item, TrackedFlow* flow, PacketContext& context);
    void handle(TrackedFlow& flow, PacketContext& context);
    void handle_in_flow(TrackedFlow& flow, PacketContext& context);
    // Once the parser has had what the packet gives it.
    void inspect_in_flow(TrackedFlow& flow, PacketContext& context);
    void handle_in_dropped_flow(TrackedFlow& flow, PacketContext& context);
    void follow_tcp(TrackedFlow& flow, PacketContext& context);
    void read_stream(TrackedFlow& flow, Direction direction, PacketContext& context);
    void refuse_segment(PacketContext& context) const;
    void inspect(TrackedFlow* flow, PacketContext& context, Finality finality = Finality::none);
    void log_transactions(TrackedFlow& flow, const PacketContext& context, Finality finality);
    void inspect_pseudo_packet(TrackedFlow& flow, Direction direction, Origin origin, Time now,
                               Finality finality);
    void flush(TrackedFlow& flow, const PacketContext& cause, bool final);

    // worker_carried.cpp
    void inspect_carried(TrackedFlow& flow, PacketContext& carrier);
    bool open_inner_channel(TrackedFlow& flow);
    void inspect_inside(TrackedFlow& flow, PacketContext& carrier, Direction direction,
                        Bytes payload);
    void end_inner_streams(TrackedFlow& flow, Time now);
    void wake_waiting_flows(const Batch::TickItem& item);

    // worker_logs.cpp
    void log_packet(const PacketContext& context, const Findings& findings, PacketBacklog* backlog);
    void log_alert(const PacketContext& context, const Findings& findings, const Alert& alert);
    void log_frames(TrackedFlow& flow, const PacketContext& context);
    void log_stream(TrackedFlow& flow, const PacketContext& context);
    // What is due of it: its events, files and record. With `final`, all that is left.
    void log_transaction(const PacketContext& context, Transaction& transaction, bool final);
    void log_files(const PacketContext& context, Transaction& transaction, bool final);
    void save_file(const PacketContext& context, const Transaction& transaction, File& file);
    void log_flow(const TrackedFlow& flow, FlowEnd reason, Time now);

    // worker_flows.cpp
    TrackedFlow* flow_of(const Prepared& prepared);
    TrackedFlow& start_flow(const FlowKey& key, const Packet& packet, std::uint64_t serial);
    bool start_session(TrackedFlow& flow, PacketContext& context);
    void handle(const Batch::TickItem& item);
    void trim(const TrackedFlow& flow, Channel& channel) const;
    void close_flows(const Batch::TickItem& closing);
    // Those in `ending_`, and the one at this index of it.
    void end_listed_flows(const Batch::TickItem& item);
    void end_listed_flow(std::size_t index, const Batch::TickItem& item);
    void end_flow(TrackedFlow& flow, FlowEnd reason, Time now);
    void end_streams(TrackedFlow& flow, Time now);

    // worker_budgets.cpp
    static constexpr std::uint64_t charge_for_one(Among among) {
        return among == Among::all ? FlowSettings::bytes_per_flow
                                   : StreamSettings::bytes_per_session;
    }
    std::uint64_t charge_of(Among among) const {
        return (among == Among::all ? flows_.size() : sessions_) * charge_for_one(among);
    }
    CapAccount& account_of(Among among) {
        return among == Among::all ? accounts_.flows : accounts_.sessions;
    }
    bool is_within_accounts() const {
        return accounts_.flows.covers(charge_of(Among::all)) &&
               accounts_.sessions.covers(charge_of(Among::sessions)) &&
               accounts_.streams.covers(tcp_.stream_memory.bytes_in_use()) &&
               accounts_.parsers.covers(parser_memory_.bytes_in_use());
    }
    // These two may end any flow, so no list of flows may be under way.
    [[gnu::cold]] void make_room(Time now);
    void make_room_after(const Batch::TickItem& item);
    void rest_accounts();
    Candidate least_worth_keeping(Among among) const;
    // These two return how many.
    std::size_t end_stalest_flows(Among among, Time now);
    std::size_t end_largest_flows(CapAccount& account, const Pool& memory, Time now,
                                  std::size_t (*size_of)(const TrackedFlow&));
    // The rest is for IPS mode.
    bool admits_newcomer(Among among);
    // How many bytes a flow may hold that was there before the cap filled.
    std::uint64_t allowance(CapAccount& account, const Pool& memory);
    // These two drop the packet of such a flow, if it would take too much, and return whether so.
    [[gnu::cold]] bool holds_up_for_streams(TrackedFlow& flow, PacketContext& context);
    [[gnu::cold]] bool holds_up_for_parser(TrackedFlow& flow, PacketContext& context);
    [[gnu::cold]] void refuse_parser_of_newcomer(TrackedFlow& flow, PacketContext& context);
    bool is_full_inline(const CapAccount& account) const {
        return settings_.flows.ips && account.full_since();
    }
    void meet_exceptions_without_flow(const Prepared& prepared, Verdict& verdict);

    const Settings& settings_;
    Gate& gate_;
    std::size_t index_;
    Pause pause_;
    Accounts accounts_;
    std::uint64_t serial_ = 0;  // of the present layer or tick
    std::size_t sessions_ = 0;
    Pool pool_, parser_memory_;
    TcpContext tcp_;
    AppLayer app_;
    FlowTable<TrackedFlow> flows_;
    Enforcer enforcer_;
    Rewriter rewriter_;
    Detector::Lasting detection_;
    std::optional<Detector> detector_;
    const Findings no_findings_{pool_};
    OutputContext logging_;
    Outputs outputs_{logging_};
    std::optional<FileTyper> typer_;
    std::uint64_t spools_ = 0;
    std::uint64_t latest_request_ = 0;
    Batch* batch_ = nullptr;
    bool names_frames_ = false;  // in that batch
    std::shared_ptr<const std::string> file_name_;
    std::vector<std::shared_ptr<const std::string>> interface_names_;

    std::vector<Prepared> prepared_;
    RawChunks chunks_;
    std::vector<TrackedFlow*> ending_;
    std::map<std::uint64_t, TrackedFlow*> waiting_;  // on a sensor, by their first serials
    QuietTunnel quiet_;

    std::array<std::uint64_t, static_cast<std::size_t>(TcpState::closed) + 1> final_tcp_states_{};
    Counters counters_;
    EventCounts<header_names> headers_;
    EventCounts<decode_event_names> decode_events_;
    EventCounts<stream_event_names> stream_events_;
};

}  // namespace hornbill
