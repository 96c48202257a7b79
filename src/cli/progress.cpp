#include "cli/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/words.h"

namespace hornbill {
namespace {

std::string progress_bar(double share) {
    constexpr std::size_t width = 20;
    return fmt::format("{:3.0f}% [{:<{}}]  ", std::floor(100 * share),
                       std::string(static_cast<std::size_t>(share * width), '#'), width);
}

std::string spell_time_left(double seconds) {
    const auto whole = static_cast<std::uint64_t>(std::ceil(seconds));
    return fmt::format("  {}:{:02} left", whole / 60, whole % 60);
}

}  // namespace

void ProgressLine::show(const ReadProgress& progress) {
    const Clock::time_point now = Clock::now();
    if (now < next_drawing_) return;
    next_drawing_ = now + std::chrono::milliseconds{200};
    if (!started_) started_ = now;

    const double seconds = std::chrono::duration<double>{now - *started_}.count();
    const auto done = static_cast<double>(progress.bytes);
    const double all = std::max(static_cast<double>(progress.all_bytes.value_or(0)), done);
    const bool knows_end = progress.all_bytes && done > 0;
    std::string line = knows_end ? progress_bar(done / all) : "";
    line += fmt::format("{} packets", with_commas(progress.packets));
    if (seconds > 0) line += fmt::format("  {}/s", spell_bytes(done / seconds));
    if (seconds > 0 && knows_end) line += spell_time_left((all - done) * seconds / done);
    // A line that wraps could not be drawn over.
    line.resize(std::min(line.size(), terminal_.width() - 1));
    std::fputs(fmt::format("{}{}\r", line, terminal_.eraser()).c_str(), stderr);
}

void ProgressLine::erase() {
    const std::string_view eraser = terminal_.eraser();
    if (std::exchange(started_, std::nullopt)) std::fwrite(eraser.data(), 1, eraser.size(), stderr);
}

}  // namespace hornbill
