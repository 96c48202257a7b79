#include "commands/test/yaml_tree.h"

#include <yaml.h>

#include <algorithm>
#include <memory>

#include "base/bytes.h"
#include "base/error.h"
#include "base/nearest_word.h"
#include "base/text.h"

namespace hornbill::rule_test {
namespace {

bool is_spelt(const YamlNode& node, std::initializer_list<std::string_view> words) {
    return node.kind == YamlNode::Kind::plain &&
           std::ranges::any_of(words, [&](auto word) { return equals_nocase(word, node.scalar); });
}

// Text that is copied from a web page has no-break spaces, which YAML takes for letters. Between
// quotes they may be meant.
std::string with_plain_spaces(std::string_view yaml) {
    std::string plain;
    for (char quote = '\0'; !yaml.empty();) {
        if (quote == '\0' && consume(yaml, "\u00a0")) {
            plain += ' ';
            continue;
        }
        const char c = yaml.front();
        yaml.remove_prefix(1);
        plain += c;
        if (c == quote || c == '\n') {
            quote = '\0';
        } else if (quote == '\0' && (c == '"' || c == '\'')) {
            quote = c;
        }
    }
    return plain;
}

// The next document of a stream.
class YamlDocument {
public:
    explicit YamlDocument(yaml_parser_t& parser) {
        if (yaml_parser_load(&parser, &document_) != 0) return;
        if (parser.error == YAML_READER_ERROR)
            throw Error{"{}: {} at byte {}; save the file as UTF-8", test_file_name, parser.problem,
                        parser.problem_offset};
        throw Error{"{}:{}: invalid YAML: {}", test_file_name, parser.problem_mark.line + 1,
                    parser.problem != nullptr ? parser.problem : "out of memory"};
    }
    YamlDocument(const YamlDocument&) = delete;
    YamlDocument& operator=(const YamlDocument&) = delete;
    ~YamlDocument() { yaml_document_delete(&document_); }

    YamlNode root() {
        if (yaml_document_get_root_node(&document_) == nullptr)
            return {YamlNode::Kind::plain, "", 1};
        return copy(1, "", 0);
    }

private:
    // Aliases may form a loop, or double the text at each level.
    YamlNode copy(int index, const std::string& key, std::size_t depth) {
        constexpr std::size_t deepest = 32;
        constexpr std::size_t most_bytes = std::size_t{64} << 20U;
        const yaml_node_t& from = *yaml_document_get_node(&document_, index);
        YamlNode node{YamlNode::Kind::map, key, from.start_mark.line + 1};
        if (from.type == YAML_SCALAR_NODE) {
            const bool is_plain = from.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
            node.kind = is_plain ? YamlNode::Kind::plain : YamlNode::Kind::quoted;
            node.scalar = as_bytes(from.data.scalar.value, from.data.scalar.length);
        }
        bytes_ += sizeof node + key.size() + node.scalar.size();
        if (depth > deepest || bytes_ > most_bytes)
            node.refuse("it is nested or repeated too much");
        if (from.type == YAML_SEQUENCE_NODE) {
            node.kind = YamlNode::Kind::list;
            const auto& items = from.data.sequence.items;
            for (const int item : std::span{items.start, items.top})
                node.children.push_back(copy(item, key, depth + 1));
        } else if (from.type == YAML_MAPPING_NODE) {
            const auto& pairs = from.data.mapping.pairs;
            copy_members({pairs.start, pairs.top}, node, depth + 1);
        }
        return node;
    }

    void copy_members(std::span<const yaml_node_pair_t> pairs, YamlNode& map, std::size_t depth) {
        std::vector<YamlNode> merged;
        for (const yaml_node_pair_t& pair : pairs) {
            const YamlNode key = copy(pair.key, map.key, depth);
            YamlNode value = copy(pair.value, key.text(), depth);
            value.line = key.line;
            (is_spelt(key, {"<<"}) ? merged : map.children).push_back(std::move(value));
        }
        for (const YamlNode& sources : merged)
            for (const YamlNode& source : sources.items())
                for (const YamlNode& member : source.members())
                    if (map.find(member.key) == nullptr) map.children.push_back(member);
    }

    yaml_document_t document_{};
    std::size_t bytes_ = 0;
};

}  // namespace

bool YamlNode::is_null() const { return is_spelt(*this, {"", "~", "null"}); }

std::optional<bool> YamlNode::as_flag() const {
    if (is_spelt(*this, {"true", "yes", "on"})) return true;
    if (is_spelt(*this, {"false", "no", "off"})) return false;
    return std::nullopt;
}

const std::string& YamlNode::text() const {
    if (!is_scalar() || is_null()) refuse("expected one value");
    return scalar;
}

std::uint64_t YamlNode::count() const {
    const auto number = parse_integer<std::uint64_t>(text());
    if (!number) refuse(fmt::format("expected a whole number, not '{}'", scalar));
    return *number;
}

std::span<const YamlNode> YamlNode::items() const {
    if (kind == Kind::list || is_null()) return children;
    return {this, 1};
}

std::span<const YamlNode> YamlNode::members() const {
    if (kind != Kind::map && !is_null()) refuse("expected lines of `key: value`");
    return children;
}

const YamlNode* YamlNode::find(std::string_view name) const {
    const std::span<const YamlNode> all = members();
    const auto found = std::ranges::find(all, name, &YamlNode::key);
    return found == all.end() ? nullptr : &*found;
}

void YamlNode::expect_keys(std::span<const std::string_view> known) const {
    for (const YamlNode& member : members()) {
        if (std::ranges::count(known, member.key) == 0)
            member.refuse("it is unknown or not supported here" +
                          suggestion_for(member.key, known));
        if (find(member.key) != &member) member.refuse("it is given twice");
    }
}

std::string YamlNode::complaint(std::string_view problem) const {
    return fmt::format("{}:{}: {}{}{}", test_file_name, line, key, key.empty() ? "" : ": ",
                       problem);
}

void YamlNode::refuse(std::string_view problem) const { throw Error{"{}", complaint(problem)}; }

YamlNode parse_yaml(std::string_view text) {
    const std::string yaml = with_plain_spaces(text);
    yaml_parser_t parser{};
    yaml_parser_initialize(&parser);
    const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> owner{&parser,
                                                                         yaml_parser_delete};
    yaml_parser_set_input_string(&parser, as_octets(yaml.data()), yaml.size());
    YamlNode root = YamlDocument{parser}.root();
    if (const YamlNode more = YamlDocument{parser}.root(); !more.is_null())
        more.refuse("a second document starts here; a folder has one test");
    return root;
}

}  // namespace hornbill::rule_test
