// The records that a packet has without an alert or an event.
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

class ArpRecord final : public EveOutput {
public:
    ArpRecord(OutputContext& common, const EveOptions& eve)
        : EveOutput{common, {Topic::before_alerts}, eve} {}

    void before_alerts(const PacketContext& context, const Findings& /*findings*/) override {
        const Packet& packet = context.packet;
        if (!packet.headers.has("arp") || packet.transport_header.empty()) return;
        JsonWriter json = begin(context, {"arp", context.direction});
        eve::write_arp(json, packet.transport_header);
        end(json);
    }
};

class MetadataRecord final : public EveOutput {
public:
    MetadataRecord(OutputContext& common, const EveOptions& eve)
        : EveOutput{common, {Topic::before_alerts}, eve} {}

    void before_alerts(const PacketContext& context, const Findings& findings) override {
        if (findings.packet_variables.empty()) return;
        JsonWriter json = begin(context, {"metadata", context.direction});
        if (!eve_.metadata)
            eve::write_variables(json, context.variables, &findings.packet_variables);
        end(json);
    }
};

}  // namespace

constinit const EveType arp_records{.configure = add_plain_record<ArpRecord>};
constinit const EveType metadata_records{.configure = add_plain_record<MetadataRecord>};

}  // namespace hornbill
