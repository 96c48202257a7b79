#include "cli/ending.h"

#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

#include "cli/rule_advice.h"
#include "cli/setup.h"

namespace hornbill {

const char* reason_of(const std::exception& failure) {
    return dynamic_cast<const std::bad_alloc*>(&failure) == nullptr
               ? failure.what()
               : "out of memory; allow the process more, or use fewer --threads or lower memcaps";
}

void exit_on_uncaught_lack_of_memory() {
    static const std::terminate_handler usual = std::get_terminate();
    std::set_terminate([] {
        try {
            if (const std::exception_ptr failure = std::current_exception())
                std::rethrow_exception(failure);
        } catch (const std::bad_alloc& failure) {
            std::fprintf(stderr, "hornbill: error: %s\n", reason_of(failure));
            std::_Exit(1);
        } catch (...) {
            usual();
        }
        usual();
    });
}

void see_through(const RunParts& run, const std::function<void()>& work,
                 const std::function<void(const Stats&)>& sum_up, Messages& messages) {
    std::exception_ptr first_failure;
    std::string_view first_reason;  // that exception's own
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (const std::exception& failure) {
            if (!first_failure) {
                first_failure = std::current_exception();
                first_reason = reason_of(failure);
            } else if (reason_of(failure) != first_reason) {
                messages.error("{}", reason_of(failure));
            }
        }
    };
    attempt(work);
    attempt([&] { save_datasets(run.settings); });
    attempt([&] { run.logs.close(); });
    Stats stats;
    attempt([&] { stats = run.pipeline.totals(); });
    if (!first_failure) attempt([&] { sum_up(stats); });
    // The warnings come last, where they are seen.
    attempt([&] {
        advise_on_networks(run.settings, stats, messages);
        run.limits.warn_of_all(stats);
    });
    if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace hornbill
