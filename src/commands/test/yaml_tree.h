// A test.yaml as plain YAML. The configuration's loader would split its dotted keys, and does not
// tell 1 from "1".
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hornbill::rule_test {

// Each reader throws an Error with the file, line and key for a value of the wrong kind.
struct YamlNode {
    enum class Kind : std::uint8_t { plain, quoted, list, map };

    bool is_scalar() const { return kind <= Kind::quoted; }
    // These two go by YAML 1.1, in which the community's tests are written.
    bool is_null() const;
    std::optional<bool> as_flag() const;

    const std::string& text() const;
    std::uint64_t count() const;
    // Those of a list; or one value by itself.
    std::span<const YamlNode> items() const;
    // Those of a map, with any repeats.
    std::span<const YamlNode> members() const;
    const YamlNode* find(std::string_view name) const;

    // Throws an Error for another key, or one that is repeated.
    void expect_keys(std::span<const std::string_view> known) const;
    // "test.yaml:LINE: KEY: problem"
    std::string complaint(std::string_view problem) const;
    [[noreturn]] void refuse(std::string_view problem) const;

    Kind kind;
    std::string key;  // that of the list, for an item
    std::size_t line;
    std::string scalar{};
    std::vector<YamlNode> children{};
};

inline constexpr std::string_view test_file_name = "test.yaml";

YamlNode parse_yaml(std::string_view text);

}  // namespace hornbill::rule_test
