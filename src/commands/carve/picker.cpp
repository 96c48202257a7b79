#include "commands/carve/picker.h"

#include <algorithm>

#include "base/text.h"
#include "output/output.h"
#include "protocol/key_log.h"

namespace hornbill::carve {

// One worker's. The content of a tunnel, and a datagram that was in fragments, have the number of
// the wire packet that brought them.
class Picker::Collector final : public Output {
public:
    Collector(OutputContext& common, Picker& picker)
        : Output{common, {Topic::packet, Topic::bypassed, Topic::flow}}, picker_{picker} {}

    void on_packet(const PacketContext& context, const Findings& findings,
                   PacketBacklog* /*backlog*/) override {
        note(context, findings.alerts);
    }
    void on_bypassed(const PacketContext& context) override { note(context, {}); }

    void on_flow(const FlowSummary& summary, bool /*alerted*/) override {
        if (const auto ended = trails_.extract(summary.flow.first_serial))
            picker_.take_if_wanted(ended.mapped(), &summary.flow);
    }

private:
    void note(const PacketContext& context, std::span<const Alert> alerts) {
        const Wanted& wanted = picker_.wanted_;
        if (context.flow != nullptr) {
            if (wanted.needs_rules() || wanted.flows.contains(context.flow->id))
                note_in(trails_[context.flow->first_serial], context, alerts);
        } else if (!alerts.empty()) {
            Trail alone;
            extend(alone, context.packet, alerts);
            picker_.take_if_wanted(alone, nullptr);
        }
    }

    void note_in(Trail& trail, const PacketContext& context, std::span<const Alert> alerts) const {
        extend(trail, context.packet, alerts);
        if (context.conversation == nullptr || !context.conversation->carried) return;
        for (Bytes rest = context.conversation->carried->randoms.view(); !rest.empty();
             rest = after(rest, KeyLine::random_size))
            if (const Bytes random = first(rest, KeyLine::random_size);
                !trail.randoms.contains(random))
                trail.randoms.emplace(random);
    }

    // The alerts of a pseudo packet go to the packet that has caused it, which is the next.
    void extend(Trail& trail, const Packet& packet, std::span<const Alert> alerts) const {
        for (const Alert& alert : alerts) {
            const RuleLabel& label = alert.rule->label;
            trail.comments.emplace_back(
                trail.packets.size(),
                comment_for(label.gid, label.sid, label.rev, alert.message()));
            if (picker_.wanted_.all_alerts || picker_.wanted_.sids.contains(label.sid))
                trail.sids.insert(label.sid);
        }
        if (packet.is_pseudo()) return;
        trail.packets.push_back(packet.layer->number);
        trail.time_of_last = packet.time();
    }

    Picker& picker_;
    std::unordered_map<std::uint64_t, Trail> trails_;
};

std::string comment_for(std::uint64_t gid, std::uint64_t sid, std::uint64_t rev, Bytes message) {
    return fmt::format("[{}:{}:{}] {}", gid, sid, rev, printable(message));
}

RunFacts Picker::facts() {
    return {
        .only_output =
            [this](OutputContext& common) { return std::make_unique<Collector>(common, *this); },
        // Fragments are joined in turn, and no worker reads these.
        .on_fragment = [this](std::uint64_t earlier,
                              std::uint64_t later) { earlier_fragments_.emplace(later, earlier); }};
}

void Picker::take_if_wanted(const Trail& trail, const Flow* flow) {
    const bool is_named = flow != nullptr && wanted_.flows.contains(flow->id);
    if ((!is_named && trail.sids.empty()) || trail.packets.empty()) return;
    const std::scoped_lock lock{mutex_};
    if (is_named) picks_.missing.flows.erase(flow->id);
    for (const std::uint64_t sid : trail.sids) picks_.missing.sids.erase(sid);
    if (flow != nullptr) ++picks_.flows;
    picks_.randoms.insert(trail.randoms.begin(), trail.randoms.end());
    picks_.alerts += trail.comments.size();
    picks_.packets.insert(picks_.packets.end(), trail.packets.begin(), trail.packets.end());
    // Those at the end of a flow have no next packet.
    for (const auto& [index, text] : trail.comments)
        picks_.comments[trail.packets[std::min(index, trail.packets.size() - 1)]].push_back(text);
    if (trail.packets.back() > last_packet_) {
        last_packet_ = trail.packets.back();
        picks_.time_of_last = trail.time_of_last;
    }
}

Picks Picker::finish() && {
    std::vector<std::uint64_t>& packets = picks_.packets;
    for (std::size_t index = 0; index < packets.size(); ++index)
        while (const auto link = earlier_fragments_.extract(packets[index]))
            packets.push_back(link.mapped());
    std::ranges::sort(packets);
    packets.erase(std::ranges::unique(packets).begin(), packets.end());
    // Those of a tunnel and of its content come from different workers.
    for (auto& [packet, comments] : picks_.comments) std::ranges::sort(comments);
    return std::move(picks_);
}

}  // namespace hornbill::carve
