#include "commands/tune/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/file.h"
#include "base/words.h"
#include "commands/layout/view.h"

namespace hornbill {
namespace {

// A stage that has no thread has no load.
std::string percent(double share) { return share > 0 ? fmt::format("{:.0f}%", 100 * share) : "-"; }

std::string whole(double number) {
    return with_commas(static_cast<std::uint64_t>(std::lround(number)));
}

std::string spell_rate(double bits) {
    if (bits >= 100e9) return whole(bits / 1e9) + " Gbit/s";
    const bool is_small = bits < 999.5e6;
    return fmt::format("{:.3g} {}bit/s", bits / (is_small ? 1e6 : 1e9), is_small ? 'M' : 'G');
}

std::string in_mebibytes(std::uint64_t bytes) {
    return whole(std::ceil(static_cast<double>(bytes) / (1U << 20U))) + " MiB";
}

double mean_worker_load(const Score& score) {
    return score.load.all_workers / static_cast<double>(score.contender->workers());
}

std::string tabulate_scores(const TuneReport& report) {
    static constexpr std::string_view columns =
        "{:<3}{:<8}{:>7}  {:<14}{:>11}{:>8}{:>9}  {:>6}{:>7}{:>8}{:>7}  {}\n";
    std::string text =
        fmt::format(columns, "", "mode", "workers", "placement", "packets/s", "Gbit/s", "spread",
                    "reader", "decode", "workers", "writer", "limit");
    if (report.is_projected()) text = fmt::format("{:>53}\n{}", "projected", text);
    const auto add_row = [&](const Score& score, std::string_view marks) {
        const Contender& contender = *score.contender;
        text += fmt::format(columns, marks, name_of(contender.layout.mode), contender.workers(),
                            contender.placement, whole(score.mean),
                            fmt::format("{:.2f}", report.bits(score.mean) / 1e9),
                            fmt::format("+-{:.1f}%", 100 * score.margin / score.mean),
                            percent(score.load.reader), percent(score.load.decode),
                            percent(mean_worker_load(score)), percent(score.load.writer),
                            score.limit.stage);
    };
    for (const Score& score : report.ranking.scores)
        add_row(score, fmt::format("{}{}", report.ranking.is_leader(score) ? '*' : ' ',
                                   score.contender->is_current() ? '>' : ' '));
    if (!report.outlook.empty()) text += "\nProjected, with a core for each worker:\n";
    for (const Score& score : report.outlook) add_row(score, "");
    return text;
}

std::string tabulate_memory(const Sizing& sizing) {
    static constexpr std::string_view columns = "   {:<26}{:>12}{:>14}\n";
    const TrafficTally& traffic = sizing.traffic;
    std::string text =
        fmt::format("{} has {} in {:.1f} s{}.\n",
                    sizing.is_partial ? "The start of the capture" : "The capture",
                    counted(traffic.packets, "packet"), traffic.seconds,
                    traffic.rate() ? ", which is " + spell_rate(*traffic.rate()) : "");
    if (sizing.scale() > 1)
        text += fmt::format("Sizes are for {:.1f} times that traffic.\n", sizing.scale());
    text += '\n' + fmt::format(columns, "memory", "its peak", "tune.yaml");
    for (const CapSize& cap : sizing.caps)
        text += fmt::format(columns, cap.setting, in_mebibytes(cap.peak),
                            cap.is_advised && sizing.fits() ? in_mebibytes(cap.size) : "unchanged");
    if (sizing.rings > 0)
        text += fmt::format(columns, "each of " + counted(sizing.rings, "ring"),
                            in_mebibytes(static_cast<std::uint64_t>(sizing.backlog)),
                            sizing.fits() ? in_mebibytes(sizing.ring) : "unchanged");
    return text;
}

std::optional<std::size_t> workers_for_rate(const TuneReport& report,
                                            std::span<const Score> scores) {
    return workers_for(scores, *report.sizing.rate / report.bits(1) / Sizing::safe_load);
}

std::string answer_rate(const TuneReport& report) {
    const Sizing& sizing = report.sizing;
    const std::string rate = spell_rate(*sizing.rate);
    const std::string_view machine = report.is_projected() ? "The described" : "This";
    const std::string_view projected = report.is_projected() ? " (projected)" : "";
    const double top = report.bits(report.ranking.scores.front().mean);
    if (const auto workers = workers_for_rate(report, report.ranking.scores))
        return fmt::format("{} needs {}{}, which are then busy {} of the time at most.\n", rate,
                           counted(*workers, "worker"), projected, percent(Sizing::safe_load));
    std::string text =
        fmt::format("{} machine cannot reach {}{}: its most is {}{}.\n", machine, rate,
                    top >= *sizing.rate ? " with headroom" : "", spell_rate(top), projected);
    if (const auto cores = workers_for_rate(report, report.outlook))
        text += fmt::format("It would take {} like these (projected).\n", counted(*cores, "core"));
    return text;
}

// What the sizes rest on, and whether they can be had.
std::string answer_memory(const TuneReport& report) {
    const Sizing& sizing = report.sizing;
    std::string text;
    if (!sizing.fits()) {
        text += fmt::format("This machine cannot hold that traffic: it needs {}, and has {}.\n",
                            in_mebibytes(sizing.memory()), in_mebibytes(*sizing.machine_memory));
    } else if (sizing.memory() > 0) {
        text += fmt::format("That traffic needs {} for caps and rings, besides the rules.\n",
                            in_mebibytes(sizing.memory()));
    }
    if (sizing.rate && !sizing.traffic.rate())
        text += "The capture is too short to have a rate, so its memory cannot be scaled.\n";
    if (sizing.is_brief && report.subject.live)
        text += "The capture ends before idle flows time out, so a sensor may hold more of them.\n";
    return text;
}

std::string answers(const TuneReport& report) {
    return (report.sizing.rate ? answer_rate(report) : "") + answer_memory(report);
}

Changes changes_of(const TuneReport& report) {
    const Sizing& sizing = report.sizing;
    Changes changes = report.ranking.choice().contender->changes;
    if (!sizing.fits()) return changes;
    for (const CapSize& cap : sizing.caps)
        if (cap.is_advised)
            changes[std::string{cap.setting}] = fmt::format("{} MiB", cap.size >> 20U);
    if (sizing.rings > 0)
        for (const std::string& name : report.subject.threading.interface_names())
            report.subject.change_item(changes, name, "ring-size", sizing.ring / 2048);
    return changes;
}

// Signs that the figures say more about the circumstances than about the layouts.
std::string cautions(const Ranking& ranking, std::uint64_t packets) {
    constexpr double shortest_telling_trial = 0.05;  // seconds
    constexpr std::uint64_t fewest_packets_for_a_worker = 5000;
    constexpr double undisturbed = 0.9;
    std::string text;
    const double seconds = static_cast<double>(packets) / ranking.scores.front().mean;
    if (seconds < shortest_telling_trial)
        text += fmt::format(
            "A trial took only {:.0f} ms, much of it to start up: use a larger capture or "
            "--budget.\n",
            1000 * seconds);
    const auto workers_of = [](const Score& score) { return score.contender->workers(); };
    if (const std::size_t most = workers_of(std::ranges::max(ranking.scores, {}, workers_of));
        packets < fewest_packets_for_a_worker * most)
        text += fmt::format(
            "With only {} packets each, {} workers look slower than they are: use a larger capture "
            "or --budget.\n",
            packets / most, most);
    const auto alone = std::ranges::find_if(ranking.scores, [](const Score& score) {
        const Contender& contender = *score.contender;
        return contender.layout.workers_read() && contender.workers() == 1 &&
               !contender.projected_cores;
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

void write_figures(JsonWriter& json, const Score& score, const TuneReport& report) {
    write_identity(json, score);
    json.flag("projected", score.contender->projected_cores.has_value());
    json.raw("bits_per_second", fmt::format("{:.0f}", report.bits(score.mean)));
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

void write_sizing(JsonWriter& json, const TuneReport& report) {
    const Sizing& sizing = report.sizing;
    const auto known = [](const auto& value) { return value ? fmt::to_string(*value) : "null"; };
    json.open("sizing");
    json.number("packets", sizing.traffic.packets);
    json.raw("capture_bits_per_second", known(sizing.traffic.rate()));
    json.raw("rate", known(sizing.rate));
    if (sizing.rate) json.raw("workers", known(workers_for_rate(report, report.ranking.scores)));
    json.number("memory", sizing.memory());
    json.flag("fits_in_memory", sizing.fits());
    json.open_array("caps");
    for (const CapSize& cap : sizing.caps) {
        json.open();
        json.text("setting", cap.setting);
        json.number("peak", cap.peak);
        json.number("size", cap.size);
        json.flag("advised", cap.is_advised && sizing.fits());
        json.close();
    }
    json.close_array();
    if (sizing.rings > 0) json.number("ring_bytes", sizing.ring);
    json.close();
}

}  // namespace

std::string TuneReport::headline() const {
    const std::string_view projected = is_projected() ? " (projected)" : "";
    if (ranking.winner() == nullptr)
        return fmt::format("No winner{}: {} layouts are within the noise", projected,
                           ranking.leaders);
    return fmt::format("The {}{} is {}",
                       ranking.leaders == 1 ? "fastest" : "plainest that beats yours", projected,
                       ranking.winner()->contender->title());
}

std::string TuneReport::basis() const {
    return fmt::format("{} for {}, on {}", is_projected() ? "Speeds are projected" : "Measured",
                       subject.title(), describe_machine(topology));
}

std::string TuneReport::as_text() const {
    const Score& chosen = ranking.choice();
    std::string text = fmt::format(
        "{}.\n\n{}\nThe spread is the 95% confidence interval of the mean of {} rounds. Each stage "
        "shows how much\nof the time it was busy. * marks all that cannot be told from the "
        "fastest, "
        "and > your layout.\n\n{}.\n",
        basis(), tabulate_scores(*this), rounds(), headline());
    text += fmt::format("tune.yaml {}: {}.\n",
                        chosen.contender->is_current() ? "keeps your layout" : "has",
                        chosen.contender->title());
    if (const Score& fastest = ranking.scores.front();
        fastest.low() > chosen.high() &&
        fastest.contender->layout.mode != chosen.contender->layout.mode)
        text +=
            fmt::format("It never sets the run mode: for files, tune and run with --runmode {}.\n",
                        name_of(fastest.contender->layout.mode));
    return fmt::format("{}Its limit: {}.\n{}\n{}\n{}", text, chosen.limit.explanation,
                       cautions(ranking, packets), tabulate_memory(sizing), answers(*this));
}

std::string TuneReport::as_yaml() const {
    const Score& chosen = ranking.choice();
    const std::string remarks = fmt::format(
        "By hornbill tune.\n{}.\n{}.\n{} {}: {}{} packets/s, {}, +-{:.1f}%.\n{}", basis(),
        headline(), chosen.contender->is_current() ? "It keeps" : "This is",
        chosen.contender->title(), is_projected() ? "projected " : "", whole(chosen.mean),
        spell_rate(bits(chosen.mean)), 100 * chosen.margin / chosen.mean, answers(*this));
    std::string yaml = "%YAML 1.1\n---\n";
    for (const Line& line : content_lines(remarks)) yaml += fmt::format("# {}\n", line.text);
    return yaml + hornbill::as_yaml(changes_of(*this));
}

std::string TuneReport::as_json() const {
    ByteBuffer out;
    JsonWriter json{out};
    json.open();
    json.text("capture", capture);
    json.text("tuned_for", subject.title());
    json.flag("projected", is_projected());
    json.number("packets", packets);
    json.number("rounds", rounds());
    if (ranking.winner() != nullptr) {
        json.open("winner");
        write_identity(json, *ranking.winner());
        json.close();
    } else {
        json.raw("winner", "null");
    }
    json.open("chosen");
    write_identity(json, ranking.choice());
    json.close();
    json.open_array("results");
    for (const Score& score : ranking.scores) {
        json.open();
        write_figures(json, score, *this);
        json.flag("configured", score.contender->is_current());
        json.flag("within_noise_of_fastest", ranking.is_leader(score));
        write_threads(json, score.contender->layout, topology);
        json.close();
    }
    json.close_array();
    json.open_array("outlook");
    for (const Score& score : outlook) {
        json.open();
        write_figures(json, score, *this);
        json.close();
    }
    json.close_array();
    write_sizing(json, *this);
    write_machine(json, topology);
    json.close_line();
    return std::string{out.view()};
}

}  // namespace hornbill
