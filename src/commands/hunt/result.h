// What a task has found: its worker's event buffers, questions and conditions included, as one
// record for each position. The last record has its counters.
#pragma once

#include <unordered_map>

#include "commands/hunt/hunt.h"
#include "order/event_buffer.h"

namespace hornbill::hunt {

inline constexpr Position position_of_counters{UINT64_MAX};

class ResultWriter {
public:
    ResultWriter(const Hunt& hunt, const Step& task, std::uint32_t round);

    // Empties the buffer.
    void take(EventBuffer& events);
    void commit(const Stats& counters);
    // With those that a threshold will yet silence.
    std::uint64_t alerts() const { return alerts_; }

private:
    // How far a lane has been taken.
    struct Mark {
        std::size_t stretch = 0, conditional = 0, text = 0;
    };

    void take_stretch(const EventBuffer::Lane& lane, std::size_t index, std::size_t first_question);
    void add_piece(std::size_t lane, std::optional<std::size_t> question, bool answer, Bytes text);
    std::uint32_t number_of(const RuleLabel* label);

    const Hunt& hunt_;
    RecordWriter file_;
    std::unordered_map<const RuleLabel*, std::uint32_t> rule_numbers_;  // from 1
    std::vector<Mark> marks_;
    ByteBuffer record_, notes_;
    std::uint64_t alerts_ = 0;
};

// These take a record without its position.
void replay_events(const Hunt& hunt, Bytes record, EventBuffer& events);
Stats read_counters(Bytes record);

}  // namespace hornbill::hunt
