// Rules on transactions. Each is tried as its buffers become ready, and resumed where it stopped.
#include <algorithm>

#include "detect/detector.h"
#include "detect/match_observer.h"
#include "detect/rule_order.h"

namespace hornbill {
namespace {

bool is_absent(const StickyBuffer& row, Transaction& transaction, Direction direction,
               std::span<const Window> windows) {
    if (row.shape == StickyBuffer::Shape::files)
        return std::ranges::none_of(transaction.files, [&](const Owned<File>& file) {
            return file->content.direction() == direction;
        });
    if (row.shape != StickyBuffer::Shape::body) return windows.empty();
    const Body* body = transaction.body(direction);
    return body == nullptr || body->size() == 0;
}

bool reads_whole_buffer(const Check& check) {
    return check.view != nullptr && !check.is_of_packet() &&
           !grows_to_the_end(check.view->buffer->row());
}

void mark_bodies_inspected(Transaction& transaction, Direction direction, bool flow_ends) {
    if (Body* body = transaction.body(direction)) body->mark_inspected(flow_ends);
    for (const Owned<File>& file : transaction.files) {
        if (file->direction() != direction) continue;
        file->mark_inspected(flow_ends);
        file->notes.inspected = file->closed();
    }
}

}  // namespace

void Detector::inspect_transactions(const PacketContext& context) {
    const Direction direction = context.direction;
    const Progress complete = ruleset_.context().protocols[context.protocol()].complete(direction);
    const bool flow_ends = context.packet.layer->origin == Origin::flow_end;
    TransactionList& transactions = context.conversation->transactions;
    if (flow_ends || !ruleset_.takes_shortcuts()) transactions.touch_all();
    transactions.for_each_due(direction, [&](Transaction& transaction) {
        Transaction::Notes& notes = transaction.notes;
        const Progress progress = transaction.progress[direction];
        if (notes.inspected[direction] || transaction.only_direction == opposite(direction)) return;
        if (!std::exchange(notes.changed[direction], false) && progress < complete && !flow_ends)
            return;

        if (std::exchange(notes.has_new_file[direction], false))
            for (PartialMatch& partial : notes.partial_matches[direction])
                if (!partial.is_open() && !ruleset_[partial.rule].rule->file_tests.empty())
                    partial.checks_passed = 0;
        ScanPace& pace = notes.pace[direction];
        const bool defers = !flow_ends && pace.defers(progress);
        if (context.flow->is_inspected()) {
            const Pass pass{context, transaction, complete, flow_ends, defers};
            views_.forget();
            find_transaction_candidates(pass);
            try_each(candidates_.in_order(), [&](RuleId id) { try_transaction_rule(id, pass); });
            candidates_.clear();
            if (!defers) pace.note_scan(progress, views_.bytes_read_whole());
        }
        mark_bodies_inspected(transaction, direction, flow_ends || progress == complete);
        if (!defers) notes.scanned[direction] = progress;
        notes.inspected[direction] = progress == complete;
    });
}

void Detector::find_transaction_candidates(const Pass& pass) {
    Transaction& transaction = pass.transaction;
    const Direction direction = pass.context.direction;
    const Ruleset::TransactionPlan& plan = ruleset_.plan(pass.context.protocol(), direction);
    const Progress progress = transaction.progress[direction];
    const int scanned = pass.is_deferring ? progress + 1 : transaction.notes.scanned[direction];
    for (const Ruleset::BufferScan& buffer : plan.scans) {
        const bool was_final = buffer.ready < scanned && !grows_to_the_end(*buffer.place->buffer);
        if (buffer.ready > progress || was_final) continue;
        for (const Window& window :
             views_.of_transaction(*buffer.view, *buffer.place, transaction, direction,
                                   pass.flow_ends || progress == pass.complete, false))
            scan(*buffer.prefilter, window.bytes, pass.context);
    }
    for (const auto& [from, until, rules] : plan.unfiltered)
        if (from <= progress && until >= scanned) rules.find(pass.context, candidates_);
    if (!plan.by_event.empty())
        transaction.events.for_each([&](std::size_t event) {
            if (event < plan.by_event.size()) plan.by_event[event].find(pass.context, candidates_);
        });
    candidates_.add(led_by_payload_);
    for (const PartialMatch& partial : transaction.notes.partial_matches[direction])
        if (partial.is_open()) candidates_.add(partial.rule);
}

void Detector::try_transaction_rule(RuleId id, const Pass& pass) {
    const Ruleset::Entry& entry = ruleset_[id];
    const Direction direction = pass.context.direction;
    auto& partials = pass.transaction.notes.partial_matches[direction];
    const auto place = std::ranges::lower_bound(partials, id, {}, &PartialMatch::rule);
    const bool resumed = place != partials.end() && place->rule == id;
    if (resumed ? !place->is_open() : !passes_packet_tests(entry, pass.context)) return;

    const Rule& rule = *entry.rule;
    if (pass.is_deferring && resumed && reads_whole_buffer(rule.checks[place->checks_passed]))
        return;
    // A bare hook matches for as long as its stage lasts, or once if that is already over.
    const bool is_bare_hook = rule.hook && rule.checks.size() == 1 && !rule.tests_by_script();
    const bool in_hooked_stage = is_bare_hook && rule.hook == pass.transaction.progress[direction];
    if (is_bare_hook && resumed && !in_hooked_stage) return;
    matcher_.begin_rule(rule, pass.context.variables, pass.transaction.little_endian);
    std::uint32_t passed = resumed ? place->checks_passed : 0;
    if (rule.shares_variables && !restore_variables(rule, passed, pass)) return;
    Outcome outcome = Outcome::match;
    while (passed < rule.checks.size() &&
           (outcome = try_check(rule.checks[passed], rule, pass)) == Outcome::match)
        ++passed;
    const bool is_declined =
        outcome == Outcome::match &&
        (rule.lookout ? !look_out(id, pass)
                      : rule.scripts && !matcher_.passes_scripts(pass.context, &pass.transaction));
    if (outcome == Outcome::match && !is_declined && !rule.lookout)
        conclude(id, pass.context, {.transaction = &pass.transaction, .in_stream = true});
    if (MatchObserver* observer = ruleset_.observer()) [[unlikely]]
        observer->tried(rule, pass.context, pass.transaction, {id, passed}, resumed);
    // The script is asked again if the rule starts anew, as on a body's next window.
    if (is_declined) {
        if (resumed) partials.erase(place);
        return;
    }

    // Until its lead has passed, it is the prefilter that brings a rule back.
    const bool worth_keeping = outcome == Outcome::match ||
                               (outcome == Outcome::not_yet && passed >= entry.checks_to_keep);
    if (outcome != Outcome::not_yet) passed = in_hooked_stage ? 0 : PartialMatch::finished_with;
    if (resumed) {
        place->checks_passed = passed;
    } else if (worth_keeping && pass.transaction.progress[direction] < pass.complete) {
        partials.insert(place, {id, passed});
    }
}

// A partial match does not keep what `byte_extract` has read, so that is read again.
bool Detector::restore_variables(const Rule& rule, std::size_t checks_passed, const Pass& pass) {
    return std::ranges::all_of(
        std::span{rule.checks}.first(checks_passed), [&](const Check& check) {
            return !defines_variable(check) || try_check(check, rule, pass) == Outcome::match;
        });
}

Detector::Outcome Detector::try_check(const Check& check, const Rule& rule, const Pass& pass) {
    const PacketContext& context = pass.context;
    const auto match_or = [](bool matched, Outcome otherwise) {
        return matched ? Outcome::match : otherwise;
    };
    if (check.is_of_packet())
        return match_or(matches_any(check.steps, views_.of_packet(*check.view, context.packet)),
                        Outcome::never_will);
    if (check.is_of_payload()) {
        if (context.tcp == nullptr)
            return match_or(matcher_.matches(check.steps, {context.packet.payload}),
                            Outcome::not_yet);
        return match_or(matches_any(check.steps, rule.looks_back ? context.stream.with_look_back
                                                                 : context.stream.fresh),
                        Outcome::not_yet);
    }

    Transaction& transaction = pass.transaction;
    const Direction direction = check.direction.value_or(context.direction);
    const auto place = std::ranges::find_if(check.places(), [&](const Place& each) {
        return each.protocol == context.protocol() && each.ready[direction] != never;
    });
    if (place == check.places().end()) return Outcome::never_will;
    const Progress progress = transaction.progress[direction];
    if (progress < place->ready[direction]) return Outcome::not_yet;
    if (check.view == nullptr) {
        const Transaction* tested = place->within(transaction, direction);
        return match_or(tested != nullptr && place->test(*tested, direction), Outcome::not_yet);
    }

    const bool complete =
        progress == ruleset_.context().protocols[context.protocol()].complete(direction);
    const StickyBuffer& row = *place->buffer;
    const bool is_final =
        complete || (progress > place->ready[direction] && !grows_to_the_end(row));
    const auto windows =
        views_.of_transaction(*check.view, *place, transaction, direction,
                              pass.flow_ends || complete, direction != context.direction);
    if (check.absence != Check::Absence::fails && is_absent(row, transaction, direction, windows))
        return match_or(is_final, Outcome::not_yet);
    if (check.absence == Check::Absence::is_required) return Outcome::never_will;
    return match_or(matches_any(check.steps, windows),
                    is_final && row.shape != StickyBuffer::Shape::files ? Outcome::never_will
                                                                        : Outcome::not_yet);
}

}  // namespace hornbill
