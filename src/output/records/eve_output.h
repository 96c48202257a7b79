// What the outputs that write EVE records have in common.
#pragma once

#include "output/eve_fields.h"
#include "output/output.h"
#include "output/output_types.h"

namespace hornbill {

// Those of an `eve-log` itself.
struct EveOptions {
    std::size_t log = 0;
    bool metadata = false, ethernet = false, file_name = false, version = false;
    bool community_id = false, threaded = false;
    std::uint16_t community_id_seed = 0;
    eve::ForwardedFor forwarded_for{};
};

inline constexpr auto xff_modes =
    std::to_array<Spelling<bool>>({{"extra-data", false}, {"overwrite", true}});
inline constexpr auto xff_deployments =
    std::to_array<Spelling<bool>>({{"reverse", true}, {"forward", false}});
inline constexpr auto xff_rows = table_of<eve::ForwardedFor>({
    {"enabled", as::flag<&eve::ForwardedFor::enabled>, "no", "Log the client that a proxy names"},
    {"mode", as::choice<&eve::ForwardedFor::overwrite, xff_modes>, "extra-data",
     "As the field `xff`, or in place of the address"},
    {"deployment", as::choice<&eve::ForwardedFor::take_last, xff_deployments>, "reverse",
     "Take the header's last address, or its first"},
    {"header", as::text<&eve::ForwardedFor::header>, "X-Forwarded-For", "Where the proxy names it"},
});

class EveOutput : public Output {
protected:
    // What a record is about.
    struct Heading {
        std::string_view type;
        Direction direction;  // its source is the sender in this direction
        const Transaction* transaction = nullptr;
        eve::ForwardedClient client{};
    };

    EveOutput(OutputContext& common, std::vector<Topic> topics, EveOptions eve)
        : Output{common, std::move(topics)}, eve_{std::move(eve)} {}

    static Endpoints endpoints_of(const PacketContext& context, const Heading& heading);
    // Opens a record, with the fields that all have.
    JsonWriter begin(ByteBuffer& out, const PacketContext& context, const Heading& heading);
    JsonWriter begin(const PacketContext& context, const Heading& heading) {
        return begin(text_for(eve_.log), context, heading);
    }
    void end(JsonWriter& json) const;
    void write_interface(JsonWriter& json) const;

    // Several kinds of record share these.
    static void write_signature(JsonWriter& json, const Rule& rule, Bytes message, bool blocked,
                                const Endpoints& ends);
    static void write_headers(JsonWriter& json, const Packet& packet);
    static void write_verdict(JsonWriter& json, const PacketContext& context);
    void write_frame(JsonWriter& json, const PacketContext& context, const Frame& frame,
                     std::size_t payload_limit);

    const EveOptions eve_;
};

// The `configure` of a type without settings.
template <typename Record>
void add_plain_record(const Setting& /*entry*/, const EveOptions& eve, OutputSettings& all) {
    all.add<Record>(eve);
}

// By protocol.
std::vector<Describer> describers_for(const ProtocolList& protocols, const Setting& alert_options);

using NamedEntries = std::vector<std::pair<std::string, Setting>>;
// For the protocols among the `enabled` entries of the list `types`.
void add_transaction_records(const Setting& types, const NamedEntries& enabled,
                             const EveOptions& eve, OutputSettings& all);

}  // namespace hornbill
