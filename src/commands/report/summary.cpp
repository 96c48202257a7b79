#include "commands/report/summary.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

Signature* find_or_add_signature(Summary& summary, const JsonView& alert) {
    const SignatureId id = SignatureId::of(alert);
    if (const auto known = summary.signatures.find(id); known != summary.signatures.end())
        return &known->second;
    if (summary.signatures.size() == limits::signatures) return nullptr;
    constexpr std::uint64_t default_priority = 3;
    Signature added{
        .id = id,
        .message = std::string{shortened(alert.text("signature"), limits::name_bytes)},
        .category = std::string{shortened(alert.text("category"), limits::name_bytes)},
        .severity = alert.number("severity").value_or(default_priority),
    };
    return &summary.signatures.emplace(id, std::move(added)).first->second;
}

// A newcomer displaces the lightest pair and inherits its weight, so a busy pair ends up on the
// list however late it starts (Metwally's Space-Saving).
Signature::Pair& find_or_add_pair(Signature& signature, Bytes source, Bytes destination,
                                  FlowKey flow) {
    auto& pairs = signature.pairs;
    for (Signature::Pair& pair : pairs)
        if (pair.source == source && pair.destination == destination) return pair;
    Signature::Pair& place = pairs.size() < limits::pairs_per_signature
                                 ? pairs.emplace_back()
                                 : *std::ranges::min_element(pairs, {}, &Signature::Pair::weight);
    place = {std::string{source}, std::string{destination}, {flow, 0}, 0, place.weight};
    return place;
}

void count_example(Signature& signature, Signature::Pair& pair, FlowKey flow) {
    auto& flows = signature.first_flows;
    const auto known = std::ranges::find(flows, flow, &Signature::Example::flow);
    if (known != flows.end()) {
        ++known->alerts;
    } else if (flows.size() < limits::first_flows_per_signature) {
        flows.push_back({flow, 1});
    } else if (pair.example.flow == flow) {
        ++pair.example.alerts;
    }
}

std::optional<std::int64_t> add_to_timeline(Summary& summary, Bytes timestamp) {
    const std::optional<std::int64_t> second = parse_timestamp(timestamp);
    if (second) {
        summary.timeline.add(*second);
    } else {
        ++summary.undated_records;
    }
    return second;
}

void add_alert(Summary& summary, const JsonView& record) {
    const std::optional<std::int64_t> second = add_to_timeline(summary, record.word("timestamp"));
    const Bytes source = shortened(record.word("src_ip"), limits::address_bytes);
    const Bytes destination = shortened(record.word("dest_ip"), limits::address_bytes);
    ++summary.alerts;
    summary.alert_sources.add(source);
    summary.alert_destinations.add(destination);

    const JsonView alert = record.object("alert");
    Signature* signature = find_or_add_signature(summary, alert);
    if (signature == nullptr) return;
    ++signature->alerts;
    if (alert.word("action") == "blocked") ++signature->blocked;
    if (second) signature->timeline.add(*second);
    const FlowKey flow = FlowKey::of(record.number("flow_id"), summary.lines);
    Signature::Pair& pair = find_or_add_pair(*signature, source, destination, flow);
    ++pair.alerts;
    ++pair.weight;
    count_example(*signature, pair, flow);
}

void add_flow(Summary& summary, const JsonView& record) {
    const JsonView flow = record.object("flow");
    // The record's own time is that of a timeout, or the end of a capture, where they would pile
    // up.
    const Bytes end = flow.word("end");
    add_to_timeline(summary, end.empty() ? record.word("timestamp") : end);
    const std::uint64_t bytes =
        flow.number("bytes_toserver").value_or(0) + flow.number("bytes_toclient").value_or(0);
    ++summary.flows;
    summary.bytes += bytes;
    const Bytes source = record.word("src_ip");
    const Bytes destination = record.word("dest_ip");
    summary.host_bytes.add(source, bytes);
    if (destination != source) summary.host_bytes.add(destination, bytes);

    const Bytes protocol = record.word("app_proto");
    if (protocol.empty() || protocol == "failed" || protocol == "unknown") {
        summary.protocol_flows.add("other " + std::string{record.word("proto")});
    } else {
        summary.protocol_flows.add(protocol);
    }
}

// The name that a client asked for, if the record has one.
std::string requested_name(Bytes type, const JsonView& record) {
    if (type == "http") return record.object("http").text("hostname");
    if (type == "tls" || type == "quic") return record.object(type).text("sni");
    if (type != "dns") return {};
    const JsonView dns = record.object("dns");
    if (dns.word("type") == "request") return dns.first_of("queries").text("rrname");
    if (dns.word("type") == "query") return dns.text("rrname");  // before Suricata 8
    return {};
}

}  // namespace

std::vector<Signature::Example> Signature::examples() const {
    std::vector<Example> all = first_flows;
    for (const Pair& pair : pairs) {
        const auto known = std::ranges::find(all, pair.example.flow, &Example::flow);
        if (known == all.end()) {
            all.push_back(pair.example);
        } else {
            known->alerts += pair.example.alerts;
        }
    }
    return all;
}

void Summary::add(Bytes line) {
    ++lines;
    const JsonView record{line};
    const Bytes type = record.word("event_type");
    if (type.empty()) return;
    ++records;
    record_types.add(type);
    // These bear the time of the run, which may be years after that of a capture.
    if (type == "stats" || type == "engine") return;

    if (type == "alert") {
        add_alert(*this, record);
    } else if (type == "flow") {
        add_flow(*this, record);
    } else {
        add_to_timeline(*this, record.word("timestamp"));
        names.add(lowercase(requested_name(type, record)));
    }
}

void Summary::finish() {
    for (auto& [id, signature] : signatures) {
        signature.timeline.widen_to(timeline.width());
        std::ranges::stable_sort(signature.pairs, std::greater{}, &Signature::Pair::alerts);
    }
}

std::vector<const Signature*> Summary::ranked_signatures() const {
    std::vector<const Signature*> ranked;
    for (const auto& [id, signature] : signatures) ranked.push_back(&signature);
    std::ranges::sort(ranked, [](const Signature* a, const Signature* b) {
        return std::tie(a->severity, b->alerts, a->id) < std::tie(b->severity, a->alerts, b->id);
    });
    return ranked;
}

}  // namespace hornbill::report
