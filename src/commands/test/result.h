#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hornbill::rule_test {

struct Result {
    enum class Status : std::uint8_t {
        passed,
        failed,
        broken,  // the test is faulty, or asks for what is not supported
        skipped,
    };

    Status status;
    std::vector<std::string> lines{};  // any reason, then warnings; to be made printable
    std::string name{};                // of its folder
    double seconds = 0;
};

inline std::size_t count_of(std::span<const Result> results, Result::Status status) {
    return static_cast<std::size_t>(std::ranges::count(results, status, &Result::status));
}

}  // namespace hornbill::rule_test
