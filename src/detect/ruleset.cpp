#include "detect/ruleset.h"

#include <algorithm>

#include "base/heap.h"
#include "base/parallel.h"
#include "detect/match_observer.h"
#include "detect/rule_order.h"

#include "detect/literal_choice.h"

namespace hornbill {

namespace {

std::uint64_t port_filter(const SharedSet<std::uint64_t>* ports) {
    constexpr std::uint64_t all_bits = (std::uint64_t{1} << Ruleset::Entry::port_bits) - 1;
    if (ports == nullptr || ports->has_base()) return all_bits;
    std::uint64_t filter = 0;
    ports->own().for_each_interval([&](std::uint64_t port, const std::uint64_t* end) {
        for (; filter != all_bits && (end == nullptr || port < *end); ++port)
            filter |= Ruleset::Entry::port_bit(port);
    });
    return filter;
}

}  // namespace

Ruleset::Ruleset(LoadedRules loaded, const Options& options)
    : loaded_{std::move(loaded)},
      observer_{options.observer},
      leads_{options.leads},
      plans_(context().protocols.size()),
      takes_shortcuts_{options.prefilter} {
    sort_rules(loaded_.rules, context().settings.action_order);
    for (const std::unique_ptr<Rule>& rule : loaded_.rules) {
        const auto id = static_cast<RuleId>(entries_.size());
        entries_.push_back({rule.get(), rule->protocols, rule->directions,
                            rule->established.value_or(true), !rule->established.value_or(false),
                            rule->needs_flow, rule->uses.any(&Rule::Use::reads), rule->type, 1,
                            port_filter(rule->header.source_ports.get()),
                            port_filter(rule->header.destination_ports.get())});
        crowd_members_.push_back({rule.get()});
        const bool use_literal =
            options.prefilter && (observer_ == nullptr || !observer_->wants_every_try(*rule));
        if (rule->type == RuleType::transaction) {
            file_transaction_rule(*rule, id, use_literal);
        } else if (rule->type == RuleType::frame) {
            file_frame_rule(*rule, id, use_literal);
        } else {
            file_packet_rule(*rule, id, use_literal);
        }
        for (const Tag& tag : rule->tags) tags_hosts_ = tags_hosts_ || tag.tracked != Tracked::flow;
    }
    file_weak_rules();
    compile(options);
}

void Ruleset::file_packet_rule(const Rule& rule, RuleId id, bool use_literal) {
    // A short literal that may be anywhere slows every scan, and says less than a port does.
    const auto literal = choose_literal(rule.payload, highest_of(rule.payload_sizes));
    const bool is_weak = literal && literal->is_short() && !AnchorTable::suits(*literal) &&
                         RuleIndex::can_single_out(rule);
    if (use_literal && is_weak) {
        const RuleHeader& header = rule.header;
        weak_rules_by_ports_[{header.source_ports.get(), header.destination_ports.get()}].push_back(
            id);
    } else if (use_literal && literal) {
        if (leads_ != nullptr) leads_->emplace(&rule, *literal);
        file_payload_literal(rule, id, rule.payload);
    } else if (!rule.payload.empty()) {
        every_payload_rules_.add(rule, id);
    } else if (rule.type == RuleType::addresses_only) {
        first_packet_rules_.add(rule, id);
    } else {
        const std::array transports = transports_of(rule);
        for (std::size_t transport = 0; transport < transports.size(); ++transport)
            for (const Direction direction : both_directions)
                if (!use_literal || (transports[transport] && rule.directions[direction]))
                    every_packet_rules_[transport][direction].add(rule, id);
        if (!rule.event_key) rules_on_headers_.push_back(&rule);
    }
}

std::array<bool, 3> Ruleset::transports_of(const Rule& rule) {
    std::array<bool, 3> transports{};
    rule.header.ip_protocols.for_each(
        [&](std::size_t protocol) { transports[transport_class(protocol)] = true; });
    return transports;
}

// Ports do not tell apart the rules that have the same, so many of those need their literals.
void Ruleset::file_weak_rules() {
    constexpr std::size_t most_on_the_same_ports = 32;
    for (const auto& [ports, ids] : std::exchange(weak_rules_by_ports_, {})) {
        for (const RuleId id : ids) {
            const Rule& rule = *entries_[id].rule;
            if (ids.size() <= most_on_the_same_ports) {
                every_payload_rules_.add(rule, id);
                continue;
            }
            if (leads_ != nullptr)
                leads_->emplace(&rule,
                                *choose_literal(rule.payload, highest_of(rule.payload_sizes)));
            file_payload_literal(rule, id, rule.payload);
        }
    }
}

bool Ruleset::passes_over_tunnel(const Packet& outer) const {
    return !tags_hosts_ && observer_ == nullptr &&
           std::ranges::none_of(rules_on_headers_,
                                [&](const Rule* rule) { return rule->header.matches(outer); });
}

void Ruleset::file_payload_literal(const Rule& rule, RuleId id, const Steps& steps) {
    if (!rule.looks_back) crowd_members_[id].steps = &steps;
    const std::array transports = transports_of(rule);
    constexpr std::size_t tcp = 0;
    const Literal in_stream = choose_literal(steps).value_or(Literal{});

    for (const Direction direction : both_directions) {
        if (!rule.directions[direction]) continue;
        if (transports[tcp] && rule.type != RuleType::packet)
            stream_prefilters_[direction].add(in_stream, id);
        for (std::size_t transport = 0; transport < transports.size(); ++transport) {
            for (const bool established : {false, true}) {
                // An established connection's stray segments go through the stream's prefilter.
                const bool left_to_stream =
                    transport == tcp && (rule.type == RuleType::transaction ||
                                         (rule.type == RuleType::stream && established));
                if (transports[transport] &&
                    rule.established.value_or(established) == established && !left_to_stream)
                    packet_prefilters_[transport][established ? 1 : 0][direction].add(
                        steps, highest_of(rule.payload_sizes), id);
            }
        }
    }
}

void Ruleset::file_frame_rule(const Rule& rule, RuleId id, bool use_literal) {
    for (const Check& check : rule.checks) {
        const std::size_t type = *check.view->buffer->frame;
        const std::optional<Literal> literal = use_literal && check.view->transforms.empty()
                                                   ? choose_literal(check.steps)
                                                   : std::nullopt;
        if (literal && leads_ != nullptr) leads_->emplace(&rule, *literal);
        for (const Direction direction : both_directions) {
            auto& by_frame = plans_[index_of(check.places().front().protocol)][direction].by_frame;
            by_frame.resize(std::max(by_frame.size(), type + 1));
            if (!by_frame[type]) by_frame[type].emplace();
            literal ? by_frame[type]->by_literal.add(*literal, id)
                    : by_frame[type]->others.add(rule, id);
        }
    }
}

void Ruleset::file_transaction_rule(Rule& rule, RuleId id, bool use_literal) {
    const std::optional<std::size_t> lead_index = order_checks(rule);
    const Check* lead = lead_index ? &rule.checks[*lead_index] : nullptr;
    entries_[id].checks_to_keep = static_cast<std::uint16_t>(lead_index.value_or(0) + 1);
    for (const Check& check : rule.checks)
        for (const Direction direction : both_directions)
            if (rule.looks_back && check.is_of_payload() && rule.directions[direction])
                look_backs_[direction].add(check.steps);
    const Literal literal =
        lead != nullptr ? choose_literal(lead->steps).value_or(Literal{}) : Literal{};
    if (use_literal && lead != nullptr && leads_ != nullptr) leads_->emplace(&rule, literal);
    if (use_literal && lead != nullptr && lead->is_of_payload()) {
        file_payload_literal(rule, id, lead->steps);
        return;
    }
    for (const Direction direction : both_directions) {
        if (!rule.directions[direction]) continue;
        if (!use_literal || lead == nullptr) {
            for (const ProtocolList::Entry& entry : context().protocols)
                if (rule.protocols.contains(entry.id))
                    file_unfiltered(rule, id, entry.id, direction);
            continue;
        }
        crowd_members_[id].steps = &lead->steps;
        prefilter_of(*lead->view, direction).add(literal, id);
    }
}

Prefilter& Ruleset::prefilter_of(const View& view, Direction direction) {
    // Files are the same bytes under whichever name a rule reads them, so one scan does for all.
    const StickyBuffer::Shape shape = view.buffer->row().shape;
    const bool is_file_content = shape == StickyBuffer::Shape::files && view.transforms.empty();
    const auto [found, is_new] =
        view_prefilters_.try_emplace({is_file_content ? SIZE_MAX : view.id, direction});
    Prefilter& prefilter = found->second;
    if (is_new && shape >= StickyBuffer::Shape::body) for_long_buffers_.push_back(&prefilter);
    for (const Place& place : view.buffer->places) {
        std::vector<BufferScan>& scans = plans_[index_of(place.protocol)][direction].scans;
        if (place.ready[direction] != never &&
            std::ranges::find(scans, &prefilter, &BufferScan::prefilter) == scans.end())
            scans.push_back({&view, &place, place.ready[direction], &prefilter});
    }
    return prefilter;
}

void Ruleset::file_unfiltered(const Rule& rule, RuleId id, ProtocolId protocol,
                              Direction direction) {
    TransactionPlan& plan = plans_[index_of(protocol)][direction];
    if (rule.event_key && rule.event_key->source == EventKey::Source::transaction) {
        plan.by_event.resize(std::max(plan.by_event.size(), rule.event_key->index + 1));
        plan.by_event[rule.event_key->index].add(rule, id);
        return;
    }
    Unfiltered entry{never, 0};
    for (const Check& check : rule.checks) {
        const Place* place = find_place(check.places(), protocol);
        const bool in_this_direction =
            place != nullptr && check.direction.value_or(direction) == direction;
        const Progress ready = in_this_direction ? place->ready[direction] : 0;
        entry.from = std::min(entry.from, ready);
        // A buffer is final after its stage, but a test or the stream may pass at any time.
        const bool is_final =
            check.view != nullptr
                ? check.is_of_packet() || !grows_to_the_end(check.view->buffer->row())
                : rule.hook.has_value();
        entry.until = std::max(entry.until, is_final ? ready : never);
    }
    auto alike = std::ranges::find_if(plan.unfiltered, [&](const Unfiltered& each) {
        return each.from == entry.from && each.until == entry.until;
    });
    if (alike == plan.unfiltered.end()) alike = plan.unfiltered.insert(alike, std::move(entry));
    alike->rules.add(rule, id);
}

void Ruleset::compile(const Options& options) {
    for (const Direction direction : both_directions) {
        for_long_buffers_.push_back(&stream_prefilters_[direction]);
        for (auto& transport : packet_prefilters_)
            for (auto& state : transport)
                for_long_buffers_.insert(for_long_buffers_.end(),
                                         {&state[direction].all, &state[direction].first_look});
    }
    // The longest jobs start first, so that the threads finish together.
    std::ranges::sort(for_long_buffers_, std::greater{}, &Prefilter::rule_count);
    const Prefilter::NameCrowd name_crowd = crowds_.namer();
    std::vector<std::function<void()>> jobs;
    for (Prefilter* prefilter : for_long_buffers_)
        jobs.emplace_back(
            [&, prefilter] { prefilter->compile(true, options.vectors, name_crowd); });
    for (auto& [key, prefilter] : view_prefilters_)
        if (std::ranges::find(for_long_buffers_, &prefilter) == for_long_buffers_.end())
            jobs.emplace_back([&, short_buffers = &prefilter] {
                short_buffers->compile(false, options.vectors, name_crowd);
            });
    for (RuleIndex* index : {&first_packet_rules_, &every_payload_rules_})
        jobs.emplace_back([index] { index->compile(); });
    for (PerDirection<RuleIndex>& indexes : every_packet_rules_)
        for (const Direction direction : both_directions)
            jobs.emplace_back([&, direction] { indexes[direction].compile(); });
    for (PerDirection<TransactionPlan>& plans : plans_)
        for (TransactionPlan* plan : {&plans.to_server, &plans.to_client})
            jobs.emplace_back([&, plan] {
                for (Unfiltered& each : plan->unfiltered) each.rules.compile();
                for (RuleIndex& rules : plan->by_event) rules.compile();
                for (std::optional<FrameRules>& rules : plan->by_frame) {
                    if (!rules) continue;
                    rules->by_literal.compile(true, options.vectors, name_crowd);
                    rules->others.compile();
                }
            });
    for (Regex* regex : loaded_.context->regexes())
        jobs.emplace_back([regex] { regex->accelerate(); });
    run_in_parallel(jobs.size(), options.threads, [&](std::size_t job) { jobs[job](); });
    crowds_.compile(std::exchange(crowd_members_, {}), options.threads, options.vectors);
    give_back_free_memory();  // loading has used far more than it leaves
}

}  // namespace hornbill
