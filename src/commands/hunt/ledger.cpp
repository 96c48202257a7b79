#include "commands/hunt/ledger.h"

#include <algorithm>
#include <deque>

#include "commands/hunt/interleaving.h"

namespace hornbill::hunt {
namespace {

enum class Topic : std::uint8_t { bits, threshold, set, number, range, stray_announcement };

// Questions are known again by their bytes, so no padding may get into them.
void pack_lease(ByteBuffer& out, const TallyTable::Lease& lease) {
    const auto& [owner, one, other] = lease.key;
    pack(out, owner, one.version, one.high, one.low, other.version, other.high, other.low,
         lease.now, lease.lifetime);
}

TallyTable::Lease unpack_lease(Bytes& in) {
    TallyTable::Lease lease{};
    auto& [owner, one, other] = lease.key;
    unpack(in, owner, one.version, one.high, one.low, other.version, other.high, other.low,
           lease.now, lease.lifetime);
    return lease;
}

auto terms_of(auto& threshold) {
    return std::tie(threshold.type, threshold.tracked, threshold.count, threshold.period,
                    threshold.multiplier, threshold.new_action, threshold.timeout);
}

}  // namespace

Ledger::Ledger(const Hunt& hunt) : state_{hunt.settings.detection.state_memcap(), 1} {
    if (!hunt.rules) return;
    for (const auto& [name, set] : hunt.rules->context().datasets.by_name())
        sets_.push_back(set.get());
}

Bytes Ledger::answer(Bytes question) {
    answer_.clear();
    switch (unpacked<Topic>(question)) {
        case Topic::bits: use_bits(question); break;
        case Topic::threshold: count(question); break;
        case Topic::set: use_set(question); break;
        case Topic::number: pack(answer_, state_.next_number(unpacked<Stored>(question))); break;
        case Topic::range: join(question); break;
        case Topic::stray_announcement: has_stray_announcement_ = true; break;
    }
    return answer_.view();
}

void Ledger::use_bits(Bytes question) {
    std::vector<BitUse> bits;
    while (!question.empty()) {
        BitUse& bit = bits.emplace_back(BitUse{.lease = unpack_lease(question)});
        unpack(question, bit.tracked, bit.command, bit.now, bit.lifetime);
    }
    const bool holds =
        std::ranges::all_of(bits, [&](const BitUse& bit) { return state_.holds(bit); });
    if (holds)
        for (const BitUse& bit : bits) state_.apply(bit);
    pack(answer_, holds);
}

void Ledger::count(Bytes question) {
    const TallyTable::Lease lease = unpack_lease(question);
    Threshold threshold;
    std::apply([&](auto&... each) { unpack(question, each...); }, terms_of(threshold));
    const auto time = unpacked<Time>(question);
    auto action = unpacked<Action>(question);
    Tally forgotten;
    Tally* tally = state_.table_for(threshold.tracked).keep(lease);
    if (tally == nullptr) ++state_.forgotten_bits;
    const Judgement judgement =
        count_towards(threshold, tally != nullptr ? *tally : forgotten, time, action);
    pack(answer_, judgement, action);
}

void Ledger::use_set(Bytes question) {
    Dataset& set = *sets_.at(unpacked<std::size_t>(question));
    const auto use = unpacked<Dataset::Use>(question);
    const Dataset::Outcome outcome = set.use(use, unpacked<Bytes>(question));
    pack(answer_, outcome.has_changed, outcome.is_full);
    if (outcome.entry != nullptr) pack(answer_, outcome.entry->reputation, outcome.entry->json);
}

void Ledger::join(Bytes question) {
    const auto range = unpacked<RangeTable::Entry>(question);
    pack(answer_, state_.ranges.join(range, unpacked<bool>(question)));
}

void Ledger::report(Stats& stats) const {
    stats.add("unseen.state_memcap", state_.forgotten_bits);
    stats.add("unseen.late_ranges", state_.ranges.lost_files());
}

TaskJournal::TaskJournal(const Hunt& hunt, const Plan& plan, const Step& task, std::uint32_t round,
                         const Gate& gate)
    : gate_{gate}, guesses_{hunt}, journal_{hunt.folder.of(task, round, "journal")} {
    if (round > 0) sheet_.emplace(hunt.folder.of(task, round, "sheet"));
    if (hunt.seams() == 0) return;
    kept_together_.emplace();
    for (const AnnouncingPair& pair : plan.pairs) kept_together_->insert(pair.identity);
}

// The values end the question, which may have been begun.
template <typename... Values>
Bytes TaskJournal::ask(const Values&... values) {
    pack(question_, values...);
    const Position position = gate_.position(0);
    const Bytes guess = guesses_.answer(question_.view());
    if (!look_up(position, TextHash{}(question_.view()))) answer_ = guess;
    journal_.add(position, question_.view(), answer_);
    question_.clear();
    return answer_;
}

bool TaskJournal::look_up(Position position, std::size_t question) {
    std::erase_if(corrections_, [&](const Correction& each) { return each.position < position; });
    while (sheet_ && (corrections_.empty() || corrections_.back().position == position)) {
        std::optional<Bytes> record = sheet_->next();
        if (!record) {
            sheet_.reset();
            break;
        }
        Correction next;
        unpack(*record, next.position, next.question, next.answer);
        if (next.position >= position) corrections_.push_back(std::move(next));
    }
    const auto found = std::ranges::find_if(corrections_, [&](const Correction& each) {
        return each.position == position && each.question == question;
    });
    if (found == corrections_.end()) return false;
    answer_ = std::move(found->answer);
    corrections_.erase(found);
    return true;
}

bool TaskJournal::use_bits(std::span<const BitUse> bits) {
    pack(question_, Topic::bits);
    for (const BitUse& bit : bits) {
        pack_lease(question_, bit.lease);
        pack(question_, bit.tracked, bit.command, bit.now, bit.lifetime);
    }
    Bytes answer = ask();
    return unpacked<bool>(answer);
}

Judgement TaskJournal::count(const PendingThreshold& threshold, Action& action) {
    pack(question_, Topic::threshold);
    pack_lease(question_, threshold.lease);
    std::apply([&](const auto&... each) { pack(question_, each...); },
               terms_of(threshold.threshold));
    Bytes answer = ask(threshold.time, action);
    Judgement judgement{};
    unpack(answer, judgement, action);
    return judgement;
}

Dataset::Outcome TaskJournal::use_set(Dataset& set, Dataset::Use use, Bytes value) {
    const std::vector<Dataset*>& sets = guesses_.sets();
    const auto index = static_cast<std::size_t>(std::ranges::find(sets, &set) - sets.begin());
    Bytes answer = ask(Topic::set, index, use, value);
    Dataset::Outcome outcome;
    unpack(answer, outcome.has_changed, outcome.is_full);
    if (answer.empty()) return outcome;
    unpack(answer, entry_.reputation, entry_.json);
    outcome.entry = &entry_;
    return outcome;
}

std::uint64_t TaskJournal::next_number(Stored kind) {
    Bytes answer = ask(Topic::number, kind);
    return unpacked<std::uint64_t>(answer);
}

RangeTable::Outcome TaskJournal::join(const RangeTable::Entry& range, bool has_transaction) {
    Bytes answer = ask(Topic::range, range, has_transaction);
    return unpacked<RangeTable::Outcome>(answer);
}

void TaskJournal::note_announcement(const Endpoints& ends) {
    if (kept_together_ && !kept_together_->contains(AnnouncingPair::identity_of(ends)))
        ask(Topic::stray_announcement);
}

std::optional<Round> settle(const Hunt& hunt, const Round& round, Ledger& ledger) {
    // Each round puts at least the first wrong answer right, and nearly always all of them.
    constexpr std::uint32_t most_rounds = 8;
    Round next{round.number + 1, round.of_task, {}};
    std::deque<RecordWriter> sheets;
    for (const Step& task : hunt.tasks())
        sheets.emplace_back(hunt.folder.of(task, next.number, "sheet"));
    for (Interleaving journals{hunt, round, "journal"}; auto entry = journals.next();) {
        const auto question = unpacked<Bytes>(entry->rest);
        const Bytes answer = ledger.answer(question);
        sheets[entry->task].add(entry->position, TextHash{}(question), answer);
        if (answer != unpacked<Bytes>(entry->rest)) next.of_task[entry->task] = next.number;
    }
    if (ledger.has_stray_announcement()) {
        next.why_serial =
            "a connection was announced in tiny pieces or inside TLS, which no survey shows";
    } else if (next.of_task == round.of_task) {
        return std::nullopt;
    } else if (next.number == most_rounds) {
        next.why_serial = fmt::format(
            "the rules' bits, thresholds or datasets have not settled in {} rounds", most_rounds);
    } else {
        for (std::size_t task = 0; task < sheets.size(); ++task)
            if (next.of_task[task] == next.number) sheets[task].commit();
    }
    return next;
}

}  // namespace hornbill::hunt
