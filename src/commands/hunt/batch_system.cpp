// Steps as commands: for Slurm, or for the user to hand to any other batch system.
#include <fmt/format.h>

#include <filesystem>
#include <list>

#include "base/text.h"
#include "commands/hunt/child.h"
#include "commands/hunt/runners.h"

namespace hornbill::hunt {
namespace {

std::string shell_word(std::string_view word) {
    const auto is_plain = [](char c) {
        return is_letter(c) || is_digit(c) || Bytes{"-_./=:,+"}.find(c) != Bytes::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string{word};
    std::string text = "'";
    for (const char c : word) text += c == '\'' ? "'\\''" : std::string{c};
    return text + "'";
}

// The user's own command with these words before its arguments, less any spelling of --plan.
std::string command_with(const Hunt& hunt, std::string_view words) {
    const std::vector<std::string>& arguments = hunt.options.arguments;
    std::string command =
        fmt::format("cd {} && {} hunt{}", shell_word(std::filesystem::current_path().string()),
                    shell_word(arguments.front()), words);
    for (const std::string& word : std::span{arguments}.subspan(2))
        if (!word.starts_with("--pl") || !Bytes{"--plan"}.starts_with(word))
            command += " " + shell_word(word);
    return command;
}

// In a pattern of Slurm's, % starts a symbol.
std::string log_pattern(const Hunt& hunt, Step::Kind kind) {
    std::string pattern;
    for (const char c : std::filesystem::absolute(hunt.folder.work()).string())
        pattern.append(c == '%' ? 2 : 1, c);
    return fmt::format("{}{}-%a.log", pattern, Step::name_of(kind));
}

// A job that is lost with its node is submitted anew, which is sooner than Slurm requeues it.
std::vector<std::string> sbatch_for(const Hunt& hunt, const Stage& stage, std::string_view after,
                                    bool waits) {
    const std::string_view kind = Step::name_of(stage.front().kind);
    std::vector<std::size_t> indexes;
    for (const Step& step : stage) indexes.push_back(step.index);
    std::vector<std::string> words{"sbatch", "--no-requeue",
                                   fmt::format("--job-name=hunt-{}", kind),
                                   "--output=" + log_pattern(hunt, stage.front().kind)};
    std::ranges::copy(hunt.options.passed_on, std::back_inserter(words));
    words.insert(
        words.end(),
        {"--parsable", fmt::format("--array={}", fmt::join(indexes, ",")),
         "--wrap=" + command_with(hunt, fmt::format(" --step {}-$SLURM_ARRAY_TASK_ID", kind))});
    if (!after.empty()) words.push_back(fmt::format("--dependency=afterany:{}", after));
    if (waits) words.emplace_back("--wait");
    return words;
}

std::uint32_t round_number(const Hunt& hunt) {
    return hunt.folder.is_finished() ? UINT32_MAX : load<Round>(hunt.folder.round()).number;
}

// Returns once the last job has ended, or has done its work.
void submit(const Hunt& hunt, const std::vector<Stage>& stages, Progress& progress) {
    const std::uint32_t round = round_number(hunt);
    const auto refuse = [] { throw Error{"the hunt is not finished, since sbatch has failed"}; };
    std::string job;
    for (const Stage& stage : std::span{stages}.first(stages.size() - 1)) {
        Child sbatch{sbatch_for(hunt, stage, job, false), hunt.messages};
        sbatch.wait();
        if (!sbatch.has_succeeded()) refuse();
        job = trim(cut(sbatch.output(), ';').before);  // the name of a cluster may follow
        hunt.messages.notice("Slurm's job {} is for {}", job, Step::name_of(stage.front().kind));
    }
    Child last{sbatch_for(hunt, stages.back(), job, true), hunt.messages};
    while (!last.has_ended(std::chrono::seconds{1})) {
        if (round_number(hunt) != round) return;
        if (const std::vector<Stage> left = stages_left(hunt); !left.empty())
            progress.show(left.front());
    }
    if (!last.has_succeeded() && last.output().empty()) refuse();
}

std::size_t count_steps(const std::vector<Stage>& stages) {
    std::size_t count = 0;
    for (const Stage& stage : stages) count += stage.size();
    return count;
}

std::string last_words_of(const Hunt& hunt, const Step& step) {
    const std::string path = hunt.folder.of(step, "log");
    if (!exists(path)) return "; do the nodes share that folder?";
    const std::string log = read_text_file(path, SIZE_MAX);
    const std::vector<Line> lines = content_lines(log);
    return lines.empty() ? "" : fmt::format("; {} ends with: {}", path, lines.back().text);
}

}  // namespace

void run_on_slurm(const Hunt& hunt, Progress& progress) {
    constexpr std::size_t most_vain_tries = 2;
    const std::uint32_t round = round_number(hunt);
    std::vector<Stage> stages = stages_left(hunt);
    for (std::size_t vain_tries = 0; !stages.empty();) {
        submit(hunt, stages, progress);
        if (round_number(hunt) != round) return;
        const std::size_t before = count_steps(std::exchange(stages, stages_left(hunt)));
        if (stages.empty()) return;
        vain_tries = count_steps(stages) < before ? 0 : vain_tries + 1;
        const Step& missing = stages.front().front();
        if (vain_tries == most_vain_tries)
            throw Error{"the hunt in {} is not finished, since {} keeps failing{}",
                        hunt.folder.logs, missing.name(), last_words_of(hunt, missing)};
        hunt.messages.warning("{} has not finished; submitting what is missing again",
                              missing.name());
    }
}

std::string spell_plan(const Hunt& hunt) {
    std::string script = "# The commands of a paragraph can run at once, after those before it.\n";
    for (const Stage& stage : stages_left(hunt)) {
        script += '\n';
        for (const Step& step : stage)
            script += command_with(hunt, " --step " + step.name()) + '\n';
    }
    return fmt::format(
        "{}\n# This runs any task that the merge wants again, and gives the summary.\n{}\n", script,
        command_with(hunt, ""));
}

}  // namespace hornbill::hunt
