// What every target holds the product to, besides the sanitizers' own checks.
#pragma once

#include <chrono>
#include <memory>

#include "base/bytes.h"
#include "base/counted_memory.h"

namespace hornbill::fuzz {

// Ends the run, so that libFuzzer saves the input.
[[noreturn]] void fail(std::string_view fault, Bytes evidence = {});

inline void require(bool holds, std::string_view fault) {
    if (!holds) fail(fault);
}

// Each line must be a JSON object in which no key comes twice.
void require_json_lines(Bytes lines);

// Has AddressSanitizer check that all of these bytes may be read.
void touch(Bytes bytes);

// Bytes in a block of exactly their size, so that a read before, past or after them is seen.
class Guarded {
public:
    explicit Guarded(Bytes bytes) : block_{bytes.begin(), bytes.end()} {}
    Bytes view() const { return {block_.data(), block_.size()}; }

private:
    std::vector<char> block_;
};

// This thread's time on the CPU, which a busy machine does not stretch.
class WorkMeter {
public:
    std::chrono::nanoseconds elapsed() const { return now() - start_; }
    // Fails if the work so far is out of proportion to this much input.
    void require_proportion_to(std::size_t bytes) const;

private:
    static std::chrono::nanoseconds now();

    std::chrono::nanoseconds start_ = now();
};

}  // namespace hornbill::fuzz
