#include "commands/hunt/progress.h"

#include <unistd.h>

#include <cmath>

#include "base/words.h"

namespace hornbill::hunt {
namespace {

Reading reading_of(const Folder& folder, const Step& step) {
    const std::string path = folder.of(step, "meter");
    if (!exists(path)) return {};
    std::array<char, sizeof(Reading)> bytes{};
    try {
        OpenFile{path, OpenFile::Mode::read}.read(bytes);
    } catch (const Error&) {
        return {};  // the hunt has just finished, and tidied up
    }
    return std::bit_cast<Reading>(bytes);
}

std::string_view activity_of(Step::Kind kind) {
    switch (kind) {
        case Step::Kind::survey: return "surveying";
        case Step::Kind::plan: return "planning";
        case Step::Kind::slice: return "inspecting slices";
        case Step::Kind::seam: return "inspecting flows that cross them";
        case Step::Kind::captures: return "inspecting captures";
        default: return "writing the logs";
    }
}

}  // namespace

void Meter::report(double share, std::uint64_t alerts) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_report_) return;
    next_report_ = now + std::chrono::milliseconds{hunt_.leader != 0 ? 250 : 2000};
    if (hunt_.leader != 0 && ::getppid() != hunt_.leader) throw Error{"the hunt was stopped"};
    write({share, alerts});
}

void Meter::write(const Reading& reading) const {
    ByteBuffer bytes;
    pack(bytes, reading);
    OpenFile{path_, OpenFile::Mode::overwrite}.write(bytes.view());
}

void Progress::show(std::span<const Step> left) {
    const Clock::time_point now = Clock::now();
    if (left.empty() || hunt_.options.quiet || (left.front().kind == kind_ && now < next_showing_))
        return;
    std::string line = describe(left, now);
    if (!terminal_.redraws()) {
        next_showing_ = now + std::chrono::seconds{30};
        hunt_.messages.notice("{}", line);
        return;
    }
    next_showing_ = now + std::chrono::milliseconds{500};
    line.resize(std::min(line.size(), terminal_.width() - 1));
    std::fputs(fmt::format("{}{}\r", line, terminal_.eraser()).c_str(), stderr);
    is_drawn_ = true;
}

std::string Progress::describe(std::span<const Step> left, Clock::time_point now) {
    const Step::Kind kind = left.front().kind;
    const bool is_lone = kind == Step::Kind::plan || kind == Step::Kind::merge;
    const std::size_t all = is_lone ? 1 : hunt_.manifest.tasks;
    auto done = static_cast<double>(all - left.size());
    for (const Step& step : left) done += std::fmod(reading_of(hunt_.folder, step).share, 1);
    const double share = done / static_cast<double>(all);
    if (std::exchange(kind_, kind) != kind) {
        since_ = now;
        share_then_ = share;
    }

    std::string line{activity_of(kind)};
    if (!is_lone) line += fmt::format(": {} of {}", all - left.size(), counted(all, "task"));
    const auto bytes = static_cast<double>(hunt_.manifest.bytes());
    if (kind != Step::Kind::plan)
        line += fmt::format(", {} of {}", spell_bytes(share * bytes), spell_bytes(bytes));
    if (share > share_then_) {
        const double taken = std::chrono::duration<double>{now - since_}.count();
        const auto seconds = std::lround(taken * (1 - share) / (share - share_then_));
        line +=
            fmt::format(", {}:{:02}:{:02} left", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    if (kind < Step::Kind::slice) return line;
    std::uint64_t alerts = reading_of(hunt_.folder, {Step::Kind::merge}).alerts;
    for (Step task : hunt_.tasks()) {
        if (hunt_.is_each && task.kind == Step::Kind::slice) task.kind = Step::Kind::captures;
        alerts += reading_of(hunt_.folder, task).alerts;
    }
    // Thresholds have their say only in the merge.
    return fmt::format("{}, {}{} so far", line, hunt_.is_each || alerts == 0 ? "" : "up to ",
                       counted(alerts, "alert"));
}

void Progress::erase() {
    const std::string_view eraser = terminal_.eraser();
    if (std::exchange(is_drawn_, false)) std::fwrite(eraser.data(), 1, eraser.size(), stderr);
}

}  // namespace hornbill::hunt
