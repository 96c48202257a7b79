#include "commands/tune/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "commands/layout/view.h"

namespace hornbill {
namespace {

// A stage that has no thread has no load.
std::string percent(double share) { return share > 0 ? fmt::format("{:.0f}%", 100 * share) : "-"; }

std::string with_commas(double number) {
    std::string text = fmt::format("{:.0f}", number);
    for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
    return text;
}

double mean_worker_load(const Score& score) {
    return score.load.all_workers / static_cast<double>(score.contender->workers());
}

std::string tabulate_scores(const Ranking& ranking) {
    static constexpr std::string_view columns =
        "{:<2}{:<7}{:>7}  {:<15}{:>10}{:>9}  {:>6}{:>7}{:>8}{:>7}  {}\n";
    std::string text = fmt::format(columns, "", "mode", "workers", "placement", "packets/s",
                                   "spread", "reader", "decode", "workers", "writer", "limit");
    for (const Score& score : ranking.scores) {
        const Contender& contender = *score.contender;
        text += fmt::format(
            columns, ranking.is_leader(score) ? "*" : "", name_of(contender.layout.mode),
            contender.workers(), contender.placement, with_commas(score.mean),
            fmt::format("+-{:.1f}%", 100 * score.margin / score.mean), percent(score.load.reader),
            percent(score.load.decode), percent(mean_worker_load(score)),
            percent(score.load.writer), score.limit.stage);
    }
    return text;
}

// Signs that the figures say more about the circumstances than about the layouts.
std::string cautions(const Ranking& ranking, std::uint64_t packets) {
    constexpr double shortest_telling_trial = 0.05;  // seconds
    constexpr double undisturbed = 0.9;
    std::string text;
    const double seconds = static_cast<double>(packets) / ranking.scores.front().mean;
    if (seconds < shortest_telling_trial)
        text += fmt::format(
            "A trial took only {:.0f} ms, much of it to start up: use a larger capture or "
            "--budget.\n",
            1000 * seconds);
    const auto alone = std::ranges::find(ranking.scores, RunMode::single, [](const Score& score) {
        return score.contender->layout.mode;
    });
    if (alone != ranking.scores.end() && alone->load.all_workers < undisturbed)
        text += fmt::format(
            "A lone thread got only {} of a CPU: measure again when the machine is quiet.\n",
            percent(alone->load.all_workers));
    return text;
}

void write_identity(JsonWriter& json, const Score& score) {
    json.text("runmode", name_of(score.contender->layout.mode));
    json.number("workers", score.contender->workers());
    json.text("placement", score.contender->placement);
}

void write_figures(JsonWriter& json, const Score& score) {
    json.open("packets_per_second");
    json.raw("mean", fmt::format("{:.0f}", score.mean));
    json.raw("margin", fmt::format("{:.0f}", score.margin));
    json.open_array("trials");
    for (const double rate : score.rates) json.raw(fmt::format("{:.0f}", rate));
    json.close_array();
    json.close();
    json.open("busy");
    json.raw("reader", fmt::format("{:.3f}", score.load.reader));
    json.raw("decode", fmt::format("{:.3f}", score.load.decode));
    json.raw("workers", fmt::format("{:.3f}", mean_worker_load(score)));
    json.raw("busiest_worker", fmt::format("{:.3f}", score.load.busiest_worker));
    json.raw("writer", fmt::format("{:.3f}", score.load.writer));
    json.close();
    json.text("limit", score.limit.stage);
}

}  // namespace

std::string TuneReport::headline() const {
    if (ranking.has_winner()) return "The fastest is " + ranking.scores.front().contender->title();
    return fmt::format("No winner: {} layouts are within the noise", ranking.leaders);
}

std::string TuneReport::as_text() const {
    const Score& chosen = ranking.scores[ranking.chosen];
    std::string text = fmt::format(
        "{}\nThe spread is the 95% confidence interval of the mean of {} rounds. Each stage shows "
        "how\n"
        "much of the time it was busy. * marks the fastest, and all that cannot be told from "
        "it.\n\n{}.\n",
        tabulate_scores(ranking), rounds(), headline());
    if (!ranking.has_winner())
        text += fmt::format("tune.yaml has the plainest of those near the top: {}.\n",
                            chosen.contender->title());
    text += fmt::format("Its limit: {}.\n", chosen.limit.explanation);
    return text + cautions(ranking, packets);
}

std::string TuneReport::as_yaml() const {
    const Score& chosen = ranking.scores[ranking.chosen];
    return fmt::format(
        "%YAML 1.1\n---\n# By hornbill tune, for {}.\n# {}.\n# This is {}: {} packets/s, "
        "+-{:.1f}%.\n{}",
        describe_machine(topology), headline(), chosen.contender->title(), with_commas(chosen.mean),
        100 * chosen.margin / chosen.mean, chosen.contender->yaml);
}

std::string TuneReport::as_json() const {
    ByteBuffer out;
    JsonWriter json{out};
    json.open();
    json.text("capture", capture);
    json.number("packets", packets);
    json.number("rounds", rounds());
    if (ranking.has_winner()) {
        json.open("winner");
        write_identity(json, ranking.scores.front());
        json.close();
    } else {
        json.raw("winner", "null");
    }
    json.open("chosen");
    write_identity(json, ranking.scores[ranking.chosen]);
    json.close();
    json.open_array("results");
    for (const Score& score : ranking.scores) {
        json.open();
        write_identity(json, score);
        write_figures(json, score);
        json.flag("within_noise_of_fastest", ranking.is_leader(score));
        write_threads(json, score.contender->layout, topology);
        json.close();
    }
    json.close_array();
    write_machine(json, topology);
    json.close_line();
    return std::string{out.view()};
}

}  // namespace hornbill
