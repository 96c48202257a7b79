// How a run ends, whether well or not.
#pragma once

#include <exception>
#include <functional>

#include "cli/logging.h"
#include "engine/pipeline.h"

namespace hornbill {

// In words for the user. It takes no memory.
const char* reason_of(const std::exception& failure);

// Where no one can catch it, running out of memory then ends the process with status 1.
void exit_on_uncaught_lack_of_memory();

struct RunParts {
    const Settings& settings;
    Pipeline& pipeline;
    LogWriter& logs;
    BlindSpots& limits;
};

// Calls `work`, which runs the pipeline, and then `sum_up` if all is well. Whatever fails, the logs
// are closed, the datasets saved and the closing warnings given; then the first failure is thrown.
void see_through(const RunParts& run, const std::function<void()>& work,
                 const std::function<void(const Stats&)>& sum_up, Messages& messages);

}  // namespace hornbill
