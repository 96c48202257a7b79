#pragma once

#include <jansson.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "commands/test/yaml_tree.h"

namespace hornbill::rule_test {

using Json = std::shared_ptr<json_t>;

// Null if it is malformed.
Json parse_json(std::string_view text);

// One line of a `match`, such as `dns.answers[0].rrname.__endswith: .com`.
class Criterion {
public:
    enum class Test : std::uint8_t {
        equals,
        contains,
        starts_with,
        ends_with,
        is_there,
        is_absent
    };

    // `has-key` with a list gives several. Throws an Error for a faulty one.
    static std::vector<Criterion> read(const YamlNode& map);

    bool holds(const json_t* record) const;
    bool has_field(const json_t* record) const { return value_in(record) != nullptr; }
    // As it is asked for, and what a record has instead.
    std::string describe() const;
    std::string describe_miss(const json_t* record) const;
    // The value that it wants at exactly this path, as JSON.
    std::optional<std::string> wanted_at(std::string_view path) const;

private:
    Criterion(const YamlNode& place, std::string_view path, Test test, Json wanted);
    Json value_in(const json_t* record) const;

    std::string path_;
    std::vector<std::variant<std::string, std::size_t>> steps_;
    bool takes_length_ = false;
    Test test_;
    Json wanted_;
};

}  // namespace hornbill::rule_test
