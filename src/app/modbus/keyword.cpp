#include "app/modbus/keyword.h"

#include <algorithm>
#include <vector>

#include "app/modbus/exchange.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::modbus {
namespace {

constexpr unsigned all_categories =
    category::assigned | category::unassigned | category::user | category::reserved;

constexpr auto category_words = std::to_array<NamedValue>({
    {"assigned", category::assigned},
    {"unassigned", category::unassigned},
    {"public", category::assigned | category::unassigned},
    {"user", category::user},
    {"reserved", category::reserved},
    {"all", all_categories},
});

constexpr auto table_words = std::to_array<NamedValue>({
    {"discretes", access::discretes},
    {"coils", access::coils},
    {"input", access::input},
    {"holding", access::holding},
});

unsigned bits_of(std::string_view word, std::span<const NamedValue> words, std::string_view kind) {
    const auto found = std::ranges::find(words, trim(word), &NamedValue::name);
    if (found == words.end()) throw Error{"'{}' is not a {}", trim(word), kind};
    return static_cast<unsigned>(found->value);
}

// The parts between commas, which come in a fixed order.
class Clauses {
public:
    explicit Clauses(std::string_view text) : parts_{split(text, ',')} {}

    // What follows the word, if the next clause starts with it.
    std::optional<std::string_view> take(std::string_view word) {
        if (next_ == parts_.size() || !consume(parts_[next_], word)) return std::nullopt;
        return trim(parts_[next_++]);
    }
    void expect_end() const {
        if (parts_.empty()) throw Error{"it needs a unit, a function or an access"};
        if (next_ < parts_.size()) throw Error{"'{}' is out of place", parts_[next_]};
    }

private:
    std::vector<std::string_view> parts_;
    std::size_t next_ = 0;
};

class Query {
public:
    explicit Query(std::string_view text) {
        Clauses clauses{text};
        if (const auto unit = clauses.take("unit")) unit_.emplace(*unit, UINT16_MAX);
        if (const auto function = clauses.take("function")) {
            parse_function(*function, clauses);
        } else if (const auto access = clauses.take("access")) {
            parse_access(*access, clauses);
        }
        clauses.expect_end();
    }

    bool matches(const Message& message, Witness seen) const {
        seen.tell("unit {}, function {}", message.unit, message.code);
        if (message.form == Message::Form::diagnostic && subfunction_)
            seen.tell("subfunction {}", message.subcode);
        return (!unit_ || unit_->holds(message.unit)) && matches_function(message) &&
               (message.access() & access_) == access_ && matches_data(message, seen);
    }

private:
    void parse_function(std::string_view text, Clauses& clauses) {
        if (text.empty() || !is_digit(text[0])) {
            const bool negated = consume(text, "!");
            const unsigned named = bits_of(text, category_words, "category of functions");
            categories_ = negated ? all_categories & ~named : named;
            return;
        }
        function_ = parse_number(text, UINT8_MAX);
        if (function_ == 0U) throw Error{"function codes start at 1"};
        if (const auto subfunction = clauses.take("subfunction"))
            subfunction_ = parse_number(*subfunction, UINT16_MAX);
    }

    void parse_access(std::string_view text, Clauses& clauses) {
        const bool writes = consume(text, "write");
        if (!writes && !consume(text, "read")) throw Error{"an access is read or write"};
        access_ = (writes ? access::write : access::read) |
                  (text.empty() ? 0 : bits_of(text, table_words, "table"));
        if (writes && (access_ & (access::discretes | access::input)) != 0)
            throw Error{"'{}' cannot be written", trim(text)};

        const auto address = clauses.take("address");
        if (!address) return;
        if (address->starts_with('&')) throw Error{"an address cannot have a mask"};
        addresses_ = Comparison{*address, UINT16_MAX}.possible_values();
        const auto value = clauses.take("value");
        if (!value) return;
        if (!writes) throw Error{"only a write has a value"};
        const auto& edges = addresses_->edges();
        if (edges.size() != 2 || edges[1] != edges[0] + 1)
            throw Error{"a value needs a single address"};
        value_.emplace(*value, UINT16_MAX);
    }

    bool matches_function(const Message& message) const {
        if (categories_) return (message.category() & *categories_) != 0;
        if (subfunction_ &&
            (message.form != Message::Form::diagnostic || message.subcode != subfunction_))
            return false;
        return !function_ || function_ == message.code ||
               function_ == static_cast<unsigned>(message.function());
    }

    // Rules count addresses from 1.
    bool matches_data(const Message& message, Witness seen) const {
        if (!addresses_) return true;
        const std::optional<Span>& span =
            (access_ & access::write) != 0 ? message.written : message.read;
        if (!span || span->quantity == 0) return false;
        const std::uint64_t lowest = span->address + 1U;
        seen.tell("addresses {}-{}", lowest, lowest + span->quantity - 1);
        const auto& edges = addresses_->edges();
        const auto next_edge = std::ranges::upper_bound(edges, lowest);
        const bool overlaps = addresses_->contains(lowest) ||
                              (next_edge != edges.end() && *next_edge < lowest + span->quantity);
        if (!overlaps || !value_) return overlaps;
        const auto value = message.value_written_to(static_cast<std::uint32_t>(edges[0] - 1));
        if (value) seen.tell("value {}", *value);
        return value && value_->holds(*value);
    }

    std::optional<Comparison> unit_, value_;
    std::optional<std::uint64_t> function_, subfunction_;
    std::optional<unsigned> categories_;
    unsigned access_ = 0;
    std::optional<NumberSet> addresses_;
};

}  // namespace

TransactionTest compile_keyword(std::string_view argument) {
    const QuotedText quoted = parse_quoted(argument);
    if (quoted.negated) throw Error{"only a category of functions can be negated"};
    return [query = Query{quoted.text}](const Transaction& transaction, Direction, Witness seen) {
        const auto& [request, response] = as_exchange(transaction).messages;
        return request ? query.matches(*request, seen) : response && query.matches(*response, seen);
    };
}

}  // namespace hornbill::modbus
