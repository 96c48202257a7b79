// The whole records behind the alerts. They may come long before an alert, and not all may fit, so
// one reading of the log surveys them and the next collects the best.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "commands/report/alert_list.h"

namespace hornbill::report {

class Evidence {
public:
    Evidence() = default;
    // Signatures take turns, so that noisy ones crowd out no rare one.
    explicit Evidence(const AlertList& alerts);

    void survey(const Event& event);
    // Comes between the readings. Returns whether there is anything to collect.
    bool choose();
    void collect(Bytes text, std::uint64_t line);

    std::uint64_t alerts_with_record() const { return alerts_with_record_; }
    // Of the flows that were surveyed.
    std::uint64_t left_out() const;
    void write(JsonWriter& out) const;

private:
    enum class Role : std::uint8_t { alert, transaction, flow, other };
    // The least is the best.
    struct Candidate {
        std::uint32_t turn;
        Role role;
        std::uint64_t severity;
        std::uint64_t distance;  // in lines from an alert
        std::uint64_t line;
        std::size_t size;
        auto operator<=>(const Candidate&) const = default;
    };
    struct Standing {
        std::uint32_t turn;
        std::uint64_t severity;
    };
    struct Transaction {
        Standing standing;
        std::size_t records = 0;
    };
    struct Flow {
        Standing standing;  // of its best alert
        std::vector<std::uint64_t> alert_lines;
        std::map<std::uint64_t, Transaction> transactions;
        std::vector<Candidate> others;  // a heap, with the farthest on top
        bool has_flow_record = false;
        std::uint64_t left_out = 0;
    };
    struct Record {
        std::uint64_t line;
        std::optional<std::uint64_t> transaction;
        std::string json;
    };

    void survey_in(Flow& flow, const Event& event);

    std::unordered_map<std::uint64_t, Standing> examples_;  // by line
    std::map<std::uint64_t, Flow> flows_;
    std::vector<Candidate> candidates_;
    std::size_t collected_ = 0;
    std::vector<Record> records_;
    std::uint64_t alerts_with_record_ = 0;
};

}  // namespace hornbill::report
