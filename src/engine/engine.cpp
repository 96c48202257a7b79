#include "engine/engine.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "app/http/setting_rows.h"
#include "base/failure.h"
#include "engine/rule_advice.h"
#include "output/output_script.h"
#include "threads/control_groups.h"

namespace hornbill {
namespace {

Layout layout_of_the_caller() {
    return {.mode = RunMode::single,
            .steer_by_pair = false,
            .is_live = false,
            .threads = {{"W#01", Role::worker}}};
}

// What the rules and the outputs need of the parsers.
Demand demand_of(const Settings& settings, const Ruleset* rules, const KeyStore& keys) {
    Demand demand = rules != nullptr ? rules->context().demand : Demand{};
    settings.outputs.add_to(demand);
    demand.keys = &keys;
    demand.inline_inspection = settings.streams.inline_inspection;
    if (const ProtocolList::Entry* entry = settings.protocols.find("http"))
        demand.ranges = http::setting_rows.read(entry->section);
    return demand;
}

// Steps that are all taken, even if some fail.
class Attempts {
public:
    explicit Attempts(Messages& messages) : messages_{messages} {}

    template <typename Step>
    void operator()(const Step& step) try {
        step();
    } catch (const std::exception& failure) {
        if (!first_failure_) {
            first_failure_ = std::current_exception();
            first_reason_ = reason_of(failure);
        } else if (reason_of(failure) != first_reason_) {
            messages_.error("{}", reason_of(failure));
        }
    }

    bool all_went_well() const { return !first_failure_; }
    void throw_first_failure() const {
        if (first_failure_) std::rethrow_exception(first_failure_);
    }

private:
    Messages& messages_;
    std::exception_ptr first_failure_;
    std::string_view first_reason_;  // that exception's own
};

}  // namespace

Recogniser make_recogniser(const Settings& settings, const Ruleset* rules, const KeyStore& keys) {
    Variables variables = settings.variables();
    return Recogniser{settings.protocols, demand_of(settings, rules, keys), variables};
}

Engine::Engine(const Settings& settings, Parts parts, Messages& messages)
    : budget_{settings, parts.threads != nullptr ? parts.threads->layout().count(Role::worker) : 1,
              usable_memory()},
      settings_{settings},
      messages_{messages},
      parts_{std::move(parts)},
      layout_{parts_.threads != nullptr ? parts_.threads->layout() : layout_of_the_caller()},
      key_feed_{key_logs_of(settings), layout_.is_live || parts_.is_endless, parts_.secrets,
                messages},
      recogniser_{make_recogniser(settings, parts_.rules.get(), key_feed_.keys())},
      blind_spots_{messages, parts_.cure_for_drops},
      pipeline_{{.settings = settings,
                 .recogniser = recogniser_,
                 .rules = parts_.rules.get(),
                 .layout = layout_,
                 .budget = budget_,
                 .key_feed = key_feed_,
                 .rejecter = parts_.rejecter,
                 .is_traced = parts_.is_traced,
                 .on_report = std::bind_front(&Engine::warn_meanwhile, this)},
                parts_.sources,
                logs_},
      logs_{open_logs()} {
    if (parts_.is_rehearsal) return;
    for (const auto& script : settings.outputs.scripts) script->open(messages);
}

void Engine::warn_meanwhile(const Stats& stats) {
    if (layout_.is_live) logs_.backlog()->defer([this, stats] { blind_spots_.warn_of_new(stats); });
}

LogWriter Engine::open_logs() const {
    if (parts_.is_rehearsal) return LogWriter{settings_.outputs, parts_.onlooker};
    const std::size_t workers = layout_.count(Role::worker);
    if (!layout_.is_live) return LogWriter{settings_.outputs, workers};
    const auto place_thread = [this](std::size_t log) {
        ThreadPlan plan = *std::ranges::find(layout_.threads, Role::output, &ThreadPlan::role);
        plan.name = fmt::format("LOG#{:02}", log + 1);
        parts_.threads->take_place(plan);
    };
    return LogWriter{settings_.outputs, workers, place_thread, messages_};
}

Stats Engine::run() {
    Attempts attempt{messages_};
    attempt([&] { pipeline_.run(parts_.threads, parts_.on_start); });
    const std::scoped_lock lock{rules_mutex_};
    const Ruleset* rules = parts_.rules.get();
    if (rules != nullptr && !parts_.is_rehearsal && parts_.saves_datasets)
        attempt([&] { rules->context().datasets.save(); });
    attempt([&] { logs_.close(); });
    for (const auto& script : settings_.outputs.scripts) attempt([&] { script->close(); });
    Stats stats;
    attempt([&] { stats = pipeline_.totals(); });
    if (parts_.on_end && attempt.all_went_well()) attempt([&] { parts_.on_end(*this, stats); });
    // The warnings come last, where they are seen.
    if (!parts_.is_rehearsal)
        attempt([&] {
            if (rules != nullptr) advise_on_networks(settings_, *rules, stats, messages_);
            blind_spots_.warn_of_all(stats);
        });
    attempt.throw_first_failure();
    return stats;
}

void Engine::reload(std::shared_ptr<const Ruleset> rules) {
    const std::scoped_lock lock{rules_mutex_};
    recogniser_.serve(demand_of(settings_, rules.get(), key_feed_.keys()));
    pipeline_.adopt(RuleIdMap{*parts_.rules, *rules});
    parts_.rules = std::move(rules);
}

bool Engine::send(const Errand& errand) {
    const std::scoped_lock lock{rules_mutex_};
    bool has_had_turn = false;
    std::exception_ptr failure;  // it is the sender's, and must not end the run
    pipeline_.send({errand.for_each_flow, [&](HostState& hosts) {
                        has_had_turn = true;
                        try {
                            if (errand.in_turn) errand.in_turn(hosts);
                        } catch (const std::exception&) {
                            failure = std::current_exception();
                        }
                    }});
    if (failure) std::rethrow_exception(failure);
    if (has_had_turn && errand.afterwards) errand.afterwards();
    return has_had_turn;
}

}  // namespace hornbill
