#include "detect/alert_queue.h"

#include <algorithm>

#include "detect/journal.h"
#include "detect/match_observer.h"

namespace hornbill {
namespace {

// All tags of a host or a flow share a tally for each unit, which the longest one sets.
constexpr std::array tag_units{Tag::Unit::packets, Tag::Unit::bytes, Tag::Unit::seconds};
constexpr Seconds longest_idle_tag{600};

std::uint64_t owner_of(Tag::Unit unit) { return static_cast<std::uint64_t>(unit); }

// Both halves of a rule with `<>` count together, and each indicator by itself. The top bit keeps
// it apart from other owners.
std::uint64_t owner_of(const Alert& alert, std::size_t threshold) {
    const RuleLabel& label = alert.rule->label;
    const std::size_t own = alert.own_message.empty() ? 0 : TextHash{}(alert.own_message.view());
    return std::uint64_t{1} << 63U |
           mix(std::uint64_t{label.gid} << 32U | label.sid, threshold + own);
}

template <typename Key>
Tally& tally_in(PoolVector<std::pair<Key, Tally>>& tallies, Key key) {
    const auto found = std::ranges::find(tallies, key, &std::pair<Key, Tally>::first);
    return found != tallies.end() ? found->second : tallies.emplace_back(key, Tally{}).second;
}

void extend_tag(Tally& tally, const Tag& tag, Time now) {
    if (tag.unit == Tag::Unit::seconds) {
        tally.until = std::max(tally.until, now + Seconds{tag.count + 1});
    } else {
        tally.count = std::max(tally.count, tag.count);
    }
}

// Spends a packet's worth of the tag, if that much is left.
bool spend_tag(Tally& tally, Tag::Unit unit, const Packet& packet) {
    if (unit == Tag::Unit::seconds) return packet.time() < tally.until;
    const std::uint64_t cost = unit == Tag::Unit::bytes ? packet.layer->bytes.size() : 1;
    const bool enough = tally.count >= cost;
    tally.count = enough ? tally.count - cost : 0;
    return enough;
}

bool applies_to_flow(const Alert& alert) {
    const RuleType type = alert.rule->type;
    return alert.rule->acts_on_flow.value_or(type == RuleType::addresses_only ||
                                             type == RuleType::protocol_only ||
                                             type == RuleType::whole_flow || alert.in_stream);
}

}  // namespace

void AlertQueue::settle(Findings& findings, PacketContext& context, FlowNotes* notes) {
    std::vector<Alert>& alerts = findings.alerts;
    std::ranges::sort(alerts, {}, [](const Alert& alert) {
        return std::pair{alert.order, alert.transaction != nullptr ? alert.transaction->id : 0};
    });
    std::size_t kept = 0;
    for (Alert& alert : alerts) {
        const Judgement judgement = judge(alert, context, notes);
        const bool passes = judgement != Judgement::none && alert.action == Action::pass;
        if (judgement != Judgement::none) {
            start_tags(*alert.rule, context, notes);
            act(alert, findings, context);
        }
        if (observer_ != nullptr) [[unlikely]]
            observer_->judged(alert, context, judgement, kept < most_alerts_);
        const bool is_made_to_pass = passes && alert.rule->action != Action::pass;
        if (judgement != Judgement::alert || !alert.rule->alerts || is_made_to_pass) {
            if (!passes) ++counters_["detect.alerts_suppressed"];
        } else {
            findings.has_deferred = findings.has_deferred || alert.pending;
            std::swap(alerts[kept++], alert);
        }
        if (passes) break;
    }
    alerts.erase(alerts.begin() + static_cast<std::ptrdiff_t>(kept), alerts.end());
    if (!findings.has_deferred) {
        keep_within_cap(findings, context);
    } else if (context.flow != nullptr) {
        context.flow->may_have_alerted = true;
    }
}

void AlertQueue::keep_within_cap(Findings& findings, PacketContext& context) {
    std::vector<Alert>& alerts = findings.alerts;
    for (; alerts.size() > most_alerts_; alerts.pop_back())
        ++counters_["detect.alert_queue_overflow"];
    counters_["detect.alert"] += alerts.size();
    if (!alerts.empty() && context.flow != nullptr) context.flow->alerted = true;
}

// It can do so if nothing but the alert itself depends on the answer.
bool AlertQueue::is_deferred(const Rule& rule) const {
    return defers_thresholds_ && rule.action == Action::alert && rule.alerts && rule.tags.empty() &&
           rule.thresholds.size() == 1 && rule.thresholds[0].type != Threshold::Type::rate_filter &&
           rule.thresholds[0].tracked != Tracked::flow;
}

void AlertQueue::act(const Alert& alert, Findings& findings, PacketContext& context) const {
    Verdict& verdict = context.verdict;
    Flow* flow = applies_to_flow(alert) ? context.flow : nullptr;
    if (alert.action == Action::reject) verdict.reject(alert.rule->rejects);
    if (alert.action == Action::pass && !verdict.dropped) {
        verdict.passed = true;
        if (flow != nullptr) flow->decide(FlowAction::pass);
    } else if (alert.blocks() && ips_) {
        verdict.drop(alert.action == alert.rule->action ? DropReason::rules
                                                        : DropReason::rate_filter);
        if (findings.dropping == nullptr) findings.dropping = alert.rule;
        if (flow != nullptr) flow->decide(FlowAction::drop);
    }
}

Judgement AlertQueue::judge(Alert& alert, const PacketContext& context, FlowNotes* notes) {
    const Rule& rule = *alert.rule;
    if (context.packet.ip_version() == 0) return Judgement::alert;
    if (is_suppressed(rule, context.packet.ends)) return Judgement::silent;
    for (std::size_t index = 0; index < rule.thresholds.size(); ++index) {
        const Threshold& threshold = rule.thresholds[index];
        if (threshold.type == Threshold::Type::threshold && threshold.count == 1) continue;
        if (threshold.tracked == Tracked::flow && notes == nullptr) return Judgement::none;
        const std::uint64_t owner = owner_of(alert, index);
        if (is_deferred(rule)) {
            alert.pending = {
                threshold, hosts_.lease(owner, threshold.tracked, context.packet, threshold.period),
                context.packet.time()};
            break;
        }
        if (const Judgement judgement =
                count(threshold, owner, context.packet, notes, alert.action);
            judgement != Judgement::alert)
            return judgement;
    }
    return Judgement::alert;
}

Judgement AlertQueue::count(const Threshold& threshold, std::uint64_t owner, const Packet& packet,
                            FlowNotes* notes, Action& action) {
    const Time now = packet.time();
    if (threshold.tracked == Tracked::flow)
        return count_towards(threshold, tally_in(notes->make_tallies().thresholds, owner), now,
                             action);
    const Seconds lifetime = threshold.period + threshold.timeout;
    if (Journal* journal = hosts_.journal())
        return journal->count(
            {threshold, hosts_.lease(owner, threshold.tracked, packet, lifetime), now}, action);
    return count_towards(threshold, hosts_.keep(owner, threshold.tracked, packet, lifetime), now,
                         action);
}

bool is_suppressed(const Rule& rule, const Endpoints& ends) {
    const auto holds = [](const auto& sets, const Address& address) {
        return std::ranges::any_of(sets, [&](const auto& set) { return set->contains(address); });
    };
    for (const Suppression* each = rule.suppression.get(); each != nullptr;
         each = each->wider.get())
        if (holds(each->sources, ends.source) || holds(each->destinations, ends.destination))
            return true;
    return false;
}

Judgement count_towards(const Threshold& threshold, Tally& tally, Time now, Action& action) {
    using Type = Threshold::Type;
    if (threshold.type == Type::rate_filter && now < tally.until) {
        action = threshold.new_action;
        return Judgement::alert;
    }
    if (threshold.type != Type::backoff &&
        (tally.since == Time{} || now > tally.since + threshold.period))
        tally = {.since = now};
    const std::uint64_t count = ++tally.count;
    switch (threshold.type) {
        case Type::limit: return count <= threshold.count ? Judgement::alert : Judgement::silent;
        case Type::detection_filter:
            return count > threshold.count ? Judgement::alert : Judgement::none;
        case Type::both:
            if (count > threshold.count) return Judgement::silent;
            return count == threshold.count ? Judgement::alert : Judgement::none;
        case Type::threshold:
            if (count < threshold.count) return Judgement::none;
            tally.count = 0;
            return Judgement::alert;
        case Type::backoff:
            if (count != std::max(tally.next_alert, threshold.count)) return Judgement::silent;
            tally.next_alert = count * threshold.multiplier;
            return Judgement::alert;
        default:
            if (count <= threshold.count) return Judgement::alert;
            tally = {.until = now + threshold.timeout + Seconds{1}};
            action = threshold.new_action;
            return Judgement::alert;
    }
}

void AlertQueue::start_tags(const Rule& rule, const PacketContext& context, FlowNotes* notes) {
    const Time now = context.packet.time();
    for (const Tag& tag : rule.tags) {
        const Seconds lifetime =
            tag.unit == Tag::Unit::seconds ? Seconds{tag.count} : longest_idle_tag;
        if (tag.tracked != Tracked::flow) {
            extend_tag(hosts_.keep(owner_of(tag.unit), tag.tracked, context.packet, lifetime), tag,
                       now);
        } else if (notes != nullptr) {
            extend_tag(tally_in(notes->make_tallies().tags, tag.unit), tag, now);
        }
    }
}

bool AlertQueue::is_tagged(const PacketContext& context, FlowNotes* notes, bool hosts_too) {
    const Packet& packet = context.packet;
    bool tagged = false;
    if (notes != nullptr && notes->tallies)
        for (auto& [unit, tally] : notes->tallies->tags)
            tagged = spend_tag(tally, unit, packet) || tagged;
    if (!hosts_too) return tagged;
    for (const Tracked host : {Tracked::source, Tracked::destination})
        for (const Tag::Unit unit : tag_units)
            if (Tally* tally = hosts_.find(owner_of(unit), host, packet.ends))
                tagged = spend_tag(*tally, unit, packet) || tagged;
    return tagged;
}

}  // namespace hornbill
