#include "output/records/eve_output.h"

namespace hornbill {
namespace {

struct AnomalyOptions {
    bool decode, stream, app_layer, packet_header;
};

constexpr auto anomaly_rows = table_of<AnomalyOptions>({
    {"types.decode", as::flag<&AnomalyOptions::decode>, "no", "Log the events of decoders"},
    {"types.stream", as::flag<&AnomalyOptions::stream>, "no", "Log the events of TCP"},
    {"types.applayer", as::flag<&AnomalyOptions::app_layer>, "yes", "Log the events of protocols"},
    {"packethdr", as::flag<&AnomalyOptions::packet_header>, "no", "Add 32 bytes of the packet"},
});

class AnomalyRecord final : public EveOutput {
public:
    AnomalyRecord(OutputContext& common, const EveOptions& eve, AnomalyOptions options)
        : EveOutput{common, {Topic::after_alerts, Topic::event}, eve}, options_{options} {}

    void after_alerts(const PacketContext& context, const Findings& /*findings*/) override {
        if (options_.decode)
            context.packet.events.for_each([&](std::size_t event) {
                write_of_packet(context, "decode", "decoder.", decode_event_names[event]);
            });
        if (options_.stream)
            context.stream_events.for_each([&](std::size_t event) {
                write_of_packet(context, "stream", "stream.", stream_event_names[event]);
            });
        if (options_.app_layer)
            context.recognition_events.for_each([&](std::size_t event) {
                write_of_protocol(context, nullptr, recognition_event_names[event]);
            });
    }

    void on_events(const PacketContext& context, const Transaction& transaction) override {
        if (!options_.app_layer) return;
        transaction.events.for_each([&](std::size_t event) {
            if (!transaction.notes.logged_events.contains(event))
                write_of_protocol(context, &transaction, protocol_of(context).events[event]);
        });
    }

private:
    void write_of_packet(const PacketContext& context, std::string_view type,
                         std::string_view prefix, std::string_view event) {
        JsonWriter json = begin(context, {"anomaly", context.direction});
        json.open("anomaly");
        json.text("type", type);
        json.plain("event", [&](ByteBuffer& out) {
            out.append(prefix);
            out.append(event);
        });
        json.close();
        if (options_.packet_header && options_.decode)
            eve::write_packet(json, *context.packet.layer, 32);
        end(json);
    }

    void write_of_protocol(const PacketContext& context, const Transaction* transaction,
                           std::string_view event) {
        JsonWriter json = begin(context, {"anomaly", context.direction, transaction});
        json.open("anomaly");
        json.text("app_proto", common_.settings.protocols.name_of(context.protocol()));
        json.text("type", "applayer");
        json.text("event", event);
        json.text("layer", transaction != nullptr ? "proto_parser" : "proto_detect");
        json.close();
        end(json);
    }

    AnomalyOptions options_;
};

void add_anomalies(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    all.add<AnomalyRecord>(eve, anomaly_rows.read(entry));
}

}  // namespace

constinit const EveType anomaly_records{.settings = anomaly_rows, .configure = add_anomalies};

}  // namespace hornbill
