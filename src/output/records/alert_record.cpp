#include <algorithm>

#include "output/pcap_planner.h"
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

struct AlertOptions {
    bool shows_payload() const { return payload || payload_printable || payload_length; }

    std::uint32_t payload_limit;
    bool payload, payload_printable, payload_length, packet, tagged_packets, verdict;
    bool metadata, app_layer, flow, rule_metadata, rule_text, references;
    // The protocols write these.
    bool http_body, http_body_printable, websocket_payload, websocket_payload_printable;
};

constexpr std::string_view use_metadata = "The option `metadata` decides";
constexpr auto alert_rows = table_of<AlertOptions>({
    {"payload", as::flag<&AlertOptions::payload>, "no", "Add the payload, in base64"},
    {"payload-printable", as::flag<&AlertOptions::payload_printable>, "no", "Add it as text"},
    {"payload-length", as::flag<&AlertOptions::payload_length>, "no", "Add its length"},
    {"payload-buffer-size", as::size<&AlertOptions::payload_limit, 1>, "4 KiB",
     "How much of a stream is shown"},
    {"packet", as::flag<&AlertOptions::packet>, "no", "Add the packet, in base64"},
    {"tagged-packets", as::flag<&AlertOptions::tagged_packets>, "no", "Log what `tag` asks for"},
    {"verdict", as::flag<&AlertOptions::verdict>, "no", "Add what became of the packet"},
    {"metadata", as::flag<&AlertOptions::metadata>, "yes", "The default of the next three"},
    {"metadata.app-layer", as::flag<&AlertOptions::app_layer>, "", "Add the transaction"},
    {"metadata.flow", as::flag<&AlertOptions::flow>, "", "Add the flow's totals"},
    {"metadata.rule.metadata", as::flag<&AlertOptions::rule_metadata>, "",
     "Add the rule's metadata, and the transaction's files"},
    {"metadata.rule.raw", as::flag<&AlertOptions::rule_text>, "no", "Add the rule's text"},
    {"metadata.rule.reference", as::flag<&AlertOptions::references>, "no", "Add its references"},
    {"http-body", as::flag<&AlertOptions::http_body>, "no", "Add HTTP bodies, in base64"},
    {"http-body-printable", as::flag<&AlertOptions::http_body_printable>, "no", "Add them as text"},
    {"websocket-payload", as::flag<&AlertOptions::websocket_payload>, "no",
     "Add a WebSocket message, in base64"},
    {"websocket-payload-printable", as::flag<&AlertOptions::websocket_payload_printable>, "no",
     "Add it as text"},
    {"xff", as::section<xff_rows>, "", "In place of the output's own"},
    {"app-layer", as::no_effect, "", use_metadata},
    {"flow", as::no_effect, "", use_metadata},
    {"http", as::no_effect, "", use_metadata},
    {"tls", as::no_effect, "", use_metadata},
    {"ssh", as::no_effect, "", use_metadata},
    {"smtp", as::no_effect, "", use_metadata},
    {"dnp3", as::no_effect, "", use_metadata},
});

class AlertRecord final : public EveOutput {
public:
    AlertRecord(OutputContext& common, const EveOptions& eve, const AlertOptions& options,
                std::vector<Describer> describers)
        : EveOutput{common, {Topic::alert, Topic::after_alerts}, eve},
          options_{options},
          describers_{std::move(describers)} {}

    void on_alert(const PacketContext& context, const Alert& alert) override;
    void after_alerts(const PacketContext& context, const Findings& findings) override {
        if (!findings.tagged || !options_.tagged_packets) return;
        JsonWriter json = begin(context, {"packet", context.direction});
        eve::write_packet(json, *context.packet.layer);
        end(json);
    }

private:
    void write_tunnel(JsonWriter& json, const Layer& layer) const;
    void write_alert_flow(JsonWriter& json, const PacketContext& context, const Alert& alert,
                          const Endpoints& ends);
    void write_payload(JsonWriter& json, const PacketContext& context, const Alert& alert);

    AlertOptions options_;
    std::vector<Describer> describers_;  // empty without `app-layer`
};

void write_party(JsonWriter& json, JsonWriter::Key key, const Endpoints& ends) {
    json.open(key);
    json.address("ip", ends.source);
    if (ends.has_ports()) json.number("port", ends.source_port);
    json.close();
}

void write_rule_metadata(JsonWriter& json, const RuleLabel& label) {
    if (label.metadata.empty()) return;
    json.open("metadata");
    for (auto entry = label.metadata.begin(); entry != label.metadata.end();) {
        const std::string_view key = (*entry)->first;
        json.key(key);
        json.open_array();
        for (; entry != label.metadata.end() && (*entry)->first == key; ++entry)
            json.text((*entry)->second);
        json.close_array();
    }
    json.close();
}

void write_references(JsonWriter& json, const RuleLabel& label, ByteBuffer& scratch) {
    if (label.references.empty()) return;
    json.open_array("references");
    for (const auto& [prefix, id] : label.references) {
        scratch.assign(prefix);
        scratch.append(id);
        json.text(scratch.view());
    }
    json.close_array();
}

// The members of `alert` that options ask for.
void write_rule_details(JsonWriter& json, const AlertOptions& options, const Alert& alert,
                        ByteBuffer& scratch) {
    const RuleLabel& label = alert.rule->label;
    if (options.references) write_references(json, label, scratch);
    if (options.rule_metadata) write_rule_metadata(json, label);
    if (!alert.context.empty()) {
        json.open("context");
        json.raw(first(alert.context.view(), alert.context.size() - 1));
        json.close();
    }
    if (options.rule_text) json.text("rule", label.text);
}

void write_transaction_files(JsonWriter& json, const Transaction& transaction,
                             Direction direction) {
    const auto belongs = [&](const Owned<File>& file) {
        return file->direction() == direction && !file->is_done_with();
    };
    if (std::ranges::none_of(transaction.files, belongs)) return;
    json.open_array("files");
    for (const Owned<File>& file : transaction.files) {
        if (!belongs(file)) continue;
        json.open();
        eve::write_file(json, *file, transaction);
        json.close();
    }
    json.close_array();
}

void AlertRecord::on_alert(const PacketContext& context, const Alert& alert) {
    Heading heading{"alert", context.direction, alert.transaction};
    const Transaction* proxied = alert.transaction;
    if (proxied == nullptr && context.conversation != nullptr &&
        !context.conversation->transactions.empty())
        proxied = &context.conversation->transactions.front();
    if (proxied != nullptr)
        heading.client = eve::forwarded_client(eve_.forwarded_for, protocol_of(context), *proxied);
    const Endpoints ends = endpoints_of(context, heading);

    JsonWriter json = begin(context, heading);
    if (alert.transaction_guessed) json.flag("tx_guessed", true);
    json.open("alert");
    write_signature(json, *alert.rule, alert.message(),
                    alert.action == Action::reject || (alert.blocks() && common_.settings.ips),
                    ends);
    write_rule_details(json, options_, alert, common_.scratch);
    eve::write_xff(json, heading.client);
    json.close();
    write_tunnel(json, *context.packet.layer);
    if (context.flow != nullptr) write_alert_flow(json, context, alert, ends);
    if (options_.shows_payload()) write_payload(json, context, alert);
    if (alert.frame != nullptr) write_frame(json, context, *alert.frame, options_.payload_limit);
    if (options_.packet) eve::write_packet(json, *context.packet.layer);
    if (common_.settings.packet_log)
        PcapPlanner::leave_gap(json, eve_.log, text_for(common_.settings.artefact_lane()));
    if (options_.verdict) write_verdict(json, context);
    if (common_.frame != 0) {
        json.number("pcap_frame", common_.frame);
        if (!eve_.file_name) json.text("pcap_filename", common_.source_name);
    }
    end(json);
}

void AlertRecord::write_tunnel(JsonWriter& json, const Layer& layer) const {
    if (layer.wire == nullptr) return;
    const Endpoints outer = decode(*layer.wire, common_.decoder).ends;
    json.open("tunnel");
    json.address("src_ip", outer.source);
    json.number("src_port", outer.source_port);
    json.address("dest_ip", outer.destination);
    json.number("dest_port", outer.destination_port);
    eve::write_ip_protocol(json, outer.protocol);
    json.number("depth", layer.depth);
    if (!common_.is_live) json.number("pcap_cnt", layer.number);
    json.text("pkt_src", name_of(Origin::wire));
    json.close();
}

void AlertRecord::write_alert_flow(JsonWriter& json, const PacketContext& context,
                                   const Alert& alert, const Endpoints& ends) {
    if (alert.transaction != nullptr && !describers_.empty()) {
        const Protocol& protocol = protocol_of(context);
        // A lone message has no stages to speak of.
        if (!alert.transaction->only_direction) {
            json.text("ts_progress",
                      protocol.stages.to_server[alert.transaction->progress.to_server]);
            json.text("tc_progress",
                      protocol.stages.to_client[alert.transaction->progress.to_client]);
        }
        if (const Describer& describe = describers_[index_of(context.protocol())])
            describe(json, *alert.transaction);
    }
    if (alert.transaction != nullptr && options_.rule_metadata)
        write_transaction_files(json, *alert.transaction, context.direction);
    eve::write_app_protocols(json, *context.protocols, common_.settings.protocols);
    json.text("direction", name_of(context.direction));
    if (!options_.flow) return;
    const Endpoints from_client =
        context.direction == Direction::to_server ? ends : ends.reversed();
    json.open("flow");
    eve::write_flow_totals(json, *context.flow, common_.times);
    json.address("src_ip", from_client.source);
    json.address("dest_ip", from_client.destination);
    if (from_client.has_ports()) {
        json.number("src_port", from_client.source_port);
        json.number("dest_port", from_client.destination_port);
    }
    json.close();
}

void AlertRecord::write_payload(JsonWriter& json, const PacketContext& context,
                                const Alert& alert) {
    const bool of_stream = alert.in_stream && context.tcp != nullptr;
    common_.scratch.clear();
    if (of_stream)
        eve::append_stream(common_.scratch, *context.tcp, context.direction,
                           context.tcp->stream(context.direction).bytes.start(), UINT64_MAX,
                           options_.payload_limit);
    const Bytes payload = common_.scratch.empty() ? context.packet.payload : common_.scratch.view();
    if (!of_stream || !payload.empty()) {
        if (options_.payload) json.base64("payload", payload);
        if (options_.payload_length) json.number("payload_length", payload.size());
        if (options_.payload_printable) json.dotted("payload_printable", payload);
    }
    json.number("stream", of_stream ? 1 : 0);
}

void add_alerts(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    AlertOptions options = alert_rows.read(entry);
    options.app_layer = options.flow = options.rule_metadata = options.metadata;
    alert_rows.update(options, entry);
    EveOptions own = eve;
    if (entry["xff"].present()) own.forwarded_for = xff_rows.read(entry["xff"]);
    all.alerts_quote_rules |= options.rule_text || options.references;
    all.alerts_show_streams |= options.shows_payload();
    all.alerts_show_bodies |= options.http_body || options.http_body_printable ||
                              options.websocket_payload || options.websocket_payload_printable;
    all.add<AlertRecord>(
        own, options,
        options.app_layer ? describers_for(all.protocols, entry) : std::vector<Describer>{});
}

}  // namespace

constinit const EveType alert_records{.settings = alert_rows, .configure = add_alerts};

void EveOutput::write_signature(JsonWriter& json, const Rule& rule, Bytes message, bool blocked,
                                const Endpoints& ends) {
    const RuleLabel& label = rule.label;
    json.text("action", blocked ? "blocked" : "allowed");
    json.number("gid", label.gid);
    json.number("signature_id", label.sid);
    json.number("rev", label.rev);
    json.text("signature", message);
    json.text("category", label.category);
    json.number("severity", label.priority);
    if (label.target != RuleLabel::Target::none && ends.source.version != 0) {
        const Endpoints attack =
            label.target == RuleLabel::Target::destination ? ends : ends.reversed();
        write_party(json, "source", attack);
        write_party(json, "target", attack.reversed());
    }
}

}  // namespace hornbill
