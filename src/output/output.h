// What an output implements. Each worker has its own, which put text into its event buffer.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "decode/decoder.h"
#include "detect/findings.h"
#include "detect/store_numbers.h"
#include "order/event_buffer.h"
#include "output/artefacts.h"
#include "output/settings.h"

namespace hornbill {

struct PacketBacklog;

// A flow at its end.
struct FlowSummary {
    const Flow& flow;
    const FlowVariables& variables;
    const FlowProtocols& protocols;
    const TcpSession* tcp;
    std::uint64_t transactions;
    FlowEnd reason;
    Time now;
    std::optional<ProtocolId> decrypted{};      // what was found inside
    const CounterRow* not_decrypted = nullptr;  // why all or a part was not
};

// What the outputs of one worker have in common.
struct OutputContext {
    const OutputSettings& settings;
    const DecoderSettings& decoder;
    StoreNumbers store_numbers;

    EventBuffer* events = nullptr;
    bool is_live = false;
    std::string_view source_name{};  // of the capture or the interface
    std::uint64_t frame = 0;         // in that capture, if alerts are to name it
    const FlowVariables* packet_variables = nullptr;
    TimeFormatter times{};
    ByteBuffer scratch{};
};

// An output hears only of the topics that it names, so the others cost it nothing.
class Output {
public:
    // One for each function below.
    enum class Topic : std::uint8_t {
        packet,
        bypassed,
        before_alerts,
        alert,
        after_alerts,
        frame,
        event,
        file_part,
        file,
        certificates,
        body,
        transaction,
        stream,
        flow,
    };

    virtual ~Output() = default;

    // Every packet. A TCP session has a backlog if `pcap-log` is conditional.
    virtual void on_packet(const PacketContext&, const Findings&, PacketBacklog*) {}
    // But those of a bypassed flow come here instead.
    virtual void on_bypassed(const PacketContext&) {}
    // Only a packet that is ARP, or for which rules have noted variables.
    virtual void before_alerts(const PacketContext&, const Findings&) {}
    // A deferred threshold may yet strike out all that this writes.
    virtual void on_alert(const PacketContext&, const Alert&) {}
    // Only a packet that is tagged or dropped, or has raised events.
    virtual void after_alerts(const PacketContext&, const Findings&) {}

    virtual void on_frame(const PacketContext&, const Frame&) {}
    // The transaction has events that are not among its `logged_events`.
    virtual void on_events(const PacketContext&, const Transaction&) {}
    // The file's `unsaved` bytes, which it is about to let go of.
    virtual void on_file_part(const PacketContext&, const File&) {}
    // At its end.
    virtual void on_file(const PacketContext&, const Transaction&, const File&) {}
    // A rule has asked for those of one side. Returns false to be asked again.
    virtual bool on_certificates(const PacketContext&, const Transaction&, Direction) {
        return false;
    }
    // Whenever they may have grown.
    virtual void on_bodies(const PacketContext&, Transaction&) {}
    // Whenever it may have changed, until this returns true for having logged it.
    virtual bool on_transaction(const PacketContext&, const Transaction&, bool /*complete*/) {
        return false;
    }
    // The last piece is empty.
    virtual void on_stream(const PacketContext&, Direction, const Window&) {}
    // While a deferred threshold is undecided, it comes once as alerted and once as not.
    virtual void on_flow(const FlowSummary&, bool /*alerted*/) {}

    virtual void report(Stats&) const {}

protected:
    Output(OutputContext& common, std::vector<Topic> topics)
        : common_{common}, topics_{std::move(topics)} {}

    ByteBuffer& text_for(std::size_t log) { return common_.events->text_for(log); }
    void order(const Artefact& artefact) {
        artefact.write(text_for(common_.settings.artefact_lane()));
    }
    const Protocol& protocol_of(const PacketContext& context) const {
        return common_.settings.protocols[context.protocol()];
    }

    OutputContext& common_;

private:
    friend class Outputs;

    std::vector<Topic> topics_;
};

// Those of one worker.
class Outputs {
public:
    explicit Outputs(OutputContext& common) {
        for (const OutputFactory& make : common.settings.factories)
            for (const Output::Topic topic : all_.emplace_back(make(common))->topics_)
                by_topic_[static_cast<std::size_t>(topic)].push_back(all_.back().get());
    }

    // In the order in which they write.
    std::span<Output* const> operator[](Output::Topic topic) const {
        return by_topic_[static_cast<std::size_t>(topic)];
    }
    void report(Stats& stats) const {
        for (const std::unique_ptr<Output>& output : all_) output->report(stats);
    }

private:
    std::vector<std::unique_ptr<Output>> all_;
    std::array<std::vector<Output*>, static_cast<std::size_t>(Output::Topic::flow) + 1> by_topic_;
};

}  // namespace hornbill
