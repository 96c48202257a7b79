// `stream_tcp`: a segment, and what the tracker has made of it.
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

// What can be remarkable about a segment.
struct SegmentTraits {
    bool any, has_events, changes_state, is_spurious;
};

constexpr auto stream_record_rows = table_of<SegmentTraits>({
    {"all", as::flag<&SegmentTraits::any>, "no", "Log every segment"},
    {"event-set", as::flag<&SegmentTraits::has_events>, "no", "Log those that raise an event"},
    {"state-update", as::flag<&SegmentTraits::changes_state>, "no",
     "Log those that change the connection's state"},
    {"spurious-retransmission", as::flag<&SegmentTraits::is_spurious>, "no",
     "Log those that repeat what is acknowledged"},
});

std::uint32_t as_sent(Sequence number) { return static_cast<std::uint32_t>(number - Sequence{0}); }

void write_sender(JsonWriter& json, JsonWriter::Key key, const TcpSender& sender) {
    json.open(key);
    json.number("isn", as_sent(sender.initial));
    json.number("next_seq", as_sent(sender.next));
    json.number("last_ack", as_sent(sender.acked));
    json.number("next_win", as_sent(sender.window_end));
    json.number("window", sender.window);
    json.number("wscale", sender.window_scale);
    json.close();
}

class StreamRecord final : public EveOutput {
public:
    StreamRecord(OutputContext& common, const EveOptions& eve, SegmentTraits wanted)
        : EveOutput{common, {Topic::packet}, eve}, wanted_{wanted} {}

    void on_packet(const PacketContext& context, const Findings& /*findings*/,
                   PacketBacklog* /*backlog*/) override {
        if (!context.packet.is_tcp() || context.packet.is_pseudo() || context.is_decrypted) return;
        const SegmentTraits traits{
            true, !context.stream_events.empty() || !context.packet.events.empty(),
            context.earlier_state && *context.earlier_state != context.tcp->tracker.state(),
            context.stream_events.has("pkt_spurious_retransmission")};
        if (wanted_.any || (wanted_.has_events && traits.has_events) ||
            (wanted_.changes_state && traits.changes_state) ||
            (wanted_.is_spurious && traits.is_spurious))
            write(context, traits);
    }

private:
    void write(const PacketContext& context, SegmentTraits traits);

    SegmentTraits wanted_;
};

void StreamRecord::write(const PacketContext& context, SegmentTraits traits) {
    JsonWriter json = begin(context, {"stream_tcp", context.direction});
    if (context.flow != nullptr) json.text("direction", name_of(context.direction));
    json.open("stream_tcp");
    json.open("packet");
    write_headers(json, context.packet);
    json.open_array("flags");
    if (traits.is_spurious) json.text("spurious_retransmission");
    if (traits.has_events) json.text("event_set");
    if (traits.changes_state) json.text("state_update");
    json.close_array();
    json.close();

    json.open("session");
    if (context.tcp != nullptr) {
        const TcpTracker& tracker = context.tcp->tracker;
        json.text("state", name_of(tracker.state()));
        if (traits.changes_state) json.text("pstate", name_of(*context.earlier_state));
        write_sender(json, "client", tracker.senders.to_server);
        write_sender(json, "server", tracker.senders.to_client);
    }
    json.close();

    if (traits.has_events) {
        const auto write_event = [&](std::string_view prefix, std::string_view name) {
            json.plain([&](ByteBuffer& out) {
                out.append(prefix);
                out.append(name);
            });
        };
        json.open_array("events");
        context.packet.events.for_each(
            [&](std::size_t event) { write_event("decoder.", decode_event_names[event]); });
        context.stream_events.for_each(
            [&](std::size_t event) { write_event("stream.", stream_event_names[event]); });
        json.close_array();
    }
    if (const auto reason = context.verdict.dropped)
        json.text("reason", drop_reason_names[static_cast<std::size_t>(*reason)].record);
    json.close();
    end(json);
}

void add_stream_records(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    all.add<StreamRecord>(eve, stream_record_rows.read(entry));
}

}  // namespace

constinit const EveType stream_records{.settings = stream_record_rows,
                                       .configure = add_stream_records};

}  // namespace hornbill
