// The second pass over a log: it collects the records of the flows that signatures open to. They
// may come long before the alert, so one pass would have to remember every record.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "commands/report/summary.h"

namespace hornbill::report {

class Evidence {
public:
    struct Flow {
        std::vector<std::string> records;  // as JSON
        std::uint64_t left_out = 0;

        std::vector<SignatureId> awaited_alerts;
        bool awaits_flow_record = true;
        std::size_t alerts = 0;
        std::size_t other_records = 0;
        std::size_t bytes = 0;
    };
    struct Choice {
        std::size_t flow;  // in `flows()`
        std::uint64_t alerts;
    };

    // Every signature gets a flow before any gets a second, so noisy ones crowd out no rare one.
    explicit Evidence(const Summary& summary);

    // Takes the same lines as the summary did.
    void add(Bytes line);

    const std::vector<Flow>& flows() const { return flows_; }
    std::span<const Choice> choices_of(SignatureId id) const;

private:
    struct Hash {
        std::size_t operator()(FlowKey key) const { return key.number; }
    };

    void choose(SignatureId id, const Signature::Example& example);
    bool admits(Flow& flow, const JsonView& record) const;

    std::vector<Flow> flows_;
    std::unordered_map<FlowKey, std::size_t, Hash> places_;
    std::map<SignatureId, std::vector<Choice>> choices_;
    std::uint64_t lines_ = 0;
};

}  // namespace hornbill::report
