#include "commands/tune/sizing.h"

#include <charconv>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

constexpr double mebibyte = 1U << 20U;

// Twice as much, in whole MiB.
std::uint64_t with_headroom(double bytes) {
    return static_cast<std::uint64_t>(std::ceil(std::min(2 * bytes, 0x1p56) / mebibyte) * mebibyte);
}

}  // namespace

double parse_rate(std::string_view text) {
    double number = 0;
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
    const std::string unit = lowercase(trim({end, text.end()}));
    const std::size_t prefix = unit.empty() ? std::string::npos : Bytes{"kmgt"}.find(unit.front());
    const std::string_view rest = after(unit, 1);
    if (error != std::errc{} || prefix == std::string::npos || !(number > 0 && number < 1e6) ||
        (!rest.empty() && rest != "bit" && rest != "bit/s" && rest != "bps"))
        throw Error{"--rate: '{}' is not a number of bits per second, such as 10G or 800M", text};
    return number * std::pow(1000, static_cast<double>(prefix + 1));
}

double TrafficTally::add(const CapturedPacket& packet) {
    constexpr double longest_pause = 10;
    const Time before = latest.value_or(packet.time);
    const double step = std::chrono::duration<double>{packet.time - before}.count();
    // After a wild date the clock is taken up again where it was.
    latest = step < -longest_pause ? packet.time : std::max(before, packet.time);
    ++packets;
    wire_bytes += packet.wire_size;
    seconds += std::clamp(step, 0.0, longest_pause);
    return seconds;
}

std::optional<double> TrafficTally::rate() const {
    if (seconds < 0.01) return std::nullopt;
    return 8 * static_cast<double>(wire_bytes) / seconds;
}

void Backlogs::add(std::size_t socket, double at, double bytes) {
    Level& ring = rings_[socket];
    ring = {std::max(ring.bytes - (speed_ * (at - ring.at)), 0.0) + bytes, at};
    worst_ = std::max(worst_, ring.bytes);
}

CapSize::CapSize(std::string_view key, std::uint64_t limit, std::uint64_t most_used, double scale)
    : setting{key},
      peak{most_used},
      size{with_headroom(static_cast<double>(most_used) * scale)},
      // A cap is lowered only on good evidence.
      is_advised{size > limit || (peak >= 1U << 20U && size >= 8U << 20U)} {}

std::uint64_t ring_size_for(double backlog, double inflow) {
    constexpr double stall = 0.1;  // seconds
    constexpr std::uint64_t largest = std::uint64_t{1} << 30U;
    return std::min(with_headroom(std::max(backlog, stall * inflow)), largest);
}

std::optional<std::size_t> workers_for(std::span<const Score> scores, double packets_per_second) {
    std::map<std::size_t, double> best;
    for (const Score& score : scores) {
        double& speed = best[score.contender->workers()];
        speed = std::max(speed, score.mean);
    }
    std::pair<std::size_t, double> slower{0, 0};
    for (const auto& [workers, speed] : best) {
        if (speed >= packets_per_second) {
            const double share = (packets_per_second - slower.second) / (speed - slower.second);
            return slower.first + static_cast<std::size_t>(std::ceil(
                                      share * static_cast<double>(workers - slower.first)));
        }
        slower = {workers, speed};
    }
    return std::nullopt;
}

std::uint64_t Sizing::memory() const {
    std::uint64_t total = ring * rings;
    for (const CapSize& cap : caps) total += cap.size;
    return total;
}

}  // namespace hornbill
