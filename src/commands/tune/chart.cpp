#include "commands/tune/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "commands/layout/view.h"

namespace hornbill {
namespace {

constexpr double chart_width = 860, chart_height = 480;
constexpr double plot_left = 80, plot_right = 630, plot_top = 86, plot_bottom = 420;

constexpr std::string_view dashed = R"(stroke-width="2" stroke-dasharray="6 5")";
constexpr std::string_view outlook_colour = "#cc79a7";
constexpr std::string_view solid = R"(stroke-width="2")";

// They can be told apart with any kind of colour blindness.
std::string_view colour_of(RunMode mode) {
    constexpr auto colours =
        std::to_array<std::string_view>({"#555555", "#0072b2", "#d55e00", "#009e73"});
    return colours.at(static_cast<std::size_t>(mode));
}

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
        double widest = 1;
        for (const auto scores : {std::span<const Score>{report.ranking.scores}, report.outlook}) {
            for (const Score& score : scores) {
                // A wild interval must not flatten the curves.
                highest = std::max(highest, std::min(score.high(), 1.25 * score.mean));
                widest = std::max(widest, static_cast<double>(score.contender->workers()));
            }
        }
        for (const Score& score : report.ranking.scores)
            modes_.insert(score.contender->layout.mode);
        step_ = grid_step(highest);
        top_ = std::ceil(highest / step_) * step_;
        // CPUs come in powers of two.
        while (8 * workers_step_ < widest) workers_step_ *= 2;
        right_ = (std::ceil(widest / workers_step_) + 0.25) * workers_step_;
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
        draw_outlook();
        for (const RunMode mode : modes_) draw_series(mode);
        const Score& chosen = report_.ranking.choice();
        ring(x_of(chosen), y_of(chosen.mean));
        draw_legend();
        return svg_ + "</svg>\n";
    }

private:
    double x_of(double workers) const { return std::lerp(plot_left, plot_right, workers / right_); }
    double x_of(const Score& score) const {
        return x_of(static_cast<double>(score.contender->workers()));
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
    // An end that is cut off has an arrow in place of its bar.
    void error_bar(double x, double low_y, double high_y, std::string_view colour,
                   bool is_cut_below = false, bool is_cut_above = false) {
        stroke(fmt::format("M{:.1f} {:.1f}V{:.1f}", x, low_y, high_y), colour);
        const auto end = [&](double y, bool is_cut, int inward) {
            if (!is_cut) return stroke(fmt::format("M{:.1f} {:.1f}h8", x - 4, y), colour);
            stroke(fmt::format("M{:.1f} {:.1f}l5 {}l5 {}", x - 5, y + inward, -inward, inward),
                   colour, R"(class="cut" stroke-width="1.5")");
        };
        end(low_y, is_cut_below, -9);
        end(high_y, is_cut_above, 9);
    }

    void draw_frame() {
        label(plot_left, 30, report_.headline(), R"(font-size="17" font-weight="bold")");
        label(plot_left, 52,
              fmt::format("{} rounds of {} packets, {} {}", report_.rounds(), report_.packets,
                          report_.is_projected() ? "projected for" : "measured on",
                          describe_machine(report_.topology)),
              R"(fill="#555555")");
        for (int line = 0; line <= std::lround(top_ / step_); ++line) {
            const double y = y_of(line * step_);
            stroke(fmt::format("M{} {:.1f}H{}", plot_left, y, plot_right),
                   line == 0 ? "black" : "#e4e4e4");
            label(plot_left - 8, y + 4, abbreviated(line * step_), R"(text-anchor="end")");
            label(plot_right + 8, y + 4, fmt::format("{:.3g}", report_.bits(line * step_) / 1e9));
        }
        label(plot_right + 8, plot_top - 14, "Gbit/s");
        for (int tick = 0; tick * workers_step_ < right_; ++tick) {
            const double x = x_of(tick * workers_step_);
            stroke(fmt::format("M{:.1f} {}v5", x, plot_bottom), "black");
            label(x, plot_bottom + 20, fmt::format("{:g}", tick * workers_step_),
                  R"(text-anchor="middle")");
        }
        label((plot_left + plot_right) / 2, plot_bottom + 44, "worker threads",
              R"(text-anchor="middle")");
        label(-(plot_top + plot_bottom) / 2, 22,
              report_.is_projected() ? "projected packets per second" : "packets per second",
              R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    }

    // By workers.
    using Curve = std::map<std::size_t, const Score*>;

    void draw_curve(const Curve& curve, std::string_view colour, bool is_projected) {
        std::string path;
        for (const auto& [workers, score] : curve) {
            path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x_of(*score),
                                y_of(score->mean));
            error_bar(x_of(*score), y_of(score->low()), y_of(score->high()), colour,
                      score->low() < 0, score->high() > top_);
            dot(x_of(*score), y_of(score->mean), colour, true, score->contender->title());
        }
        stroke(path, colour, is_projected ? dashed : solid);
    }

    void draw_outlook() {
        Curve curve;
        for (const Score& score : report_.outlook) curve[score.contender->workers()] = &score;
        if (!curve.empty()) draw_curve(curve, outlook_colour, true);
    }

    void draw_series(RunMode mode) {
        Curve best;
        for (const Score& score : report_.ranking.scores)
            if (score.contender->layout.mode == mode &&
                !best.try_emplace(score.contender->workers(), &score).second)
                dot(x_of(score), y_of(score.mean), colour_of(mode), false,
                    score.contender->title());
        draw_curve(best, colour_of(mode), report_.is_projected());
    }

    void draw_legend() {
        constexpr double x = plot_right + 84;
        double y = plot_top - 16;
        const auto entry = [&](std::string_view text) { label(x + 20, (y += 24) + 4, text); };
        const auto line = [&](std::string_view text, std::string_view colour, bool is_projected) {
            entry(text);
            stroke(fmt::format("M{} {}h28", x - 14, y), colour, is_projected ? dashed : solid);
        };
        for (const RunMode mode : modes_)
            line(name_of(mode), colour_of(mode), report_.is_projected());
        if (!report_.outlook.empty()) {
            line("projected, with a", outlook_colour, true);
            y -= 8;
            entry("core for each");
        }
        y += 12;
        entry("best placement");
        dot(x, y, "black", true, "");
        entry("other placements");
        dot(x, y, "black", false, "");
        entry("95% interval");
        error_bar(x, y + 7, y - 7, "black");
        entry("cut off");
        error_bar(x, y + 8, y - 8, "black", false, true);
        entry("chosen");
        ring(x, y);
    }

    const TuneReport& report_;
    std::set<RunMode> modes_;
    double step_ = 1, top_ = 1, workers_step_ = 1, right_ = 1;
    std::string svg_;
};

}  // namespace

std::string draw_chart(const TuneReport& report) { return Chart{report}.draw(); }

}  // namespace hornbill
