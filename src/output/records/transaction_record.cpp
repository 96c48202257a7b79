// The records of the protocols.
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

using Recorders = std::vector<std::shared_ptr<const Recorder>>;  // by protocol; some are null

class TransactionRecord final : public EveOutput, RecordSink {
public:
    TransactionRecord(OutputContext& common, const EveOptions& eve, Recorders recorders)
        : EveOutput{common, {Topic::transaction}, eve}, recorders_{std::move(recorders)} {}

    bool on_transaction(const PacketContext& context, const Transaction& transaction,
                        bool complete) override {
        const Recorder* recorder = recorders_[index_of(context.protocol())].get();
        if (recorder == nullptr || !(complete || recorder->due(transaction))) return false;
        context_ = &context;
        transaction_ = &transaction;
        recorder->write(transaction, *this);
        return true;
    }

private:
    JsonWriter& begin_as(std::string_view type, Direction direction) override {
        const Protocol& protocol = protocol_of(*context_);
        const auto client = eve::forwarded_client(eve_.forwarded_for, protocol, *transaction_);
        if (type.empty())
            type = protocol.record_type.empty() ? protocol.name : protocol.record_type;
        json_.emplace(EveOutput::begin(*context_, {type, direction, nullptr, client}));
        eve::write_xff(*json_, client);
        return *json_;
    }
    void end() override { EveOutput::end(*json_); }
    Direction packet_direction() const override { return context_->direction; }

    Recorders recorders_;
    // Of the transaction that is being written.
    const PacketContext* context_ = nullptr;
    const Transaction* transaction_ = nullptr;
    std::optional<JsonWriter> json_;
};

// A protocol that writes another's records, and has no options of its own, takes the other's.
Setting options_for(const Protocol& protocol, const Setting& own, const Setting& types) {
    if (!own.children().empty()) return own;
    for (const auto& [name, options] : types.named_items())
        if (name == protocol.record_type) return options;
    return own;
}

}  // namespace

void add_transaction_records(const Setting& types, const NamedEntries& enabled,
                             const EveOptions& eve, OutputSettings& all) {
    Recorders recorders(all.protocols.size());
    for (const auto& [name, own] : enabled) {
        for (const ProtocolList::Entry& each : all.protocols) {
            const Protocol& protocol = *each.protocol;
            if (protocol.make_recorder != nullptr &&
                (protocol.name == name || protocol.configured_as == name))
                recorders[index_of(each.id)] =
                    protocol.make_recorder(options_for(protocol, own, types));
        }
    }
    all.count_transaction_log(types);
    all.add<TransactionRecord>(eve, recorders);
}

}  // namespace hornbill
