#include "commands/hunt/merge.h"

#include <filesystem>

#include "base/wall_clock.h"
#include "commands/hunt/interleaving.h"
#include "commands/hunt/ledger.h"
#include "commands/hunt/leg_reader.h"
#include "commands/hunt/outcome.h"
#include "commands/hunt/result.h"
#include "commands/setup.h"
#include "commands/summary.h"
#include "engine/engine.h"
#include "engine/rule_advice.h"

namespace hornbill::hunt {
namespace {

double share_before(std::uint64_t serial, const Plan& plan) {
    return static_cast<double>(serial) / static_cast<double>(plan.closing.serial + 1);
}

void sum_up(const Hunt& hunt, const Stats& stats, const AlertTally& alerts, Outcome& outcome) {
    outcome.totals = spell_totals(stats);
    outcome.summary = summarise(
        {stats, alerts, hunt.settings.outputs, wall_clock() - hunt.manifest.began}, Terminal{});
}

// Plays the writer's part.
void write_logs(const Hunt& hunt, const Plan& plan, const Round& round, const Ledger& ledger,
                Meter& meter, Outcome& outcome) {
    const Settings& settings = hunt.settings;
    DeferredThresholds thresholds{settings.detection.state_memcap(),
                                  settings.detection.most_alerts};
    RunTotals totals{settings.outputs.run_totals_lane()};
    LogWriter logs{settings.outputs};
    EventBuffer events{settings.outputs.buffer_lanes()};
    const auto write = [&] {
        events.place({});
        thresholds.decide({&events, 1});
        events.strike_out();
        totals.take({&events, 1});
        logs.write({&events, 1});
        events.clear();
    };

    constexpr std::size_t at_once = std::size_t{256} << 10U;
    Stats stats;
    std::size_t waiting = 0;
    for (Interleaving results{hunt, round, "result"}; const auto entry = results.next();) {
        if (entry->position == position_of_counters) {
            stats.merge(read_counters(entry->rest));
            continue;
        }
        replay_events(hunt, entry->rest, events);
        waiting += entry->rest.size();
        if (waiting < at_once) continue;
        write();
        waiting = 0;
        meter.report(share_before(entry->position.serial, plan));
    }
    write();

    stats.add("decryption.secrets", hunt.keys->size());
    ledger.report(stats);
    thresholds.report(stats);
    totals.report(stats);
    logs.report(stats);
    const Layout no_threads{};
    CounterCollector collector{no_threads, {}, 0};
    collector.note_rules(hunt.rules.get());
    StatsReport report = collector.next_report(stats, false);
    report.uptime = std::chrono::floor<Seconds>(std::max(report.now - hunt.manifest.began, {}));
    logs.write(report);
    logs.close();

    sum_up(hunt, report.totals, totals.alerts(), outcome);
    Messages closing;
    collect_warnings(closing, outcome.warnings);
    if (hunt.rules) advise_on_networks(settings, *hunt.rules, report.totals, closing);
    BlindSpots{closing}.warn_of_all(report.totals);
}

void inspect_serially(const Hunt& hunt, const Plan& plan, Meter& meter, Outcome& outcome) {
    Messages closing;
    collect_warnings(closing, outcome.warnings);
    const auto report = [&](const LegReader::Packet& packet) {
        constexpr std::uint64_t now_and_then = 1024;
        if (packet.number % now_and_then == 0)
            meter.report(share_before(serial_of(packet.number), plan));
    };
    LegSource source{
        hunt.manifest, plan, plan.legs, {.secrets = captured_secrets(hunt), .on_packet = report}};
    const Threading threading = threading_of(hunt.config, hunt.options.threads, std::nullopt);
    ThreadGroup threads{hunt.machine, plan_layout(hunt.machine.topology(), threading), closing};
    const auto on_end = [&](const Engine& ended, const Stats& stats) {
        sum_up(hunt, stats, ended.alerts(), outcome);
    };
    Engine{hunt.settings,
           {.rules = hunt.rules,
            .sources = {&source},
            .threads = &threads,
            .saves_datasets = false,
            .on_end = on_end},
           closing}
        .run();
}

void start_round(const Hunt& hunt, const Round& earlier, const Round& next) {
    save(hunt.folder.round(), next);
    for (std::size_t index = 0; const Step& task : hunt.tasks()) {
        if (next.of_task[index] != earlier.of_task[index])
            for (const std::string_view kind : {"result", "journal", "sheet"})
                std::filesystem::remove(hunt.folder.of(task, earlier.of_task[index], kind));
        ++index;
    }
}

}  // namespace

void run_merge(const Hunt& hunt, const Round& round, Meter& meter) {
    const auto plan = load<Plan>(hunt.folder.plan());
    Ledger ledger{hunt};
    if (round.why_serial.empty())
        if (const std::optional<Round> next = settle(hunt, round, ledger))
            return start_round(hunt, round, *next);

    claim(products_of(hunt.settings.outputs), hunt.folder.of({Step::Kind::merge}, "claim"));
    Outcome outcome{.warnings = plan.warnings};
    if (round.why_serial.empty()) {
        write_logs(hunt, plan, round, ledger, meter, outcome);
    } else {
        inspect_serially(hunt, plan, meter, outcome);
    }
    for (const LogDestination& log : hunt.settings.outputs.logs) make_durable(log.path);
    conclude(hunt, std::move(outcome));
}

}  // namespace hornbill::hunt
