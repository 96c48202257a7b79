#include "checks.h"

#include <fmt/core.h>
#include <jansson.h>
#include <sanitizer/asan_interface.h>

#include <ctime>

#include "base/text.h"

namespace hornbill::fuzz {

void fail(std::string_view fault, Bytes evidence) {
    fmt::print(stderr, "FAULT: {}\n{}\n", fault, printable(first(evidence, 4000)));
    std::abort();
}

void require_json_lines(Bytes lines) {
    // Jansson has no unsigned integers, and would refuse those above 2^63.
    constexpr std::size_t flags = JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL;
    while (!lines.empty()) {
        const auto [line, rest, has_end] = cut(lines, '\n');
        json_error_t error{};
        json_t* const record = json_loadb(line.data(), line.size(), flags, &error);
        // A NUL in a key is valid JSON too, which Jansson cannot hold.
        if (record == nullptr && json_error_code(&error) != json_error_null_byte_in_key)
            fail(fmt::format("invalid JSON: {}", error.text), line);
        json_decref(record);
        lines = rest;
    }
}

void touch(Bytes bytes) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only reads
    if (__asan_region_is_poisoned(const_cast<char*>(bytes.data()), bytes.size()) == nullptr) return;
    fail("a view of bytes that are not there", std::string{bytes});
}

void WorkMeter::require_proportion_to(std::size_t bytes) const {
    using namespace std::chrono_literals;
    // Instrumented code is some thirty times slower than the product.
    if (elapsed() > 1s + bytes * 50us)
        fail(fmt::format("{} ms of work for {} bytes", elapsed() / 1ms, bytes));
}

std::chrono::nanoseconds WorkMeter::now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

}  // namespace hornbill::fuzz
