#include "engine/threading.h"

#include <algorithm>
#include <thread>

namespace hornbill {

std::size_t usable_cpus() { return std::max(std::thread::hardware_concurrency(), 1U); }

Threading read_threading(const Setting& config, std::optional<std::size_t> workers) {
    constexpr double most_workers = 1024;
    const Setting ratio = config["threading.detect-thread-ratio"];
    if (ratio.real(1) <= 0) ratio.refuse("it must be more than 0");
    const double by_ratio =
        std::clamp(ratio.real(1) * static_cast<double>(usable_cpus()), 1.0, most_workers);
    const RunMode mode = config["runmode"].choice(
        RunMode::autofp, {{"autofp", RunMode::autofp}, {"single", RunMode::single}});
    return {mode,
            mode == RunMode::single ? 1 : workers.value_or(static_cast<std::size_t>(by_ratio)),
            config["autofp-scheduler"].choice(
                true, {{"ippair", true}, {"ftp-hash", true}, {"hash", false}})};
}

}  // namespace hornbill
