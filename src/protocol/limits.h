// Each limit that can keep something from being inspected is a row in its protocol's table, and a
// parser marks a hit by the last word of its name: `transaction.hit(Limit{"max_tx"})`.
#pragma once

#include <array>
#include <span>
#include <stdexcept>
#include <string_view>

#include "base/pool.h"
#include "base/stats.h"

namespace hornbill {

// The warning follows the number of flows that have hit the limit.
constexpr CounterRow limit_row(std::string_view name, std::string_view warning,
                               std::string_view cure) {
    return {name, CounterRow::Kind::sum, warning, cure};
}

// For one whose setting is meant to leave things out.
constexpr CounterRow configured_row(std::string_view name, std::string_view noun,
                                    std::string_view setting) {
    return {name, CounterRow::Kind::configured, noun, setting};
}

// A row of the table `rows`. Any other name does not compile.
template <const auto& rows>
class LimitIn {
public:
    consteval explicit LimitIn(std::string_view word) {
        for (; index_ < rows.size(); ++index_) {
            const std::string_view name = rows[index_].name;
            if (name.substr(name.rfind('.') + 1) == word) return;
        }
        throw std::logic_error{"this limit is not in the table"};
    }

    constexpr operator const CounterRow&() const {  // NOLINT(google-explicit-constructor)
        return rows[index_];
    }

private:
    std::size_t index_ = 0;
};

// Those that hold for every protocol.
inline constexpr auto common_limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.open_frames", "flows had over 256 frames open, and the oldest was forgotten",
              "only rules on frames miss it"),
    limit_row("unseen.file_name_length",
              "flows had files with names of over 4,096 bytes, or 255 in a mail",
              "rules see the start of the name"),
    limit_row("unseen.announced_connections",
              "flows announced a connection while 16,384 were awaited",
              "the oldest is inspected as raw payload"),
    limit_row("unseen.unforeseen_connections",
              "flows announced a connection too obscurely or slowly for it to be awaited",
              "it is inspected as raw payload; add the server's port to FTP's detection-ports"),
});
using CommonLimit = LimitIn<common_limit_rows>;
// Those at which the engine stops a parser.
using EngineLimit = LimitIn<counter_table>;

inline const CounterRow* row_of(Counter counter) { return &counter_table[counter.index()]; }

// The limits that one flow has hit, in that order.
class LimitsHit {
public:
    explicit LimitsHit(Memory& memory) : rows_{&memory} {}

    [[gnu::cold]] void add(const CounterRow& row);
    std::span<const CounterRow* const> rows() const { return rows_; }

private:
    PoolVector<const CounterRow*> rows_;
};

}  // namespace hornbill
