// The course of one packet's inspection, and the rules that need no transaction.
#include "detect/detector.h"

#include <algorithm>

#include "codec/json.h"
#include "decode/checksum.h"
#include "rules/decrypted.h"

namespace hornbill {

Detector::Detector(const Ruleset& ruleset, const DetectSettings& settings, Lasting& lasting)
    : ruleset_{ruleset},
      settings_{settings},
      counters_{lasting.counters},
      hosts_{lasting.hosts},
      matcher_{settings.most_tries, hosts_, counters_, ruleset.observer()},
      views_{ruleset.context(), matcher_, counters_},
      queue_{
          settings.most_alerts, settings.run.ips, settings.run.defers_thresholds, hosts_, counters_,
          ruleset.observer()},
      candidates_{ruleset.size()},
      profile_(settings.run.profiles_rules ? ruleset.size() : 0) {}

const Findings& Detector::inspect(PacketContext& context, FlowNotes* notes) {
    if (context.flow == nullptr || context.flow->is_inspected()) find_packet_candidates(context);
    const bool may_be_tagged = ruleset_.tags_hosts() || (notes != nullptr && notes->tallies);
    if (candidates_.empty() && !context.transactions_due && !may_be_tagged) return nothing_;
    return try_rules(context, notes);
}

const Findings& Detector::try_rules(PacketContext& context, FlowNotes* notes) {
    findings_.alerts.clear();
    findings_.packet_variables.clear();
    findings_.dropping = nullptr;
    findings_.has_deferred = findings_.tagged = findings_.starts_tag = findings_.stores_a_file =
        bypass_ = false;
    replaced_.clear();
    led_by_payload_.clear();
    awaiting_state_.clear();

    if (!candidates_.empty()) {
        views_.forget();
        try_each(candidates_.in_order(), [&](RuleId id) { try_packet_rule(id, context); });
        candidates_.clear();
    }
    if (context.conversation != nullptr && context.transactions_due) {
        state_changed_ = false;
        if (context.conversation->frames.wanted != 0 && context.flow->is_inspected())
            inspect_frames(context);
        inspect_transactions(context);
        if (state_changed_) retry_packet_rules(context);
    }
    if (!findings_.alerts.empty()) queue_.settle(findings_, context, notes);
    if ((ruleset_.tags_hosts() || (notes != nullptr && notes->tallies)) &&
        !context.packet.is_pseudo() && !context.is_decrypted) {
        const bool tagged = queue_.is_tagged(context, notes, ruleset_.tags_hosts());
        findings_.starts_tag = std::ranges::any_of(
            findings_.alerts, [](const Alert& alert) { return !alert.rule->tags.empty(); });
        findings_.tagged = tagged && !findings_.starts_tag;
    }
    context.verdict.bypass = context.verdict.bypass || bypass_;
    context.verdict.mark = std::exchange(mark_, {});
    if (!replaced_.empty()) context.verdict.rewritten = replaced_.view();
    return findings_;
}

inline void Detector::find_packet_candidates(const PacketContext& context) {
    const Packet& packet = context.packet;
    if (context.first_in_direction || (context.flow == nullptr && packet.ip_version() != 0))
        ruleset_.first_packet_rules().find(context, candidates_);
    ruleset_.every_packet_rules(context).find(context, candidates_);
    if (!context.payload_hidden && !(packet.payload.empty() && context.stream.fresh.empty()))
        find_payload_candidates(context);
}

void Detector::find_payload_candidates(const PacketContext& context) {
    const Packet& packet = context.packet;
    ruleset_.every_payload_rules().find(context, candidates_);

    const Prefilter& for_stream = ruleset_.stream_prefilter(context.direction);
    for (const Bytes chunk : context.stream.fresh) scan(for_stream, chunk, context);
    if (packet.payload.empty()) return;
    scan(ruleset_.packet_prefilter(context), packet.payload, context);
    if (packet.ends.protocol == ip_protocol::tcp && context.established && !context.stream_offset)
        scan(for_stream, packet.payload, context);
}

bool Detector::passes_packet_tests(const Ruleset::Entry& entry, const PacketContext& context) {
    const bool fits = context.plain_port == 0
                          ? entry.admits(context) && entry.rule->header.matches(context.packet)
                          : entry.admits_on_any_port(context) &&
                                fits_either_port(entry.rule->header, *entry.rule, context);
    return fits && std::ranges::all_of(entry.rule->packet_tests,
                                       [&](const auto& test) { return test(context); });
}

bool Detector::matches_any(const Steps& steps, std::span<const Bytes> chunks) {
    return std::ranges::any_of(chunks,
                               [&](Bytes chunk) { return matcher_.matches(steps, {chunk}); });
}

bool Detector::matches_any(const Steps& steps, std::span<const Window> windows) {
    return std::ranges::any_of(
        windows, [&](const Window& window) { return matcher_.matches(steps, window); });
}

void Detector::try_packet_rule(RuleId id, const PacketContext& context) {
    const Ruleset::Entry& entry = ruleset_[id];
    const Packet& packet = context.packet;

    if (entry.type == RuleType::transaction) {
        led_by_payload_.push_back(id);
        return;
    }
    if ((entry.type == RuleType::packet && packet.is_pseudo() && packet.payload.empty()) ||
        (context.is_decrypted && !entry.rule->reads_content) ||
        (entry.type == RuleType::protocol_only && !context.protocol_just_decided))
        return;
    if (!passes_packet_tests(entry, context)) {
        await_state(id, context);
        return;
    }

    const Rule& rule = *entry.rule;
    matcher_.begin_rule(rule, context.variables);
    if (entry.type == RuleType::addresses_only && rule.lookout) return look_out(id, context);
    bool in_stream = false;
    if (!rule.payload.empty()) {
        in_stream =
            rule.type != RuleType::packet && matches_any(rule.payload, context.stream.fresh);
        const bool sees_packet = !packet.payload.empty() && !rule.stream_only &&
                                 (rule.type != RuleType::stream || !context.stream_offset);
        if (!in_stream && !(sees_packet && matcher_.matches(rule.payload, {packet.payload})))
            return;
    }
    for (const Check& check : rule.checks)
        if (!matches_any(check.steps, views_.of_packet(*check.view, packet))) return;
    Transaction* transaction = guess_transaction(rule, context);
    if (rule.scripts && !matcher_.passes_scripts(context, transaction)) return;
    if (!conclude(id, context, {.transaction = transaction, .in_stream = in_stream})) {
        await_state(id, context);
    } else if (!rule.replacements.empty() && !context.is_decrypted) {
        replace_contents(rule, packet);
    }
}

// Other rules and the logs go on seeing the packet as it came.
void Detector::replace_contents(const Rule& rule, const Packet& packet) {
    const Bytes original = packet.layer->bytes;
    if (replaced_.empty()) replaced_.assign(original);
    const std::span<char> payload = replaced_.writable().subspan(
        static_cast<std::size_t>(packet.payload.data() - original.data()));
    for (std::size_t index = 0; index < rule.replacements.size(); ++index)
        std::ranges::copy(rule.replacements[index],
                          payload.subspan(matcher_.replaced_at[index]).begin());
    if (packet.is_tcp() || packet.is_udp() || packet.is_icmp())
        renew_transport_checksum(packet, replaced_.writable());
}

void Detector::await_state(RuleId id, const PacketContext& context) {
    if (context.transactions_due && ruleset_[id].reads_state) awaiting_state_.push_back(id);
}

void Detector::retry_packet_rules(const PacketContext& context) {
    retried_.swap(awaiting_state_);
    views_.forget();
    try_each(retried_, [&](RuleId id) { try_packet_rule(id, context); });
    retried_.clear();
}

// A datagram is its transaction. Over TCP, the guess is made only if there is no other choice.
Transaction* Detector::guess_transaction(const Rule& rule, const PacketContext& context) const {
    if (context.conversation == nullptr) return nullptr;
    const bool certain = context.packet.is_udp() && rule.protocols != ProtocolSet::any();
    if (!certain && !settings_.guess_transactions) return nullptr;
    TransactionList& transactions = context.conversation->transactions;
    const Transaction* only = nullptr;
    for (const Transaction& transaction : transactions) {
        if (transaction.notes.inspected[context.direction] ||
            transaction.only_direction == opposite(context.direction))
            continue;
        if (only != nullptr && !certain) return nullptr;
        only = &transaction;
        if (certain) break;
    }
    return only != nullptr ? &transactions.touch(*only) : nullptr;
}

bool Detector::conclude(RuleId id, const PacketContext& context, const Site& site) {
    const auto [transaction, frame, in_stream] = site;
    const Rule& rule = *ruleset_[id].rule;
    for (const WantedText& wanted : rule.packet_texts)
        if (!wanted.is_in(findings_.packet_variables)) return false;
    if (!rule.host_bits.empty() && !hosts_.use(rule.host_bits, context.packet)) return false;
    if (!profile_.empty()) ++profile_[id].matches;
    Consequences consequences{context, transaction};
    for (const Rule::Effect& effect : rule.effects) effect(consequences);
    state_changed_ = state_changed_ || rule.uses.any(&Rule::Use::writes);
    bypass_ = bypass_ || consequences.bypass;
    mark_.add(consequences.mark);
    findings_.stores_a_file = findings_.stores_a_file || consequences.stores_a_file;

    const bool guessed =
        transaction != nullptr && rule.type < RuleType::frame && !context.packet.is_udp();
    Alert alert{&rule, id, rule.action, transaction, frame, in_stream, guessed, ByteBuffer{pool_}};
    for (const auto& [name, number, text] : matcher_.captures) {
        if (name->kind == VariableName::Kind::alert_text) {
            JsonWriter json{alert.context};
            json.key(name->text);
            json.raw(text.view());
        } else if (name->kind == VariableName::Kind::packet_text) {
            findings_.packet_variables.set(name).text.assign(text.view());
        } else if (context.variables != nullptr) {
            context.variables->set(name).text.assign(text.view());
        }
    }
    // A rule that only sets state has nothing left to decide, and need not wait at the gate.
    if (rule.alerts || rule.action == Action::pass || alert.blocks() || !rule.tags.empty()) {
        findings_.alerts.push_back(std::move(alert));
    } else {
        ++counters_["detect.alerts_suppressed"];
    }
    return true;
}

}  // namespace hornbill
