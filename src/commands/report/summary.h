// The first pass over a log: it counts everything, and notes flows to come back for.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "commands/report/json_view.h"
#include "commands/report/tally.h"
#include "commands/report/timeline.h"

namespace hornbill::report {

struct SignatureId {
    std::uint64_t gid, sid;
    auto operator<=>(const SignatureId&) const = default;

    static SignatureId of(const JsonView& alert) {
        return {alert.number("gid").value_or(1), alert.number("signature_id").value_or(0)};
    }
};

// An alert on a packet without a flow stands for one by itself, and is known by its line.
struct FlowKey {
    std::uint64_t number;
    bool is_line;
    bool operator==(const FlowKey&) const = default;

    static FlowKey of(std::optional<std::uint64_t> flow_id, std::uint64_t line) {
        return {flow_id.value_or(line), !flow_id};
    }
};

struct Signature {
    struct Example {
        FlowKey flow;
        std::uint64_t alerts;
    };
    struct Pair {
        std::string source, destination;
        Example example;       // its first flow
        std::uint64_t alerts;  // since it last joined the list
        std::uint64_t weight;  // with that of the pairs that it displaced
    };

    // The first flows, and then one for each pair of hosts, the busiest first.
    std::vector<Example> examples() const;

    SignatureId id;
    std::string message, category;
    std::uint64_t severity;
    std::uint64_t alerts = 0;
    std::uint64_t blocked = 0;
    Timeline timeline;
    std::vector<Pair> pairs;
    std::vector<Example> first_flows;
};

struct Summary {
    void add(Bytes line);
    // Gives all timelines the same bars, and puts the pairs in order.
    void finish();
    // The most severe first, and then the most frequent.
    std::vector<const Signature*> ranked_signatures() const;

    std::uint64_t lines = 0;
    std::uint64_t records = 0;
    std::uint64_t undated_records = 0;
    std::uint64_t alerts = 0;
    std::uint64_t flows = 0;
    std::uint64_t bytes = 0;
    Timeline timeline;
    std::map<SignatureId, Signature> signatures;
    Tally alert_sources, alert_destinations, host_bytes, protocol_flows, names, record_types;
};

}  // namespace hornbill::report
