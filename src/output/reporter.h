#pragma once

#include <string_view>

#include "base/json.h"
#include "decode/decoder.h"
#include "detect/findings.h"
#include "output/eve_fields.h"
#include "output/event_buffer.h"
#include "output/settings.h"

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
    Reporter(const OutputSettings& settings, const DecoderSettings& decoder)
        : settings_{settings}, decoder_{decoder} {}

    void write_into(EventBuffer& events) { events_ = &events; }
    // The capture that the next records are about.
    void name_file(std::string_view name) { file_name_ = name; }

    // Alerts, a drop, a tagged packet, and the packet's anomalies.
    void report_packet(const Subject& subject, const Findings& findings);
    // What is due of a transaction: its record, files and anomalies. With `final`, all that is
    // left.
    void report_transaction(const Subject& subject, Transaction& transaction, bool final);
    void report_flow(const FlowSummary& summary);

private:
    class TransactionSink;

    // What a record is about.
    struct Heading {
        std::string_view type;
        Direction direction;  // its source is the sender in this direction
        const Transaction* transaction = nullptr;
        eve::ForwardedClient client{};
    };

    static Endpoints endpoints_of(const Subject& subject, const Heading& heading);
    // Opens a record, with the fields that all have.
    JsonWriter begin(const EveOutput& output, const Subject& subject, const Heading& heading);
    void end(const EveOutput& output, JsonWriter& json);

    // reporter.cpp
    void write_packet_anomalies(const EveOutput& output, const Subject& subject);
    void write_app_anomaly(const EveOutput& output, const Subject& subject,
                           const Transaction* transaction, std::string_view event);
    void write_file_info(const EveOutput& output, const Subject& subject,
                         const Transaction& transaction, const File& file);
    // alert_record.cpp
    void write_alert(const EveOutput& output, const AlertOptions& options, const Subject& subject,
                     const Alert& alert);
    static void write_signature(JsonWriter& json, const Rule& rule, bool blocked,
                                const Endpoints& ends);
    void write_alert_flow(JsonWriter& json, const AlertOptions& options, const Subject& subject,
                          const Alert& alert, const Endpoints& ends);
    void write_tunnel(JsonWriter& json, const Layer& layer) const;
    void write_payload(JsonWriter& json, const AlertOptions& options, const Subject& subject,
                       const Alert& alert);
    // drop_record.cpp
    void write_drop(const EveOutput& output, const DropOptions& options, const Subject& subject,
                    const Findings& findings);
    static void write_verdict(JsonWriter& json, const Subject& subject);
    // fast_log.cpp
    void write_fast_alert(ByteBuffer& out, const Packet& packet, const Alert& alert);

    const OutputSettings& settings_;
    const DecoderSettings& decoder_;
    EventBuffer* events_ = nullptr;
    std::string_view file_name_;
    const FlowVariables* packet_variables_ = nullptr;
    TimeFormatter times_;
    ByteBuffer scratch_;
};

}  // namespace hornbill
