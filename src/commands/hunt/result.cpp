#include "commands/hunt/result.h"

#include <map>

#include "app/protocols.h"
#include "commands/counter_rows.h"
#include "detect/deferred_thresholds.h"
#include "output/run_totals.h"

namespace hornbill::hunt {
namespace {

struct PieceHeader {
    std::uint32_t question;  // of those at its position, from 1; 0 for none
    std::uint16_t lane;
    bool answer;
};

const CounterRow& row_named(std::string_view name) {
    static const std::vector<CounterRow> rows = all_counter_rows(all_protocols());
    static const auto by_name = [] {
        std::map<std::string_view, const CounterRow*> all;
        for (const CounterRow& row : rows) all.emplace(row.name, &row);
        return all;
    }();
    return *by_name.at(name);
}

// A note points to its rule, which another process has elsewhere.
void append_notes(const Hunt& hunt, Bytes numbered, ByteBuffer& lane) {
    while (!numbered.empty()) {
        RunTotals::Note note{};
        const auto rule = unpacked<std::uint32_t>(numbered);
        Bytes message;
        unpack(numbered, note.ends, note.vlans, message);
        note.message_size = message.size();
        if (rule > 0) note.rule = &hunt.rules->loaded().rules.at(rule - 1)->label;
        append_object(lane, note);
        lane.append(message);
    }
}

}  // namespace

ResultWriter::ResultWriter(const Hunt& hunt, const Step& task, std::uint32_t round)
    : hunt_{hunt}, file_{hunt.folder.of(task, round, "result")} {}

void ResultWriter::take(EventBuffer& events) {
    if (events.empty()) return;
    marks_.assign(events.question_lane() + 1, {});
    const auto position_in = [&](std::size_t lane) {
        const auto& stretches = events.lane(lane).stretches;
        const std::size_t next = marks_[lane].stretch;
        return next < stretches.size() ? stretches[next].position : position_of_counters;
    };
    while (true) {
        Position position = position_of_counters;
        for (std::size_t lane = 0; lane < marks_.size(); ++lane)
            position = std::min(position, position_in(lane));
        if (position == position_of_counters) break;
        record_.clear();
        pack(record_, position);
        // The questions, whose lane is the last, must come first.
        const std::size_t first_question = marks_.back().text / sizeof(PendingAlert);
        for (std::size_t lane = marks_.size(); lane-- > 0;)
            if (position_in(lane) == position)
                take_stretch(events.lane(lane), lane, first_question);
        file_.add_bytes(record_.view());
    }
    events.clear();
}

void ResultWriter::take_stretch(const EventBuffer::Lane& lane, std::size_t index,
                                std::size_t first_question) {
    Mark& mark = marks_[index];
    const auto text_up_to = [&](std::size_t end) {
        const std::size_t begin = std::exchange(mark.text, end);
        return lane.text.view().substr(begin, end - begin);
    };
    const std::size_t end = lane.stretches[mark.stretch++].end;
    for (; mark.conditional < lane.conditionals.size() &&
           lane.conditionals[mark.conditional].begin < end;
         ++mark.conditional) {
        const EventBuffer::ConditionalText& each = lane.conditionals[mark.conditional];
        add_piece(index, std::nullopt, false, text_up_to(each.begin));
        add_piece(index, each.question - first_question, each.answer, text_up_to(each.end));
    }
    add_piece(index, std::nullopt, false, text_up_to(end));
}

void ResultWriter::add_piece(std::size_t lane, std::optional<std::size_t> question, bool answer,
                             Bytes text) {
    if (text.empty()) return;
    if (lane == hunt_.settings.outputs.run_totals_lane()) {
        for (notes_.clear(); !text.empty();) {
            const auto note = take_object<RunTotals::Note>(text);
            if (note.rule != nullptr) ++alerts_;
            pack(notes_, note.rule != nullptr ? number_of(note.rule) : 0U, note.ends, note.vlans,
                 first(text, note.message_size));
            text.remove_prefix(note.message_size);
        }
        text = notes_.view();
    }
    pack(record_,
         PieceHeader{static_cast<std::uint32_t>(question ? *question + 1 : 0),
                     static_cast<std::uint16_t>(lane), answer},
         text);
}

std::uint32_t ResultWriter::number_of(const RuleLabel* label) {
    std::uint32_t& number = rule_numbers_[label];
    if (number != 0) return number;
    const auto& rules = hunt_.rules->loaded().rules;
    const auto found =
        std::ranges::find(rules, label, [](const auto& rule) { return &rule->label; });
    return number = static_cast<std::uint32_t>(found - rules.begin() + 1);
}

void ResultWriter::commit(const Stats& counters) {
    record_.clear();
    pack(record_, position_of_counters);
    for (const auto& [row, name, value] : counters.entries()) pack(record_, row->name, name, value);
    file_.add_bytes(record_.view());
    file_.commit();
}

void replay_events(const Hunt& hunt, Bytes record, EventBuffer& events) {
    const std::size_t first_question =
        events.lane(events.question_lane()).text.size() / sizeof(PendingAlert);
    while (!record.empty()) {
        const auto piece = unpacked<PieceHeader>(record);
        auto text = unpacked<Bytes>(record);
        if (piece.lane >= events.question_lane()) {
            while (!text.empty()) events.ask(take_object<PendingAlert>(text));
            continue;
        }
        std::optional<std::size_t> question;
        if (piece.question > 0) question = first_question + piece.question - 1;
        events.provided(question, piece.answer, [&] {
            ByteBuffer& lane = events.text_for(piece.lane);
            piece.lane == hunt.settings.outputs.run_totals_lane() ? append_notes(hunt, text, lane)
                                                                  : lane.append(text);
        });
    }
}

Stats read_counters(Bytes record) {
    Stats counters;
    while (!record.empty()) {
        const CounterRow& row = row_named(unpacked<Bytes>(record));
        auto name = unpacked<std::string>(record);
        counters.add(row, std::move(name), unpacked<std::uint64_t>(record));
    }
    return counters;
}

}  // namespace hornbill::hunt
