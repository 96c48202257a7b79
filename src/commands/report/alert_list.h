// A compact row for every alert, from which the page counts whatever its filter asks for.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "commands/report/event.h"
#include "commands/report/limits.h"
#include "commands/report/texts.h"

namespace hornbill::report {

class AlertList {
public:
    struct Alert {
        std::uint64_t line;
        std::optional<std::int64_t> time;
        std::optional<std::uint64_t> flow, transaction, frame, source_port, destination_port;
        std::uint32_t signature;
        Texts::Id source, destination, protocol, capture, name, url, file;
        bool is_blocked, is_decrypted;
        bool is_located;  // `frame` counts in its capture, and not through the whole run
    };

    // It keeps the first `quota` alerts of each signature.
    explicit AlertList(std::uint64_t quota = limits::alerts) : quota_{quota} {}

    void add(const Event& event);
    // The largest with which the same alerts would fit, so that noisy signatures crowd out no
    // other.
    std::uint64_t fair_quota() const;

    const std::deque<Alert>& rows() const { return rows_; }
    std::uint64_t severity_of(const Alert& alert) const { return severities_[alert.signature]; }
    std::size_t signature_count() const { return signatures_.size(); }
    std::uint64_t quota() const { return quota_; }
    std::uint64_t rows_without_subject() const { return rows_without_subject_; }
    void write(JsonWriter& out, std::int64_t origin) const;

private:
    // One sid has several texts if it stands for a list of indicators, or if its rule was edited.
    struct Signature {
        std::uint64_t gid, sid, severity;
        Texts::Id message, category;
        auto operator<=>(const Signature&) const = default;
    };

    std::optional<std::uint32_t> number_of(const JsonView& alert);
    void add_subject(Alert& alert, const Event& event);

    std::uint64_t quota_;
    Texts texts_;
    std::map<Signature, std::uint32_t> signatures_;
    std::vector<std::uint64_t> counts_, severities_;  // by a signature's number
    std::deque<Alert> rows_;
    std::size_t subject_bytes_ = 0;
    std::uint64_t rows_without_subject_ = 0;
};

}  // namespace hornbill::report
