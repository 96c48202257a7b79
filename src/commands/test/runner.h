#pragma once

#include <functional>
#include <span>
#include <string>

#include "commands/test/result.h"

namespace hornbill::rule_test {

struct Runner {
    // Each test gets a process, so that its folder, its environment, a crash or a hang stay its
    // own. Where there is Landlock, that process can write nothing and start no program. `report`
    // gets the results in the order of the folders. The caller must have only one thread.
    void run(std::span<const std::string> folders, const std::function<void(Result)>& report) const;

    std::function<Result()> test;  // is called in the folder
    std::size_t jobs;
    unsigned most_seconds;
};

}  // namespace hornbill::rule_test
