// The steps that have one answer for a given cursor.
#include <bit>
#include <cmath>

#include "base/text.h"
#include "codec/ber.h"
#include "detect/step_matcher.h"
#include "rules/lists/dataset.h"

namespace hornbill {
namespace {

std::uint64_t masked(std::uint64_t value, std::uint64_t mask) {
    return mask == 0 ? value : (value & mask) >> static_cast<unsigned>(std::countr_zero(mask));
}

std::uint64_t rounded_up(std::uint64_t value, std::uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

// As C's `strtoull` reads it. Returns the number of bytes used, or 0.
std::size_t read_digits(Bytes text, int base, std::uint64_t& value) {
    Bytes digits = text;
    while (!digits.empty() && is_space(digits.front())) digits.remove_prefix(1);
    const bool negative = consume(digits, "-");
    if (!negative) consume(digits, "+");
    if ((base == 0 || base == 16) && starts_with_nocase(digits, "0x") && digits.size() > 2 &&
        hex_value(digits[2])) {
        digits.remove_prefix(2);
        base = 16;
    }
    if (base == 0) base = digits.starts_with('0') ? 8 : 10;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (negative) value = 0 - value;
    return error == std::errc{} ? static_cast<std::size_t>(end - text.begin()) : 0;
}

double shannon_entropy(Bytes bytes) {
    std::array<std::uint32_t, 256> counts{};
    for (const char byte : bytes) ++counts[octet(byte)];
    double entropy = 0;
    for (const std::uint32_t count : counts) {
        const double share = static_cast<double>(count) / static_cast<double>(bytes.size());
        if (count > 0) entropy -= share * std::log2(share);
    }
    return entropy;
}

}  // namespace

std::optional<double> entropy_of(const Entropy& entropy, Bytes bytes) {
    if (entropy.offset + entropy.size > bytes.size()) return std::nullopt;
    return shannon_entropy(
        bytes.substr(entropy.offset, entropy.size == 0 ? Bytes::npos : entropy.size));
}

std::optional<StepMatcher::Number> StepMatcher::read(const NumberField& field, Bytes bytes,
                                                     std::size_t cursor) const {
    const std::int64_t start =
        (field.relative ? static_cast<std::int64_t>(cursor) : 0) + distance_of(field.offset);
    const std::int64_t size = distance_of(field.size);
    if (bytes.empty() || start < 0 || start + size > std::ssize(bytes) ||
        (!field.is_text && size > 8))
        return std::nullopt;
    const Bytes own = bytes.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(size));
    Number number{0, static_cast<std::size_t>(start + size)};
    if (field.is_text) {
        // A size of 0 means as many digits as there are.
        const std::size_t used =
            read_digits(size == 0 ? after(bytes, number.end) : own, field.text_base, number.value);
        if (used == 0) return std::nullopt;
        number.end = static_cast<std::size_t>(start) + used;
    } else {
        const bool little_endian = field.in_own_order ? little_endian_ : field.little_endian;
        for (std::size_t i = 0; i < own.size(); ++i)
            number.value = number.value << 8U | octet(own[little_endian ? own.size() - 1 - i : i]);
    }
    number.value = masked(number.value, field.mask);
    return number;
}

bool StepMatcher::passes(const ByteTest& test, const Window& window, std::size_t& cursor) const {
    const auto number = read(test.field, window.bytes, cursor);
    if (!number) return false;
    const std::uint64_t found = number->value;
    const std::uint64_t wanted = value_of(test.value);
    switch (test.test) {
        using enum ByteTest::Operator;
        case less: return (found < wanted) != test.negated;
        case at_most: return (found <= wanted) != test.negated;
        case equal: return (found == wanted) != test.negated;
        case at_least: return (found >= wanted) != test.negated;
        case greater: return (found > wanted) != test.negated;
        case bit_and: return ((found & wanted) != 0) != test.negated;
        default: return ((found ^ wanted) != 0) != test.negated;
    }
}

bool StepMatcher::passes(const ByteJump& jump, const Window& window, std::size_t& cursor) const {
    const auto number = read(jump.field, window.bytes, cursor);
    if (!number) return false;
    std::size_t from = jump.from == ByteJump::From::field_end ? number->end : 0;
    if (jump.from == ByteJump::From::end) from = window.bytes.size();
    // It wraps on purpose: a negative number in digits jumps back.
    const auto target = static_cast<std::int64_t>(
        from + rounded_up(number->value * jump.multiplier, jump.align ? 4 : 1) +
        static_cast<std::uint64_t>(jump.post_offset));
    cursor = static_cast<std::size_t>(std::max<std::int64_t>(target, 0));
    return cursor <= window.bytes.size();
}

bool StepMatcher::passes(const ByteMath& math, const Window& window, std::size_t& cursor) {
    const auto number = read(math.field, window.bytes, cursor);
    const std::uint64_t operand = value_of(math.operand);
    if (!number || (math.operation == ByteMath::Operator::divide && operand == 0)) return false;
    std::uint64_t value = number->value;
    switch (math.operation) {
        using enum ByteMath::Operator;
        case add: value += operand; break;
        case subtract: value -= operand; break;
        case multiply: value *= operand; break;
        case divide: value /= operand; break;
        case shift_left: value = operand < 64 ? value << operand : 0; break;
        case shift_right: value = operand < 64 ? value >> operand : 0; break;
    }
    variables_[math.slot] = rounded_up(masked(value, math.result_mask), math.align);
    cursor = number->end;
    return true;
}

// The relative form counts bytes from 1 and the absolute one from 0, as Suricata's guide says.
bool StepMatcher::passes(const IsDataAt& at, const Window& window, std::size_t& cursor) const {
    const std::int64_t needed =
        distance_of(at.position) + (at.relative ? static_cast<std::int64_t>(cursor) : 1);
    return (needed <= std::ssize(window.bytes)) != at.negated;
}

bool StepMatcher::passes(const BufferSize& size, const Window& window, std::size_t& /*cursor*/) {
    return size.size.holds(window.offset + window.bytes.size());
}

bool StepMatcher::passes(const Entropy& entropy, const Window& window, std::size_t& /*cursor*/) {
    const std::optional<double> measured = entropy_of(entropy, window.bytes);
    if (!measured) return false;
    const double value = *measured;
    if (flow_variables_ != nullptr)
        flow_variables_->set(entropy.name).number = std::bit_cast<std::uint64_t>(value);
    const bool inside = entropy.ends_included ? value >= entropy.low && value <= entropy.high
                                              : value > entropy.low && value < entropy.high;
    return inside != entropy.negated;
}

bool StepMatcher::passes(const Asn1& asn1, const Window& window, std::size_t& cursor) {
    constexpr std::size_t most_elements = 256;
    constexpr ber::Tag real = ber::universal(9);
    const auto is_attack = [&](const ber::Element& element) {
        const Bytes content = element.content;
        if (asn1.oversize_length && content.size() > *asn1.oversize_length) return true;
        if (element.constructed || content.empty()) return false;
        // More unused bits than there are, or a decimal number too long for a usual buffer.
        if (element.tag == ber::bit_string)
            return asn1.bitstring_overflow && octet(content[0]) > 8 * content.size();
        return asn1.double_overflow && element.tag == real && octet(content[0]) < 0x40 &&
               content.size() > 256;
    };
    const std::int64_t start =
        (asn1.relative ? static_cast<std::int64_t>(cursor) : 0) + asn1.offset;
    if (start < 0) return false;
    // The elements of every level lie in a row, if one steps into each that is constructed.
    Bytes rest = after(window.bytes, static_cast<std::size_t>(start));
    for (std::size_t count = 0; count < most_elements && !rest.empty(); ++count) {
        ber::Reader reader{rest};
        const ber::Element element = reader.next();
        if (reader.failed()) return false;
        if (is_attack(element)) return true;
        rest = element.constructed && !element.content.empty()
                   ? Bytes{element.content.begin(), rest.end()}
                   : reader.rest();
    }
    return false;
}

bool StepMatcher::passes(const DatasetLookup& lookup, const Window& window,
                         std::size_t& /*cursor*/) {
    using enum DatasetLookup::Command;
    Dataset& dataset = *lookup.dataset;
    if (window.bytes.empty() || !dataset.can_hold(window.bytes))
        return lookup.command == is_not_set && !window.bytes.empty();
    if (lookup.command == set || lookup.command == unset) {
        const Dataset::Outcome outcome =
            hosts_.use(dataset, lookup.command == set ? Dataset::Use::insert : Dataset::Use::erase,
                       window.bytes);
        if (outcome.is_full) ++counters_["unseen.dataset_memcap"];
        return outcome.has_changed;
    }
    const Dataset::Entry* entry = hosts_.use(dataset, Dataset::Use::find, window.bytes).entry;
    if (entry == nullptr || lookup.command == is_not_set)
        return entry == nullptr && lookup.command == is_not_set;
    if (lookup.context != nullptr) captures.set(lookup.context).text.assign(entry->json);
    return !lookup.reputation || lookup.reputation->holds(entry->reputation);
}

}  // namespace hornbill
