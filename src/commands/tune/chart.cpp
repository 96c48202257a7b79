#include "commands/tune/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "commands/layout/view.h"

namespace hornbill {
namespace {

constexpr double chart_width = 820, chart_height = 480;
constexpr double plot_left = 80, plot_right = 630, plot_top = 76, plot_bottom = 420;

// By run mode. The colours can be told apart with any kind of colour blindness, and the shifts
// keep the error bars of one worker count from hiding each other.
struct Series {
    std::string_view colour;
    double shift;
};
constexpr std::array<Series, run_modes.size()> series_of_modes{
    {{"#555555", -8}, {"#0072b2", 0}, {"#d55e00", 8}}};

const Series& series_of(RunMode mode) { return series_of_modes.at(static_cast<std::size_t>(mode)); }

// 1, 2 or 5 times a power of ten, for at most eight gridlines.
double grid_step(double highest) {
    const double power = std::pow(10, std::floor(std::log10(highest / 8)));
    for (const double factor : {1.0, 2.0, 5.0})
        if (8 * factor * power >= highest) return factor * power;
    return 10 * power;
}

std::string abbreviated(double number) {
    if (number >= 1e6) return fmt::format("{:g} M", number / 1e6);
    return number >= 1e3 ? fmt::format("{:g} k", number / 1e3) : fmt::format("{:g}", number);
}

class Chart {
public:
    explicit Chart(const TuneReport& report) : report_{report} {
        double highest = 1;
        for (const Score& score : report.ranking.scores) {
            highest = std::max(highest, std::min(score.high(), 2 * score.mean));
            columns_[score.contender->workers()] = 0;
        }
        step_ = grid_step(highest);
        top_ = std::ceil(highest / step_) * step_;
        const double width = (plot_right - plot_left) / static_cast<double>(columns_.size());
        double centre = plot_left - (width / 2);
        for (auto& [workers, x] : columns_) x = centre += width;
    }

    std::string draw() {
        svg_ = fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
            R"( font-family="sans-serif" font-size="13">)"
            "\n"
            R"(<rect width="{0}" height="{1}" fill="white"/>)"
            "\n",
            chart_width, chart_height);
        draw_frame();
        for (const RunModeInfo& info : run_modes) draw_series(info.mode);
        const Score& chosen = report_.ranking.scores[report_.ranking.chosen];
        ring(x_of(chosen), y_of(chosen.mean));
        draw_legend();
        return svg_ + "</svg>\n";
    }

private:
    double x_of(const Score& score) const {
        return columns_.at(score.contender->workers()) +
               series_of(score.contender->layout.mode).shift;
    }
    double y_of(double rate) const {
        return std::lerp(plot_bottom, plot_top, std::clamp(rate / top_, 0.0, 1.0));
    }

    // Every text is our own, and needs no escaping.
    void label(double x, double y, std::string_view text, std::string_view attributes = "") {
        svg_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)"
                            "\n",
                            x, y, attributes, text);
    }
    void stroke(std::string_view path, std::string_view colour, std::string_view attributes = "") {
        svg_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" {}/>)"
                            "\n",
                            path, colour, attributes);
    }
    void dot(double x, double y, std::string_view colour, bool filled, std::string_view tip) {
        svg_ += fmt::format(
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" stroke="{}" fill="{}"><title>{}</title></circle>)"
            "\n",
            x, y, colour, filled ? colour : "white", tip);
    }
    void ring(double x, double y) {
        svg_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="9" stroke="black" fill="none"/>)"
                            "\n",
                            x, y);
    }
    void error_bar(double x, double low_y, double high_y, std::string_view colour) {
        stroke(fmt::format("M{:.1f} {:.1f}h8m-4 0V{:.1f}m-4 0h8", x - 4, low_y, high_y), colour);
    }

    void draw_frame() {
        label(plot_left, 30, report_.headline(), R"(font-size="17" font-weight="bold")");
        label(plot_left, 52,
              fmt::format("{} rounds of {} packets on {}", report_.rounds(), report_.packets,
                          describe_machine(report_.topology)),
              R"(fill="#555555")");
        for (int line = 0; line <= std::lround(top_ / step_); ++line) {
            const double y = y_of(line * step_);
            stroke(fmt::format("M{} {:.1f}H{}", plot_left, y, plot_right),
                   line == 0 ? "black" : "#e4e4e4");
            label(plot_left - 8, y + 4, abbreviated(line * step_), R"(text-anchor="end")");
        }
        for (const auto& [workers, x] : columns_)
            label(x, plot_bottom + 20, std::to_string(workers), R"(text-anchor="middle")");
        label((plot_left + plot_right) / 2, plot_bottom + 44, "worker threads",
              R"(text-anchor="middle")");
        label(-(plot_top + plot_bottom) / 2, 22, "packets per second",
              R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    }

    void draw_series(RunMode mode) {
        const std::string_view colour = series_of(mode).colour;
        std::map<std::size_t, const Score*> best;  // by workers
        for (const Score& score : report_.ranking.scores)
            if (score.contender->layout.mode == mode &&
                !best.try_emplace(score.contender->workers(), &score).second)
                dot(x_of(score), y_of(score.mean), colour, false, score.contender->title());
        std::string path;
        for (const auto& [workers, score] : best) {
            path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x_of(*score),
                                y_of(score->mean));
            error_bar(x_of(*score), y_of(score->low()), y_of(score->high()), colour);
            dot(x_of(*score), y_of(score->mean), colour, true, score->contender->title());
        }
        // `single` has one point, and goes on as the level that the others must beat.
        if (mode == RunMode::single) path += fmt::format("H{}", plot_right);
        stroke(path, colour, style_of(mode));
    }

    static std::string_view style_of(RunMode mode) {
        return mode == RunMode::single ? R"(stroke-dasharray="5 4")" : R"(stroke-width="2")";
    }

    void draw_legend() {
        constexpr double x = plot_right + 28;
        double y = plot_top - 16;
        const auto entry = [&](std::string_view text) { label(x + 20, (y += 24) + 4, text); };
        for (const RunModeInfo& info : run_modes) {
            entry(info.name);
            stroke(fmt::format("M{} {}h24", x - 12, y), series_of(info.mode).colour,
                   style_of(info.mode));
        }
        y += 12;
        entry("best placement");
        dot(x, y, "black", true, "");
        entry("other placements");
        dot(x, y, "black", false, "");
        entry("95% interval");
        error_bar(x, y + 7, y - 7, "black");
        entry("in tune.yaml");
        ring(x, y);
    }

    const TuneReport& report_;
    std::map<std::size_t, double> columns_;  // the x of each worker count
    double step_ = 1, top_ = 1;
    std::string svg_;
};

}  // namespace

std::string draw_chart(const TuneReport& report) { return Chart{report}.draw(); }

}  // namespace hornbill
