#pragma once

#include <string_view>

#include "codec/json.h"
#include "decode/decoder.h"
#include "detect/findings.h"
#include "detect/store_numbers.h"
#include "output/artefacts.h"
#include "output/eve_fields.h"
#include "output/event_buffer.h"
#include "output/packet_log.h"
#include "output/settings.h"
#include "protocol/file_typer.h"

namespace hornbill {

// A flow at its end.
struct FlowSummary {
    const Flow& flow;
    const FlowVariables& variables;
    const FlowProtocols& protocols;
    const TcpSession* tcp;
    std::uint64_t transactions;
    FlowEnd reason;
    Time now;
};

// One worker's means of turning what it finds into the lines of the logs.
class Reporter {
public:
    Reporter(const OutputSettings& settings, const DecoderSettings& decoder,
             StoreNumbers store_numbers);

    void write_into(EventBuffer& events, bool is_live) {
        events_ = &events;
        is_live_ = is_live;
    }
    // The capture or the interface that the next records are about.
    void name_file(std::string_view name) { file_name_ = name; }

    // Alerts, a drop, a tagged packet, and the packet's anomalies.
    void report_packet(const PacketContext& context, const Findings& findings);
    // What is due of a transaction: its record, files and anomalies. With `final`, all that is
    // left.
    void report_transaction(const PacketContext& context, Transaction& transaction, bool final);
    // Those of the packet's direction that are due. With `final`, all.
    void report_frames(const PacketContext& context, bool final);
    void report_stream(const Flow& flow, Direction direction, Bytes bytes);
    void report_flow(const FlowSummary& summary);
    // For what the run says of itself at its end.
    void note_new_flow(const Flow& flow);
    void note_half_connection(const Flow& flow);
    // For `pcap-log`.
    void offer_packet(const PacketContext& context, const Findings& findings,
                      PacketBacklog* backlog) {
        if (packet_log_) packet_log_->add(artefacts(), context, findings, backlog);
    }

    void report(Stats& stats) const;

private:
    class TransactionSink;

    // What a record is about.
    struct Heading {
        std::string_view type;
        Direction direction;  // its source is the sender in this direction
        const Transaction* transaction = nullptr;
        eve::ForwardedClient client{};
    };

    static Endpoints endpoints_of(const PacketContext& context, const Heading& heading);
    // Opens a record, with the fields that all have.
    JsonWriter begin(ByteBuffer& out, const EveOutput& output, const PacketContext& context,
                     const Heading& heading);
    JsonWriter begin(const EveOutput& output, const PacketContext& context,
                     const Heading& heading) {
        return begin(events_->text_for(output.log), output, context, heading);
    }
    void end(const EveOutput& output, JsonWriter& json);
    void write_interface(JsonWriter& json) const {
        if (is_live_ && !file_name_.empty()) json.text("in_iface", file_name_);
    }

    ByteBuffer& artefacts() { return events_->text_for(settings_.lanes() - 1); }
    void order(const Artefact& artefact) { artefact.write(artefacts()); }

    // reporter.cpp
    void report_alert(const PacketContext& context, const Findings& findings, const Alert& alert);
    void write_plain_packet(const EveOutput& output, const PacketContext& context);
    void write_packet_anomalies(const EveOutput& output, const PacketContext& context);
    void write_app_anomaly(const EveOutput& output, const PacketContext& context,
                           const Transaction* transaction, std::string_view event);
    // file_record.cpp
    void report_files(const PacketContext& context, Transaction& transaction, bool final);
    void store_file(const PacketContext& context, const Transaction& transaction, File& file);
    void publish_file(const PacketContext& context, const Transaction& transaction,
                      const File& file);
    void write_file_info(ByteBuffer& out, const EveOutput& output, const PacketContext& context,
                         const Transaction& transaction, const File& file);
    void store_certificates(const PacketContext& context, Transaction& transaction);
    // frame_record.cpp
    void write_frame(JsonWriter& json, const PacketContext& context, const Frame& frame,
                     std::size_t payload_limit);
    // flow_record.cpp
    JsonWriter begin(const EveOutput& output, const FlowSummary& summary, std::string_view type);
    void write_flow_options(JsonWriter& json, const EveOutput& output, const FlowSummary& summary,
                            Direction direction);
    void write_flow(const EveOutput& output, const FlowSummary& summary, bool alerted);
    void write_netflow(const EveOutput& output, const FlowSummary& summary, Direction direction);
    // alert_record.cpp
    void write_alert(const EveOutput& output, const AlertOptions& options,
                     const PacketContext& context, const Alert& alert);
    static void write_signature(JsonWriter& json, const Rule& rule, bool blocked,
                                const Endpoints& ends);
    void write_alert_flow(JsonWriter& json, const AlertOptions& options,
                          const PacketContext& context, const Alert& alert, const Endpoints& ends);
    void write_tunnel(JsonWriter& json, const Layer& layer) const;
    void write_payload(JsonWriter& json, const AlertOptions& options, const PacketContext& context,
                       const Alert& alert);
    // drop_record.cpp
    void write_drop(const EveOutput& output, const DropOptions& options,
                    const PacketContext& context, const Findings& findings);
    static void write_verdict(JsonWriter& json, const PacketContext& context);
    // fast_log.cpp
    void write_fast_alert(ByteBuffer& out, const Packet& packet, const Alert& alert);

    const OutputSettings& settings_;
    const DecoderSettings& decoder_;
    EventBuffer* events_ = nullptr;
    std::string_view file_name_;
    bool is_live_ = false;
    const FlowVariables* packet_variables_ = nullptr;
    TimeFormatter times_;
    StoreNumbers store_numbers_;
    std::optional<FileTyper> typer_;
    std::optional<PacketLog> packet_log_;
    std::uint64_t spools_ = 0;
    std::uint64_t outside_home_ = 0, outside_external_ = 0;  // flows
    ByteBuffer scratch_, path_, content_;
};

}  // namespace hornbill
