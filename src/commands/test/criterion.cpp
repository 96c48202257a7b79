#include "commands/test/criterion.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/bytes.h"
#include "base/nearest_word.h"
#include "base/text.h"

namespace hornbill::rule_test {
namespace {

using Test = Criterion::Test;

constexpr std::array<std::string_view, 5> operator_names{"__contains", "__find", "__startswith",
                                                         "__endswith", "__len"};
constexpr std::array operator_tests{Test::contains, Test::contains, Test::starts_with,
                                    Test::ends_with, Test::equals};
// With `count: 0`, a slip in one of these would pass for ever.
constexpr std::array<std::string_view, 5> commonest_keys{"has-key", "not-has-key", "event_type",
                                                         "alert.signature_id", "alert.signature"};
constexpr std::array<std::string_view, 3> slips_for_sid{"sid", "alert.sid", "signature_id"};
constexpr std::array<std::string_view, 4> commonest_types{"alert", "anomaly", "drop", "fileinfo"};

void refuse_slip(const YamlNode& member) {
    const auto refuse_unless = [&](std::string_view word, std::optional<std::string_view> meant) {
        if (meant && *meant != word)
            member.refuse(fmt::format("no record has '{}'; did you mean '{}'?", word, *meant));
    };
    const std::string& key = member.key;
    refuse_unless(key, std::ranges::count(slips_for_sid, key) > 0
                           ? "alert.signature_id"
                           : nearest_word(key, commonest_keys));
    if (key == "event_type")
        refuse_unless(member.scalar, nearest_word(member.scalar, commonest_types));
    if (member.kind == YamlNode::Kind::plain &&
        (member.scalar.starts_with("\u201c") || member.scalar.starts_with("\u2018")))
        member.refuse("curly quotes are a part of the text; use straight ones");
}

Json own(json_t* json) { return {json, json_decref}; }

Bytes string_of(const json_t* json) { return {json_string_value(json), json_string_length(json)}; }

std::string spell(const json_t* json) {
    constexpr std::size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(16);
    std::string text(json_dumpb(json, nullptr, 0, flags), '\0');
    json_dumpb(json, text.data(), text.size(), flags);
    return text;
}

// YAML 1.1's: with underscores, `0x` or a leading zero for octal; and a real has a point.
json_t* number_from(std::string text) {
    std::string_view digits = text;
    const bool negative = consume(digits, "-");
    if (!negative) consume(digits, "+");
    if (digits.empty() || !is_digit(digits.front())) return nullptr;
    text = std::string{digits};
    std::erase(text, '_');
    digits = text;
    const bool is_real = digits.find('.') != std::string_view::npos;
    const int base = consume(digits, "0x") ? 16 : (digits.starts_with('0') ? 8 : 10);
    if (const auto whole = parse_integer<std::uint64_t>(digits, base)) {
        if (*whole > INT64_MAX) return json_real(static_cast<double>(*whole) * (negative ? -1 : 1));
        return json_integer(static_cast<json_int_t>(*whole) * (negative ? -1 : 1));
    }
    double real = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), real);
    if (!is_real || base == 16 || error != std::errc{} || end != digits.end()) return nullptr;
    return json_real(negative ? -real : real);
}

json_t* json_from(const YamlNode& node) {
    if (node.is_null()) return json_null();
    if (const std::optional<bool> flag = node.as_flag()) return json_boolean(*flag);
    if (node.kind == YamlNode::Kind::plain)
        if (json_t* number = number_from(node.scalar)) return number;
    if (node.is_scalar()) return json_stringn(node.scalar.data(), node.scalar.size());
    json_t* json = node.kind == YamlNode::Kind::list ? json_array() : json_object();
    for (const YamlNode& child : node.children) {
        if (json_is_array(json)) {
            json_array_append_new(json, json_from(child));
        } else {
            json_object_set_new(json, child.key.c_str(), json_from(child));
        }
    }
    return json;
}

// 1 is 1.0, but not "1".
bool is_equal(const json_t* one, const json_t* other) {
    if (json_is_number(one) && json_is_number(other) && json_typeof(one) != json_typeof(other))
        return json_number_value(one) == json_number_value(other);
    return json_equal(one, other) != 0;
}

bool contains(const json_t* whole, const json_t* part) {
    for (std::size_t index = 0; index < json_array_size(whole); ++index)
        if (is_equal(json_array_get(whole, index), part)) return true;
    if (!json_is_string(part)) return false;
    if (json_is_object(whole)) return json_object_get(whole, json_string_value(part)) != nullptr;
    return json_is_string(whole) && string_of(whole).find(string_of(part)) != Bytes::npos;
}

Json length_of(const json_t* json) {
    std::size_t length = json_array_size(json) + json_object_size(json);
    if (json_is_string(json)) {
        const auto starts_character = [](char byte) { return (octet(byte) & 0xc0U) != 0x80; };
        length = static_cast<std::size_t>(std::ranges::count_if(string_of(json), starts_character));
    } else if (!json_is_array(json) && !json_is_object(json)) {
        return nullptr;
    }
    return own(json_integer(static_cast<json_int_t>(length)));
}

}  // namespace

Json parse_json(std::string_view text) {
    json_error_t error{};
    json_t* json = json_loadb(text.data(), text.size(), JSON_ALLOW_NUL, &error);
    // EVE has unsigned 64-bit numbers, and Jansson's are signed.
    if (json == nullptr && json_error_code(&error) == json_error_numeric_overflow)
        json =
            json_loadb(text.data(), text.size(), JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    return own(json);
}

std::vector<Criterion> Criterion::read(const YamlNode& map) {
    std::vector<Criterion> all;
    for (const YamlNode& member : map.members()) {
        const std::string& key = member.key;
        refuse_slip(member);
        if (key == "has-key" || key == "not-has-key") {
            if (member.items().empty()) member.refuse("expected the name of a field");
            for (const YamlNode& path : member.items())
                all.push_back({member, path.text(),
                               key == "has-key" ? Test::is_there : Test::is_absent, nullptr});
            continue;
        }
        const Json wanted = own(json_from(member));
        if (!is_equal(wanted.get(), own(json_from(*map.find(key))).get()))
            member.refuse("it is given twice, with different values");
        all.push_back({member, key, Test::equals, wanted});
    }
    return all;
}

Criterion::Criterion(const YamlNode& place, std::string_view path, Test test, Json wanted)
    : path_{path}, test_{test}, wanted_{std::move(wanted)} {
    const std::vector<std::string_view> words = split(path, '.');
    for (const std::string_view& word : words) {
        if (word.starts_with("__")) {
            const auto* const name = std::ranges::find(operator_names, word);
            if (name == operator_names.end())
                place.refuse(fmt::format("'{}' is unknown or not supported{}", word,
                                         suggestion_for(word, operator_names)));
            if (&word != &words.back() || test != Test::equals)
                place.refuse(fmt::format("'{}' can only end a key", word));
            test_ = operator_tests.at(static_cast<std::size_t>(name - operator_names.begin()));
            takes_length_ = word == "__len";
            continue;
        }
        const std::vector<std::string_view> parts = split(word, '[');
        if (parts.empty() || parts.front().empty()) place.refuse("a name is missing in the path");
        steps_.emplace_back(std::string{parts.front()});
        for (const std::string_view part : std::span{parts}.subspan(1)) {
            const auto index = parse_integer<std::size_t>(first(part, part.size() - 1));
            if (!index || !part.ends_with(']')) place.refuse("expected an index such as [0]");
            steps_.emplace_back(*index);
        }
    }
    if (steps_.empty()) place.refuse("expected the name of a field");
    if ((test_ == Test::starts_with || test_ == Test::ends_with) && !json_is_string(wanted_.get()))
        place.refuse("expected text; put it in quotes");
}

// A null is as good as nothing.
Json Criterion::value_in(const json_t* record) const {
    json_t* found = nullptr;
    for (const auto& step : steps_) {
        const auto* name = std::get_if<std::string>(&step);
        record = found = name != nullptr ? json_object_get(record, name->c_str())
                                         : json_array_get(record, std::get<std::size_t>(step));
    }
    if (takes_length_) return length_of(found);
    return json_is_null(found) ? nullptr : own(json_incref(found));
}

bool Criterion::holds(const json_t* record) const {
    const Json value = value_in(record);
    if (!value)
        return test_ == Test::is_absent || (test_ == Test::equals && json_is_null(wanted_.get()));
    const bool is_text = json_is_string(value.get());
    switch (test_) {
        case Test::equals: return is_equal(value.get(), wanted_.get());
        case Test::contains: return contains(value.get(), wanted_.get());
        case Test::starts_with:
            return is_text && string_of(value.get()).starts_with(string_of(wanted_.get()));
        case Test::ends_with:
            return is_text && string_of(value.get()).ends_with(string_of(wanted_.get()));
        default: return test_ == Test::is_there;
    }
}

std::string Criterion::describe() const {
    if (wanted_) return fmt::format("{}: {}", path_, spell(wanted_.get()));
    return fmt::format("{}has-key: {}", test_ == Test::is_absent ? "not-" : "", path_);
}

std::string Criterion::describe_miss(const json_t* record) const {
    const Json value = value_in(record);
    return fmt::format("{}  <- it is {}", describe(), value ? spell(value.get()) : "absent");
}

std::optional<std::string> Criterion::wanted_at(std::string_view path) const {
    if (path != path_ || !wanted_) return std::nullopt;
    return spell(wanted_.get());
}

}  // namespace hornbill::rule_test
