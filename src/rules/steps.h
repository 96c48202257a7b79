// What a rule asks of one buffer: a list of steps, each of which may move a cursor.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "protocol/comparison.h"
#include "protocol/flow_variables.h"
#include "rules/option_set.h"

namespace hornbill {

class Dataset;
class Regex;
struct Step;
using Steps = std::vector<Step>;

inline constexpr std::size_t most_byte_variables = 32;
inline constexpr std::size_t most_replacements = 32;

// A number in the rule, or the slot of one that `byte_extract` or `byte_math` reads from traffic.
// Packed, it takes a third off every step.
struct [[gnu::packed]] Operand {
    std::int64_t value = 0;
    bool is_variable = false;
};

struct Content {
    bool is_relative() const { return distance || within; }
    bool has_variable_place() const {
        return (offset && offset->is_variable) || (depth && depth->is_variable);
    }

    std::string pattern;  // in lower case if `nocase`
    std::optional<Operand> offset, depth, distance, within;
    bool nocase = false;
    bool negated = false;
    bool ends_with = false;
    bool fast_pattern = false;
    bool retry = false;            // a later step may pass with a later occurrence
    bool amid_variable = false;    // it or a later step reads one that an earlier step sets
    std::uint8_t replacement = 0;  // which of its rule's takes its place, counting from 1
};

struct Pcre {
    struct Capture {
        std::uint32_t group;
        const VariableName* name;
    };

    const Regex* regex;
    std::vector<Capture> captures;
    bool negated = false;
    bool relative = false;
    bool retry = false;
};

// Where and how the `byte_*` keywords read their number.
struct NumberField {
    Operand size, offset;
    std::uint64_t mask = 0;      // if not 0, the result is also shifted down to its lowest bit
    std::uint8_t text_base = 0;  // 8, 10 or 16 for a number in digits
    bool is_text = false;
    bool relative = false;
    bool little_endian = false;
    bool in_own_order = false;  // that of the transaction
};

struct ByteTest {
    enum class Operator : std::uint8_t {
        less,
        at_most,
        equal,
        at_least,
        greater,
        bit_and,
        bit_xor
    };

    NumberField field;
    Operand value;
    Operator test = Operator::equal;
    bool negated = false;
};

struct ByteJump {
    enum class From : std::uint8_t { field_end, beginning, end };

    NumberField field;
    std::uint64_t multiplier = 1;
    std::int64_t post_offset = 0;
    From from = From::field_end;
    bool align = false;
};

// `byte_math`, and `byte_extract`, which is a multiplication.
struct ByteMath {
    enum class Operator : std::uint8_t { add, subtract, multiply, divide, shift_left, shift_right };

    NumberField field;
    Operand operand{1};
    std::uint64_t result_mask = 0;
    std::uint64_t align = 1;
    std::size_t slot = 0;
    Operator operation = Operator::multiply;
};

struct IsDataAt {
    Operand position;
    bool relative = false;
    bool negated = false;
};

struct BufferSize {
    Comparison size;
};

struct Base64Decode {
    Steps steps;  // on the decoded bytes
    std::size_t size = 0;
    std::size_t offset = 0;
    bool relative = false;
};

struct Entropy {
    const VariableName* name;  // under which the value is logged
    std::size_t size = 0;      // 0 for all
    std::size_t offset = 0;
    double low = 0, high = 0;
    bool ends_included = true;
    bool negated = false;
};

// Looks for the tricks that attacks on ASN.1 parsers play.
struct Asn1 {
    std::optional<std::uint64_t> oversize_length;
    std::int64_t offset = 0;
    bool relative = false;
    bool bitstring_overflow = false;
    bool double_overflow = false;
};

struct DatasetLookup {
    enum class Command : std::uint8_t { is_set, is_not_set, set, unset };

    Dataset* dataset;
    Command command = Command::is_set;
    std::optional<Comparison> reputation{};
    const VariableName* context = nullptr;  // the key for the entry's JSON in the alert
};

struct Step : std::variant<Content, Pcre, ByteTest, ByteJump, ByteMath, IsDataAt, BufferSize,
                           Base64Decode, Entropy, Asn1, DatasetLookup> {
    using variant::variant;

    variant& base() { return *this; }
    const variant& base() const { return *this; }

    OptionSet origin;
};

using ByteVariables = std::bitset<most_byte_variables>;

// Sets `retry` and `amid_variable` once the list is complete. Returns the variables that it reads
// without having set them, with those of `read_later`.
ByteVariables plan_retries(Steps& steps, ByteVariables read_later = {});

}  // namespace hornbill
