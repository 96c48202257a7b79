// Which records are due, and the frame that they share.
#include "output/reporter.h"

#include "output/eve_fields.h"
#include "output/run_totals.h"
#include "rules/requirements.h"

namespace hornbill {

class Reporter::TransactionSink final : public RecordSink {
public:
    TransactionSink(Reporter& reporter, const EveOutput& output, const PacketContext& context,
                    const Transaction& transaction)
        : reporter_{reporter},
          output_{output},
          context_{context},
          transaction_{transaction},
          json_{reporter.events_->text_for(output.log)} {}

    JsonWriter& begin_as(std::string_view type, Direction direction) override {
        const Protocol& protocol = reporter_.settings_.protocols[context_.protocol()];
        const auto client = eve::forwarded_client(output_.forwarded_for, protocol, transaction_);
        if (type.empty())
            type = protocol.record_type.empty() ? protocol.name : protocol.record_type;
        reporter_.begin(output_, context_, {type, direction, nullptr, client});
        eve::write_xff(json_, client);
        return json_;
    }
    void end() override { reporter_.end(output_, json_); }
    Direction packet_direction() const override { return context_.direction; }

private:
    Reporter& reporter_;
    const EveOutput& output_;
    const PacketContext& context_;
    const Transaction& transaction_;
    JsonWriter json_;
};

Reporter::Reporter(const OutputSettings& settings, const DecoderSettings& decoder,
                   StoreNumbers store_numbers)
    : settings_{settings}, decoder_{decoder}, store_numbers_{store_numbers} {
    if (settings.forced_file_needs.type) typer_.emplace(settings.magic_database);
    if (settings.packet_log) packet_log_.emplace(*settings.packet_log);
}

Endpoints Reporter::endpoints_of(const PacketContext& context, const Heading& heading) {
    Endpoints ends = heading.direction == context.direction ? context.packet.ends
                                                            : context.packet.ends.reversed();
    if (heading.client.instead)
        (heading.direction == Direction::to_server ? ends.source : ends.destination) =
            *heading.client.instead;
    return ends;
}

JsonWriter Reporter::begin(ByteBuffer& out, const EveOutput& output, const PacketContext& context,
                           const Heading& heading) {
    const Packet& packet = context.packet;
    JsonWriter json{out};
    json.open();
    eve::write_time(json, "timestamp", packet.time(), times_);
    if (context.flow != nullptr) eve::write_flow_ids(json, *context.flow);
    if (settings_.sensor_id) json.number("sensor_id", *settings_.sensor_id);
    write_interface(json);
    if (!packet.is_pseudo() && !is_live_) json.number("pcap_cnt", packet.layer->number);
    json.plain("event_type", [&](ByteBuffer& text) { text.append(heading.type); });
    eve::write_vlans(json, packet.vlans);
    if (packet.ip_version() != 0) {
        eve::write_endpoints(json, endpoints_of(context, heading), heading.client);
        eve::write_ip_protocol(json, packet.ends.protocol);
        json.number("ip_v", packet.ip_version());
    }
    if (packet.is_icmp()) {
        json.number("icmp_type", packet.icmp.type);
        json.number("icmp_code", packet.icmp.code);
    }
    json.plain("pkt_src", [&](ByteBuffer& text) { text.append(name_of(packet.layer->origin)); });
    if (output.version) json.text("suricata_version", suricata_version);
    if (output.metadata) eve::write_variables(json, context.variables, packet_variables_);
    if (output.ethernet) eve::write_packet_macs(json, context, heading.direction);
    if (output.community_id_seed && context.flow != nullptr)
        eve::write_community_id(json, *context.flow, *output.community_id_seed, scratch_);
    if (heading.transaction != nullptr) json.number("tx_id", heading.transaction->id);
    return json;
}

void Reporter::end(const EveOutput& output, JsonWriter& json) {
    if (!settings_.sensor_name.empty()) json.text("host", settings_.sensor_name);
    if (output.file_name && !is_live_) json.text("pcap_filename", file_name_);
    json.close_line();
}

void Reporter::report_packet(const PacketContext& context, const Findings& findings) {
    packet_variables_ = &findings.packet_variables;
    if (settings_.logs_plain_packets)
        for (const EveOutput& output : settings_.eve) write_plain_packet(output, context);
    const bool has_events = !context.packet.events.empty() || !context.stream_events.empty() ||
                            !context.recognition_events.empty();
    const bool dropped = context.verdict.dropped && !context.packet.is_pseudo();
    if (findings.alerts.empty() && !findings.tagged && !has_events && !dropped) [[likely]]
        return;
    for (const Alert& alert : findings.alerts) report_alert(context, findings, alert);
    for (const EveOutput& output : settings_.eve) {
        if (findings.tagged && output.alerts && output.alerts->tagged_packets) {
            JsonWriter json = begin(output, context, {"packet", context.direction});
            eve::write_packet(json, *context.packet.layer);
            end(output, json);
        }
        write_packet_anomalies(output, context);
        if (dropped && output.drops) write_drop(output, *output.drops, context, findings);
    }
    if (dropped && context.flow != nullptr && context.flow->is_dropped())
        context.flow->drop_logged[context.direction] = true;
}

void Reporter::report_alert(const PacketContext& context, const Findings& findings,
                            const Alert& alert) {
    std::optional<std::size_t> pending_alert;
    if (findings.has_deferred)
        pending_alert =
            events_->add({&alert == findings.alerts.data() ? PendingAlert::Kind::first_alert
                                                           : PendingAlert::Kind::further_alert,
                          context.flow != nullptr ? std::optional{context.flow->id} : std::nullopt,
                          alert.pending});
    for (const std::size_t log : settings_.fast_logs)
        events_->provided(pending_alert, true, log,
                          [&] { write_fast_alert(events_->text_for(log), context.packet, alert); });
    for (const EveOutput& output : settings_.eve)
        if (output.alerts)
            events_->provided(pending_alert, true, output.log,
                              [&] { write_alert(output, *output.alerts, context, alert); });
    // A sensor has no summary, and its rules may be gone before `RunTotals` reads of them.
    if (const std::size_t lane = settings_.run_totals_lane(); settings_.tallies_alerts && !is_live_)
        events_->provided(pending_alert, true, lane, [&] {
            RunTotals::note_alert(events_->text_for(lane), alert.rule->label, context.packet.ends);
        });
}

void Reporter::note_new_flow(const Flow& flow) {
    if (passes_by(flow.ends, settings_.networks.home.get())) ++outside_home_;
    if (passes_by(flow.ends, settings_.networks.external.get())) ++outside_external_;
}

void Reporter::note_half_connection(const Flow& flow) {
    RunTotals::note_half(events_->text_for(settings_.run_totals_lane()), flow);
}

void Reporter::report(Stats& stats) const {
    if (packet_log_) packet_log_->report(stats);
    stats.add("unseen.outside_home_net", outside_home_);
    stats.add("unseen.outside_external_net", outside_external_);
}

void Reporter::write_plain_packet(const EveOutput& output, const PacketContext& context) {
    const Packet& packet = context.packet;
    if (output.arp && packet.headers.has("arp") && !packet.transport_header.empty()) {
        JsonWriter json = begin(output, context, {"arp", context.direction});
        eve::write_arp(json, packet.transport_header);
        end(output, json);
    }
    if (output.packet_variables && !packet_variables_->empty()) {
        JsonWriter json = begin(output, context, {"metadata", context.direction});
        if (!output.metadata) eve::write_variables(json, context.variables, packet_variables_);
        end(output, json);
    }
}

void Reporter::write_packet_anomalies(const EveOutput& output, const PacketContext& context) {
    if (!output.anomalies) return;
    const AnomalyOptions& options = *output.anomalies;
    const auto write = [&](std::string_view type, std::string_view prefix, std::string_view event) {
        JsonWriter json = begin(output, context, {"anomaly", context.direction});
        json.open("anomaly");
        json.text("type", type);
        json.plain("event", [&](ByteBuffer& out) {
            out.append(prefix);
            out.append(event);
        });
        json.close();
        if (options.packet_header && options.decode)
            eve::write_packet(json, *context.packet.layer, 32);
        end(output, json);
    };
    if (options.decode)
        context.packet.events.for_each(
            [&](std::size_t event) { write("decode", "decoder.", decode_event_names[event]); });
    if (options.stream)
        context.stream_events.for_each(
            [&](std::size_t event) { write("stream", "stream.", stream_event_names[event]); });
    if (options.app_layer)
        context.recognition_events.for_each([&](std::size_t event) {
            write_app_anomaly(output, context, nullptr, recognition_event_names[event]);
        });
}

void Reporter::write_app_anomaly(const EveOutput& output, const PacketContext& context,
                                 const Transaction* transaction, std::string_view event) {
    JsonWriter json = begin(output, context, {"anomaly", context.direction, transaction});
    json.open("anomaly");
    json.text("app_proto", settings_.protocols.name_of(context.protocol()));
    json.text("type", "applayer");
    json.text("event", event);
    json.text("layer", transaction != nullptr ? "proto_parser" : "proto_detect");
    json.close();
    end(output, json);
}

void Reporter::report_transaction(const PacketContext& context, Transaction& transaction,
                                  bool final) {
    const Protocol& protocol = settings_.protocols[context.protocol()];
    Transaction::Notes& notes = transaction.notes;
    if (notes.logged_events != transaction.events) {
        for (const EveOutput& output : settings_.eve)
            if (output.anomalies && output.anomalies->app_layer)
                transaction.events.for_each([&](std::size_t event) {
                    if (!notes.logged_events.contains(event))
                        write_app_anomaly(output, context, &transaction, protocol.events[event]);
                });
        notes.logged_events = transaction.events;
    }

    if (!transaction.files.empty()) report_files(context, transaction, final);
    if (settings_.certificate_store) store_certificates(context, transaction);

    const bool complete = final || protocol.is_complete(transaction);
    std::uint32_t bit = 1;
    for (const EveOutput& output : settings_.eve) {
        const Recorder* recorder = output.recorders[index_of(context.protocol())].get();
        if (recorder != nullptr && (notes.logged_by & bit) == 0 && !notes.logging_disabled &&
            (complete || recorder->due(transaction))) {
            TransactionSink sink{*this, output, context, transaction};
            recorder->write(transaction, sink);
            notes.logged_by |= bit;
        }
        bit <<= 1U;
    }
}

}  // namespace hornbill
