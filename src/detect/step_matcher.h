#pragma once

#include <array>
#include <span>

#include "detect/host_state.h"
#include "protocol/body.h"
#include "rules/steps.h"
#include "rules/toolbox.h"

namespace hornbill {

class MatchObserver;

// Of the bytes that the step names, if they are there.
std::optional<double> entropy_of(const Entropy& entropy, Bytes bytes);

// Runs a rule's steps on a buffer, going back to later occurrences where that can help.
class StepMatcher final : public Toolbox {
    Pool pool_;

public:
    StepMatcher(std::size_t most_tries, HostState& hosts, DetectCounters& counters,
                MatchObserver* observer = nullptr)
        : most_tries_{most_tries == 0 ? SIZE_MAX : most_tries},
          first_pause_{observer != nullptr ? 0 : most_tries_},
          observer_{observer},
          hosts_{hosts},
          counters_{counters} {}

    // Forgets what the last rule captured.
    void begin_rule(const Rule& rule, FlowVariables* flow_variables, bool little_endian = false) {
        rule_ = &rule;
        flow_variables_ = flow_variables;
        little_endian_ = little_endian;
        captures.clear();
    }
    bool matches(const Steps& steps, const Window& window);
    // Of the rule whose steps have just matched.
    bool passes_scripts(const PacketContext& context, const Transaction* transaction);

    void wait_for_turn() override { hosts_.wait_for_turn(); }
    void count(Counter counter) override { ++counters_[counter]; }
    void count_for_rule(Counter counter, std::uint32_t sid) override {
        counters_.count_for_rule(counter, sid);
    }

    // To be kept if the whole rule matches. The text for an alert is JSON.
    FlowVariables captures{pool_};
    // Where the latest match had the content of each of its rule's replacements.
    std::array<std::size_t, most_replacements> replaced_at{};

private:
    enum class Outcome : std::uint8_t {
        match,
        no_match,
        hopeless,  // no other cursor would do either
    };
    using Rest = std::span<const Step>;

    // Recursion goes as deep as the rule is long, whatever the input.
    Outcome run(Rest steps, const Window& window, std::size_t cursor);
    [[gnu::cold]] void give_up(Counter limit);
    // Tells an observer of the step. Returns whether another try is allowed.
    [[gnu::cold]] bool pause(const Step& next, const Window& window, std::size_t cursor);

    Outcome step(const Content& content, Rest rest, const Window& window, std::size_t cursor);
    Outcome step(const Pcre& pcre, Rest rest, const Window& window, std::size_t cursor);
    Outcome step(const Base64Decode& decode, Rest rest, const Window& window, std::size_t cursor);
    // The steps that have one answer. These may move the cursor.
    template <typename Simple>
    Outcome step(const Simple& simple, Rest rest, const Window& window, std::size_t cursor) {
        return passes(simple, window, cursor) ? run(rest, window, cursor) : Outcome::no_match;
    }
    bool passes(const ByteTest& test, const Window& window, std::size_t& cursor) const;
    bool passes(const ByteJump& jump, const Window& window, std::size_t& cursor) const;
    bool passes(const ByteMath& math, const Window& window, std::size_t& cursor);
    bool passes(const IsDataAt& at, const Window& window, std::size_t& cursor) const;
    static bool passes(const BufferSize& size, const Window& window, std::size_t& cursor);
    bool passes(const Entropy& entropy, const Window& window, std::size_t& cursor);
    static bool passes(const Asn1& asn1, const Window& window, std::size_t& cursor);
    bool passes(const DatasetLookup& lookup, const Window& window, std::size_t& cursor);

    struct Number {
        std::uint64_t value;
        std::size_t end;
    };
    struct Range {
        std::size_t from, to;
    };
    std::optional<Number> read(const NumberField& field, Bytes bytes, std::size_t cursor) const;
    Range range_of(const Content& content, const Window& window, std::size_t cursor) const;
    void capture(const Pcre& pcre, Bytes context);

    std::uint64_t value_of(const Operand& operand) const {
        const auto value = static_cast<std::uint64_t>(operand.value);
        return operand.is_variable ? variables_[value] : value;
    }
    // As a distance, small enough to add without overflow and too large for any buffer.
    std::int64_t distance_of(const Operand& operand) const {
        if (!operand.is_variable) return operand.value;
        return static_cast<std::int64_t>(std::min<std::uint64_t>(value_of(operand), UINT32_MAX));
    }

    std::size_t most_tries_;
    // The limit and an observer share one comparison: from this try on, each step pauses.
    std::size_t first_pause_;
    std::size_t tries_ = 0;
    MatchObserver* observer_;
    HostState& hosts_;
    DetectCounters& counters_;
    const Rule* rule_ = nullptr;
    bool little_endian_ = false;  // for the option `dce`
    FlowVariables* flow_variables_ = nullptr;
    std::array<std::uint64_t, most_byte_variables> variables_{};
};

}  // namespace hornbill
