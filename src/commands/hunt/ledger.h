// State across flows. A task answers its own questions about it, and writes them in a journal. The
// merge asks them all again in the one total order, and so learns the true answers. A task that was
// wrong runs again, with those on a sheet.
#pragma once

#include <unordered_set>

#include "commands/hunt/plan.h"
#include "detect/journal.h"

namespace hornbill::hunt {

// All that state, behind one function.
class Ledger {
public:
    explicit Ledger(const Hunt& hunt);

    // Does what the question says. The answer lasts until the next.
    Bytes answer(Bytes question);
    void report(Stats& stats) const;

    const std::vector<Dataset*>& sets() const { return sets_; }
    // Two hosts announced a connection, and the plan did not keep their flows together.
    bool has_stray_announcement() const { return has_stray_announcement_; }

private:
    void use_bits(Bytes question);
    void count(Bytes question);
    void use_set(Bytes question);
    void join(Bytes question);

    SharedState state_;
    std::vector<Dataset*> sets_;  // the rules' own
    ByteBuffer answer_;
    bool has_stray_announcement_ = false;
};

class TaskJournal final : public Journal {
public:
    // The gate is that of the task's one worker.
    TaskJournal(const Hunt& hunt, const Plan& plan, const Step& task, std::uint32_t round,
                const Gate& gate);

    void commit() { journal_.commit(); }

    bool use_bits(std::span<const BitUse> bits) override;
    Judgement count(const PendingThreshold& threshold, Action& action) override;
    Dataset::Outcome use_set(Dataset& set, Dataset::Use use, Bytes value) override;
    std::uint64_t next_number(Stored kind) override;
    RangeTable::Outcome join(const RangeTable::Entry& range, bool has_transaction) override;
    void note_announcement(const Endpoints& ends) override;

private:
    struct Correction {
        Position position;
        std::size_t question = 0;  // its hash
        std::string answer;
    };

    template <typename... Values>
    Bytes ask(const Values&... values);
    bool look_up(Position position, std::size_t question);

    const Gate& gate_;
    Ledger guesses_;
    std::optional<std::unordered_set<std::uint64_t>> kept_together_;  // none in a lone task
    RecordWriter journal_;
    std::optional<RecordReader> sheet_;
    std::vector<Correction> corrections_;  // for the present position, and one beyond
    ByteBuffer question_;
    std::string answer_;
    Dataset::Entry entry_;
};

// Returns the round that has to follow, unless every answer was true. Then the ledger, and with it
// the rules' datasets, are as after one run.
std::optional<Round> settle(const Hunt& hunt, const Round& round, Ledger& ledger);

}  // namespace hornbill::hunt
