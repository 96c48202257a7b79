#pragma once

#include <vector>

#include "detect/host_state.h"
#include "search/candidates.h"

namespace hornbill {

// A threshold that is left to the writer.
struct PendingThreshold {
    Threshold threshold;
    TallyTable::Lease lease;
    Time time;
};

struct Alert {
    bool blocks() const { return action == Action::drop || action == Action::reject; }
    std::string_view message() const {
        return own_message.empty() ? Bytes{rule->label.message} : own_message.view();
    }

    const Rule* rule;
    RuleId order;
    Action action;                   // the rule's, unless a rate filter changed it
    const Transaction* transaction;  // if the match was in one, or it can be guessed
    const Frame* frame;              // if the match was in one
    bool in_stream;                  // the match was in the stream or a transaction, not the packet
    bool transaction_guessed;
    ByteBuffer context;  // JSON members, from captures and datasets
    std::optional<PendingThreshold> pending{};
    ByteBuffer own_message{};  // in place of the rule's, as when it names an indicator
};

// What detection makes of one packet.
struct Findings {
    explicit Findings(Memory& memory) : packet_variables{memory} {}

    std::vector<Alert> alerts;
    FlowVariables packet_variables;
    const Rule* dropping = nullptr;  // the first to drop the packet, with an alert or without
    bool has_deferred = false;       // the alerts do, because one has a pending threshold
    bool tagged = false;
    bool starts_tag = false;  // its alert logs it, so it does not count as tagged
    bool stores_a_file = false;
};

}  // namespace hornbill
