// How a keyword's test tells `hornbill explain` what it has compared.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/byte_buffer.h"
#include "protocol/comparison.h"

namespace hornbill {

// A test passes each value through it: `test.holds(seen(header.opcode))`. In an ordinary run nobody
// listens, and that is one comparison with null.
class Witness {
public:
    Witness() = default;
    explicit Witness(std::vector<std::string>& values) : values_{&values} {}

    // For a value that takes work to put into words.
    explicit operator bool() const { return values_ != nullptr; }

    // A number or an enum, which is told with its name if it has one.
    template <typename Number>
    Number operator()(Number number, std::span<const NamedValue> names = {}) const {
        if (values_ != nullptr) [[unlikely]]
            keep(static_cast<std::uint64_t>(number), names);
        return number;
    }
    template <typename... Arguments>
    void tell(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) const {
        if (values_ != nullptr) [[unlikely]]
            keep(format, fmt::make_format_args(arguments...));
    }

    // A value that `append` adds to a buffer.
    template <typename Append>
    void write(Append append) const {
        if (values_ == nullptr) [[likely]]
            return;
        ByteBuffer text;
        append(text);
        tell("{}", text.view());
    }

private:
    [[gnu::cold]] void keep(std::uint64_t number, std::span<const NamedValue> names) const;
    [[gnu::cold]] void keep(fmt::string_view format, fmt::format_args arguments) const;

    std::vector<std::string>* values_ = nullptr;
};

// A function of its subjects and a witness. One that compares no value need not take the witness.
template <typename... Subjects>
class KeywordTest {
public:
    KeywordTest() = default;
    template <typename Function>
        requires(!std::derived_from<Function, KeywordTest> &&
                 std::predicate<const Function&, Subjects..., Witness>)
    // NOLINTNEXTLINE(google-explicit-constructor)
    KeywordTest(Function function) : function_{std::move(function)} {}
    template <typename Function>
        requires(!std::derived_from<Function, KeywordTest> &&
                 std::predicate<const Function&, Subjects...>)
    // NOLINTNEXTLINE(google-explicit-constructor)
    KeywordTest(Function function)
        : function_{[plain = std::move(function)](Subjects... subjects, Witness) {
              return plain(subjects...);
          }} {}

    bool operator()(Subjects... subjects, Witness seen = {}) const {
        return function_(subjects..., seen);
    }

private:
    std::function<bool(Subjects..., Witness)> function_;
};

}  // namespace hornbill
