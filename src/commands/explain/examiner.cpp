#include "commands/explain/examiner.h"

#include "rules/decrypted.h"

namespace hornbill::explain {
namespace {

// It always passes. To arrive at it is to have passed the last step of the rule's own.
void add_end_mark(Steps& steps) { steps.emplace_back(IsDataAt{.position = {}, .relative = true}); }

void open_to_all_packets(Rule& rule) {
    RuleHeader header;
    header.ip_protocols = rule.header.ip_protocols;
    rule.header = header;
    rule.established.reset();
    rule.field_keys.clear();
    rule.event_key.reset();
    // A protocol's buffers exist only in that protocol, and most only in one direction.
    if (rule.type >= RuleType::frame) return;
    rule.protocols = ProtocolSet::any();
    rule.directions = {true, true};
    rule.needs_flow = false;
}

// It sorts as the rule does, so it sees the same bits.
std::unique_ptr<Rule> make_lookout(const Rule& rule) {
    auto lookout = std::make_unique<Rule>();
    for (std::size_t protocol = 0; protocol <= UINT8_MAX; ++protocol)
        lookout->header.ip_protocols.insert(protocol);
    lookout->type = RuleType::whole_flow;
    lookout->action = rule.action;
    lookout->uses = rule.uses;
    lookout->label.priority = rule.label.priority;
    lookout->label.sid = rule.label.sid;
    return lookout;
}

// It keeps every answer, and changes nothing.
void disarm(Rule& rule) {
    rule.action = Action::alert;
    rule.alerts = false;
    rule.tags.clear();
    rule.effects.clear();
    rule.packet_tests.clear();
    // Only the rule itself may call its script, and it tells if that has passed.
    if (rule.tests_by_script()) rule.scripts->tests = {{[](const ScriptCall&) { return false; }}};
    std::erase_if(rule.host_bits,
                  [](const HostBit& bit) { return bit.command > HostBit::Command::is_not_set; });
    for_each_list(rule, [](Steps& steps) {
        using enum DatasetLookup::Command;
        for (Step& step : steps) {
            if (auto* pcre = std::get_if<Pcre>(&step)) pcre->captures.clear();
            if (auto* lookup = std::get_if<DatasetLookup>(&step);
                lookup != nullptr && lookup->command >= set)
                lookup->command = lookup->command == set ? is_not_set : is_set;
        }
    });
}

// By a test of a transaction, which is run once more for that.
std::vector<std::string> values_compared(const Check& check, const PacketContext& context,
                                         const Transaction& transaction) {
    const Direction direction = check.direction.value_or(context.direction);
    std::vector<std::string> values;
    for (const Place& place : check.tests) {
        if (place.protocol != context.protocol() ||
            transaction.progress[direction] < place.ready[direction])
            continue;
        if (const Transaction* tested = place.within(transaction, direction))
            place.test(*tested, direction, Witness{values});
    }
    return values;
}

}  // namespace

Examiner::Examiner(const Listing& listing, LoadedRules& rules)
    : written_{split_rule(listing.text)} {
    auto understudies = parse_rule(listing.text, *rules.context, listing.directory());
    is_written_to_alert_ = understudies.front()->alerts;
    auto place = std::ranges::find_if(
        rules.rules, [&](const auto& rule) { return listing.is_source_of(*rule); });
    for (std::unique_ptr<Rule>& understudy : understudies) {
        for_each_list(*understudy, add_end_mark);
        open_to_all_packets(*understudy);
        std::unique_ptr<Rule> lookout = make_lookout(**place);
        halves_.push_back({place->get(), understudy.get(), lookout.get(),
                           written_.header.arrow == "=>" || !halves_.empty()});
        place = rules.rules.insert(place, std::move(understudy));
        place = rules.rules.insert(place, std::move(lookout)) + 3;
    }
}

void Examiner::prepare(const Ruleset& ruleset) {
    ruleset_ = &ruleset;
    outline_.emplace(written_, rule(), *halves_.front().understudy, ruleset.context().protocols);
    trails_.resize(outline().buffers.size());
    for (const Half& half : halves_) {
        std::size_t buffer = 0;
        for_each_list(*half.understudy, [&](const Steps& steps) {
            for (std::size_t index = 0; index < steps.size(); ++index)
                footholds_[&steps[index]] = {&steps, buffer, index};
            ++buffer;
        });
        disarm(*half.understudy);
        connect(half);
    }
}

// A rule's packet tests run when it is tried, and its effects when it has matched.
void Examiner::connect(const Half& half) {
    half.lookout->packet_tests.push_back({[this, &half](const PacketContext& context) {
        note_limits(context);
        if (context.packet.is_pseudo()) return false;
        const Attempt attempt = begin(half, context);
        record_.add_attempt(attempt, attempt.rank(outline()));
        return false;
    }});
    if (half.rule->type != RuleType::transaction)
        half.understudy->packet_tests.push_back({[this, &half](const PacketContext& context) {
            close_attempt();
            open_ = begin(half, context);
            return true;
        }});
    half.understudy->effects.push_back({[this](Consequences&) { reached_end_ = true; }});
    half.rule->effects.push_back({[this, &half](Consequences& match) { note_match(half, match); }});
}

const Record& Examiner::finish() {
    close_attempt();
    return record_;
}

const Examiner::Half* Examiner::half_of(const Rule& understudy) const {
    const auto found = std::ranges::find(halves_, &understudy, &Half::understudy);
    return found == halves_.end() ? nullptr : &*found;
}

Attempt Examiner::begin(const Half& half, const PacketContext& context) const {
    using enum Attempt::Status;
    Attempt attempt{Scene{context}, half.swapped};
    const std::vector<Condition>& conditions = outline().conditions;
    attempt.statuses.resize(conditions.size(), not_reached);
    attempt.readings.resize(conditions.size());
    for (std::size_t index = 0; index < conditions.size(); ++index) {
        if (!conditions[index].is_of_packet()) continue;
        std::vector<std::string> values;
        const bool held =
            holds(conditions[index], *half.rule, half.swapped, context, Witness{values});
        attempt.statuses[index] = held ? passed : failed;
        if (!held) attempt.note_values(index, values);
    }
    return attempt;
}

void Examiner::arrives(const Arrival& arrival) {
    const auto found = footholds_.find(&arrival.step);
    if (found == footholds_.end()) return;
    const auto& [steps, buffer, index] = found->second;
    trails_[buffer].follow(arrival, *steps, index);
}

void Examiner::take_sightings(Attempt& attempt) {
    for (Trail& trail : trails_) attempt.sightings.push_back(trail.take());
}

void Examiner::close_attempt() {
    if (!open_) return;
    Attempt& attempt = latest_.emplace(std::move(*open_));
    open_.reset();
    take_sightings(attempt);
    attempt.grade(outline(), 0, std::exchange(reached_end_, false));
    record_.add_attempt(attempt, attempt.rank(outline()));
}

void Examiner::tried(const Rule& rule, const PacketContext& context, const Transaction& transaction,
                     const PartialMatch& match, bool resumed) {
    constexpr std::size_t most_unfinished = 4096;
    const Half* half = half_of(rule);
    if (half == nullptr) return;
    Attempt& attempt = latest_.emplace(begin(*half, context));
    attempt.scene.transaction = transaction.id;
    take_sightings(attempt);

    // The engine tests the packet once, and goes on after the checks that have passed.
    const TransactionKey key{attempt.scene.flow, transaction.id, context.direction, match.rule};
    if (auto node = unfinished_.extract(key); node && resumed) {
        auto& [earlier, checks_passed] = node.mapped();
        for (std::size_t index = 0; index < attempt.statuses.size(); ++index)
            if (outline().conditions[index].is_of_packet()) {
                attempt.statuses[index] = earlier.statuses[index];
                attempt.readings[index] = earlier.readings[index];
            }
        for (std::size_t buffer = 0; buffer < trails_.size(); ++buffer)
            if (!attempt.sightings[buffer].is_seen() &&
                outline().buffers[buffer].check < checks_passed)
                attempt.sightings[buffer] = std::move(earlier.sightings[buffer]);
    }
    attempt.grade(outline(), match.checks_passed, std::exchange(reached_end_, false));
    for (std::size_t index = 0; index < attempt.statuses.size(); ++index)
        if (const auto check = outline().conditions[index].check;
            check && attempt.statuses[index] == Attempt::Status::failed)
            attempt.note_values(index, values_compared(rule.checks[*check], context, transaction));
    record_.add_attempt(attempt, attempt.rank(outline()));

    if (match.checks_passed < (*ruleset_)[match.rule].checks_to_keep ||
        match.checks_passed == rule.checks.size())
        return;
    if (unfinished_.size() == most_unfinished) unfinished_.erase(unfinished_.begin());
    unfinished_.emplace(key, Unfinished{attempt, match.checks_passed});
}

void Examiner::note_match(const Half& half, const Consequences& match) {
    close_attempt();
    Attempt attempt = begin(half, match.context);
    std::ranges::fill(attempt.statuses, Attempt::Status::passed);
    std::ranges::fill(attempt.readings, Reading{});
    if (half.rule->type == RuleType::transaction) attempt.scene.transaction = match.transaction->id;
    // As a rule, the understudy has just been through the same buffers.
    const auto site = [](const Scene& scene) {
        return std::tuple{scene.flow, scene.packet, scene.direction, scene.transaction};
    };
    if (latest_ && site(latest_->scene) == site(attempt.scene))
        attempt.sightings = latest_->sightings;

    if (half.rule->alerts) {
        unjudged_.push_back(std::move(attempt));
    } else {
        record_.add_match(std::move(attempt),
                          is_written_to_alert_ ? Fate::suppressed : Fate::no_alert);
    }
}

void Examiner::judged(const Alert& alert, const PacketContext& context, Judgement judgement,
                      bool has_room) {
    const bool passes = judgement != Judgement::none && alert.action == Action::pass;
    const bool is_own = std::ranges::count(halves_, alert.rule, &Half::rule) > 0;
    if (is_own && !unjudged_.empty()) {
        Fate fate = has_room ? Fate::alert : Fate::overflow;
        if (judgement != Judgement::alert || passes)
            fate = is_suppressed(*alert.rule, context.packet.ends) ? Fate::suppressed
                                                                   : Fate::threshold;
        record_.add_match(std::move(unjudged_.front()), fate);
        unjudged_.pop_front();
    }
    if (passes)
        for (Attempt& attempt : std::exchange(unjudged_, {}))
            record_.add_match(std::move(attempt), Fate::passed, alert.rule);
    if (!is_own && judgement != Judgement::none && (passes || alert.blocks()))
        note_cutoff(alert, context);
}

// In either direction.
bool Examiner::header_fits(const PacketContext& context) const {
    const auto fits = [&](const Packet& packet) {
        Packet reply = packet;
        reply.ends = reply.ends.reversed();
        return rule().header.matches(packet) || rule().header.matches(reply);
    };
    return fits(context.packet) || (context.plain_port != 0 && fits(on_plain_port(context)));
}

void Examiner::note_limits(const PacketContext& context) {
    if (rule().protocols.contains(context.protocol()) && header_fits(context))
        record_.add_limits(Scene{context}, limits_of_flow(rule(), context));
}

void Examiner::note_cutoff(const Alert& alert, const PacketContext& context) {
    if (context.flow == nullptr || context.flow->is_inspected() || !header_fits(context)) return;
    ++record_.cutoffs.try_emplace(alert.order, Record::Cutoff{Scene{context}}).first->second.count;
}

}  // namespace hornbill::explain
