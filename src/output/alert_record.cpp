#include <algorithm>

#include "output/eve_fields.h"
#include "output/reporter.h"

namespace hornbill {
namespace {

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

}  // namespace

void Reporter::write_alert(const EveOutput& output, const AlertOptions& options,
                           const PacketContext& context, const Alert& alert) {
    Heading heading{"alert", context.direction, alert.transaction};
    const Transaction* proxied = alert.transaction;
    if (proxied == nullptr && context.conversation != nullptr &&
        !context.conversation->transactions.empty())
        proxied = context.conversation->transactions.front().get();
    if (proxied != nullptr)
        heading.client = eve::forwarded_client(output.alerts_forwarded_for,
                                               settings_.protocols[context.protocol()], *proxied);
    const Endpoints ends = endpoints_of(context, heading);

    JsonWriter json = begin(output, context, heading);
    if (alert.transaction_guessed) json.flag("tx_guessed", true);
    json.open("alert");
    write_signature(json, *alert.rule,
                    alert.action == Action::reject || (alert.blocks() && settings_.ips), ends);
    write_rule_details(json, options, alert, scratch_);
    eve::write_xff(json, heading.client);
    json.close();
    write_tunnel(json, *context.packet.layer);
    if (context.flow != nullptr) write_alert_flow(json, options, context, alert, ends);
    if (options.payload || options.payload_printable || options.payload_length)
        write_payload(json, options, context, alert);
    if (alert.frame != nullptr) write_frame(json, context, *alert.frame, options.payload_limit);
    if (options.packet) eve::write_packet(json, *context.packet.layer);
    if (options.verdict) write_verdict(json, context);
    end(output, json);
}

void Reporter::write_signature(JsonWriter& json, const Rule& rule, bool blocked,
                               const Endpoints& ends) {
    const RuleLabel& label = rule.label;
    json.text("action", blocked ? "blocked" : "allowed");
    json.number("gid", label.gid);
    json.number("signature_id", label.sid);
    json.number("rev", label.rev);
    json.text("signature", label.message);
    json.text("category", label.category);
    json.number("severity", label.priority);
    if (label.target != RuleLabel::Target::none && ends.source.version != 0) {
        const Endpoints attack =
            label.target == RuleLabel::Target::destination ? ends : ends.reversed();
        write_party(json, "source", attack);
        write_party(json, "target", attack.reversed());
    }
}

void Reporter::write_tunnel(JsonWriter& json, const Layer& layer) const {
    if (layer.wire == nullptr) return;
    const Endpoints outer = decode(*layer.wire, decoder_).ends;
    json.open("tunnel");
    json.address("src_ip", outer.source);
    json.number("src_port", outer.source_port);
    json.address("dest_ip", outer.destination);
    json.number("dest_port", outer.destination_port);
    eve::write_ip_protocol(json, outer.protocol);
    json.number("depth", layer.depth);
    if (!is_live_) json.number("pcap_cnt", layer.number);
    json.text("pkt_src", name_of(Origin::wire));
    json.close();
}

void Reporter::write_alert_flow(JsonWriter& json, const AlertOptions& options,
                                const PacketContext& context, const Alert& alert,
                                const Endpoints& ends) {
    if (alert.transaction != nullptr && !options.describers.empty()) {
        const Protocol& protocol = settings_.protocols[context.protocol()];
        // A lone message has no stages to speak of.
        if (!alert.transaction->only_direction) {
            json.text("ts_progress",
                      protocol.stages.to_server[alert.transaction->progress.to_server]);
            json.text("tc_progress",
                      protocol.stages.to_client[alert.transaction->progress.to_client]);
        }
        if (const Describer& describe = options.describers[index_of(context.protocol())])
            describe(json, *alert.transaction);
    }
    if (alert.transaction != nullptr && options.rule_metadata)
        write_transaction_files(json, *alert.transaction, context.direction);
    eve::write_app_protocols(json, *context.protocols, settings_.protocols);
    json.text("direction", name_of(context.direction));
    if (!options.flow) return;
    const Endpoints from_client =
        context.direction == Direction::to_server ? ends : ends.reversed();
    json.open("flow");
    eve::write_flow_totals(json, *context.flow, times_);
    json.address("src_ip", from_client.source);
    json.address("dest_ip", from_client.destination);
    if (from_client.has_ports()) {
        json.number("src_port", from_client.source_port);
        json.number("dest_port", from_client.destination_port);
    }
    json.close();
}

void Reporter::write_payload(JsonWriter& json, const AlertOptions& options,
                             const PacketContext& context, const Alert& alert) {
    const bool of_stream = alert.in_stream && context.tcp != nullptr;
    scratch_.clear();
    if (of_stream)
        eve::append_stream(scratch_, *context.tcp, context.direction,
                           context.tcp->stream(context.direction).bytes.start(), UINT64_MAX,
                           options.payload_limit);
    const Bytes payload = scratch_.empty() ? context.packet.payload : scratch_.view();
    if (!of_stream || !payload.empty()) {
        if (options.payload) json.base64("payload", payload);
        if (options.payload_length) json.number("payload_length", payload.size());
        if (options.payload_printable) json.dotted("payload_printable", payload);
    }
    json.number("stream", of_stream ? 1 : 0);
}

}  // namespace hornbill
