#include "commands/hunt/steps.h"

#include <algorithm>
#include <ctime>

#include "commands/hunt/each.h"
#include "commands/hunt/merge.h"
#include "commands/hunt/plan.h"
#include "commands/hunt/tasks.h"

namespace hornbill::hunt {
namespace {

std::uint32_t round_of(const Hunt& hunt, const Round& round, const Step& task) {
    return round.of_task.at(task.index + (task.kind == Step::Kind::seam ? hunt.manifest.tasks : 0));
}

// The file that a step leaves last of all.
std::string mark_of(const Hunt& hunt, const Round& round, const Step& step) {
    switch (step.kind) {
        case Step::Kind::plan: return hunt.folder.plan();
        case Step::Kind::slice:
        case Step::Kind::seam: return hunt.folder.of(step, round_of(hunt, round, step), "result");
        case Step::Kind::merge: return hunt.folder.outcome();
        default: return hunt.folder.of(step, "done");
    }
}

std::vector<Stage> stages_left(const Hunt& hunt, const Round& round) {
    using enum Step::Kind;
    std::vector<Stage> stages;
    const auto add = [&](Step::Kind kind, std::size_t count) {
        Stage stage;
        for (std::size_t index = 0; index < count; ++index)
            if (!exists(mark_of(hunt, round, {kind, index}))) stage.push_back({kind, index});
        if (!stage.empty()) stages.push_back(std::move(stage));
    };
    if (hunt.is_each) {
        add(captures, hunt.manifest.tasks);
    } else {
        add(survey, hunt.manifest.tasks);
        add(plan, 1);
        add(slice, round.why_serial.empty() ? hunt.manifest.tasks : 0);
        add(seam, round.why_serial.empty() ? hunt.seams() : 0);
    }
    add(merge, 1);
    return stages;
}

void run(const Hunt& hunt, const Round& round, const Step& step) {
    Meter meter{hunt, step};
    meter.report(0);
    if (step.kind >= Step::Kind::slice && !hunt.is_each)
        if (const std::string log = captured_secrets(hunt); !log.empty()) hunt.keys->add(log);
    switch (step.kind) {
        case Step::Kind::plan: return make_plan(hunt);
        case Step::Kind::slice: return run_slice(hunt, step, round_of(hunt, round, step), meter);
        case Step::Kind::seam: return run_seam(hunt, step, round_of(hunt, round, step), meter);
        case Step::Kind::merge:
            return hunt.is_each ? write_table(hunt) : run_merge(hunt, round, meter);
        case Step::Kind::survey: return run_survey(hunt, step, meter);
        case Step::Kind::captures: return run_captures(hunt, step, meter);
    }
}

}  // namespace

std::vector<Stage> stages_left(const Hunt& hunt) {
    if (hunt.folder.is_finished()) return {};
    return stages_left(hunt, load<Round>(hunt.folder.round()));
}

void take_step(const Hunt& hunt, const Step& step) {
    if (step.index >= hunt.manifest.tasks) throw Error{"this hunt has no step {}", step.name()};
    const Lock lock{hunt.folder, step};
    if (hunt.folder.is_finished()) return;
    const auto round = load<Round>(hunt.folder.round());
    const std::vector<Stage> stages = stages_left(hunt, round);
    const auto has_step = [&](const Stage& stage) {
        return stage.front().kind == step.kind &&
               std::ranges::find(stage, step.index, &Step::index) != stage.end();
    };
    if (std::ranges::none_of(stages, has_step)) return;
    if (!has_step(stages.front())) {
        if (hunt.leader != 0) return;  // another process has begun a round, as the leader will see
        throw Error{"{} has to wait for {}", step.name(), stages.front().front().name()};
    }
    if (!hunt.is_each) {
        make_private_directory(hunt.manifest.cache);
        hunt.confine();
    }
    const std::clock_t start = std::clock();
    run(hunt, round, step);
    if (hunt.options.verbosity > 0)
        hunt.messages.notice("{} has taken {:.4f} s of CPU time", step.name(),
                             static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

}  // namespace hornbill::hunt
