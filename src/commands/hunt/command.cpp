#include "commands/hunt/command.h"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/words.h"
#include "commands/hunt/outcome.h"
#include "commands/hunt/runners.h"

namespace hornbill {
namespace hunt {
namespace {

// All files that overlap in time are open at once.
void allow_many_files() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

void take_one_step(Hunt& hunt, const Step& step) {
    if (!hunt.folder.has_hunt())
        throw Error{"there is no hunt in {}; --plan begins one", hunt.folder.logs};
    if (hunt.folder.is_finished()) return;
    hunt.prepare(step.kind >= Step::Kind::slice);
    hunt.join();
    take_step(hunt, step);
}

void announce_round(const Hunt& hunt) {
    const auto round = load<Round>(hunt.folder.round());
    if (!round.why_serial.empty()) {
        hunt.messages.warning(
            "{}, so one task inspects the whole archive, and starts over if it is stopped",
            round.why_serial);
    } else if (round.number > 0) {
        hunt.messages.notice(
            "state across flows is not settled yet; running {} again",
            counted(static_cast<std::uint64_t>(std::ranges::count(round.of_task, round.number)),
                    "task"));
    }
}

// The merge of a command that was stopped may still be running, and finish the hunt meanwhile.
void take_up(Hunt& hunt) {
    const Lock lock{hunt.folder, {Step::Kind::merge}};
    const bool resumes = hunt.folder.has_hunt();
    if (resumes) tidy_up(hunt.folder);
    hunt.begin_or_resume();
    if (resumes)
        hunt.messages.notice("the hunt in {} {}", hunt.folder.logs,
                             hunt.folder.is_finished() ? "is already finished" : "goes on");
}

void lead(Hunt& hunt) {
    const Options& options = hunt.options;
    std::error_code failure;
    std::filesystem::create_directories(hunt.folder.own(), failure);
    if (failure) throw Error{"cannot make {}: {}", hunt.folder.own(), failure.message()};
    const Lock lock{hunt.folder};
    take_up(hunt);
    if (options.own("plan")) {
        if (!hunt.folder.is_finished()) announce_round(hunt);
        fmt::print("{}", spell_plan(hunt));
        return;
    }
    hunt.leader = ::getpid();
    while (!hunt.folder.is_finished()) {
        announce_round(hunt);
        Progress progress{hunt};
        options.own("slurm") ? run_on_slurm(hunt, progress) : run_here(hunt, progress);
    }
    tidy_up(hunt.folder);
    tell_outcome(hunt);
}

void run_command(const Invocation& call) {
    const Options& options = call.options;
    if (!options.passed_on.empty() && !options.own("slurm"))
        throw Error{"the words after -- are for sbatch, and so need --slurm"};
    Hunt hunt{call};
    allow_many_files();
    const std::optional<std::string> step = options.own("step");
    step ? take_one_step(hunt, Step::named(*step)) : lead(hunt);
}

// Notices would get into the script.
void ask_for_plan(Options& options, std::string_view /*value*/) {
    options.own_flags["plan"] = "";
    options.quiet = true;
}

constexpr auto flags = std::to_array<Flag>({
    {'\0', "tasks", "N", "cut the archive into so many slices (default: by its size)"},
    {'\0', "from", "TIME", "leave out the packets before this time"},
    {'\0', "to", "TIME", "and those from this time on"},
    {'\0', "each", "", "inspect each file by itself, and list them in captures.csv"},
    {'\0', "slurm", "", "run the tasks with sbatch, which gets the words after --"},
    {'\0', "plan", "", "print the tasks' commands, and run none", ask_for_plan},
    {'\0', "step", "NAME", "run one of those"},
    {'\0', "cache", "DIR", "keep what is learnt of the files here (default: in ~/.cache)"},
    {'\0', "scratch", "SIZE", "the most disk space for packets that are set aside"},
});

}  // namespace
}  // namespace hunt

constinit const Command hunt_command{
    .name = "hunt",
    .synopsis = "ARCHIVE... -l DIR [OPTIONS]",
    .help = "inspect an archive in tasks that resume",
    .run = hunt::run_command,
    .own_flags = hunt::flags,
    .passes_words_on = true,
};

}  // namespace hornbill
