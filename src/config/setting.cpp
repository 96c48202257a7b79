#include "config/setting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {

bool same_key(std::string_view a, std::string_view b) {
    const auto hyphenated = [](char c) { return c == '_' ? '-' : c; };
    return std::ranges::equal(a, b, {}, hyphenated, hyphenated);
}

const ConfigNode* ConfigNode::find(std::string_view child_name) const {
    for (const auto& child : children)
        if (same_key(child->name, child_name)) return child.get();
    return nullptr;
}

ConfigNode& ConfigNode::find_or_add(std::string_view child_name) {
    for (const auto& child : children)
        if (same_key(child->name, child_name)) return *child;
    children.push_back(std::make_unique<ConfigNode>());
    children.back()->name = child_name;
    return *children.back();
}

ConfigNode& ConfigNode::add_item() {
    children.push_back(std::make_unique<ConfigNode>());
    children.back()->name = std::to_string(children.size() - 1);
    return *children.back();
}

Setting Setting::child(const ConfigNode* node, std::string_view name) const {
    return {node, path_.empty() ? std::string{name} : fmt::format("{}.{}", path_, name)};
}

Setting Setting::operator[](std::string_view path) const {
    const ConfigNode* node = node_;
    for (const std::string_view name : split(path, '.'))
        if (node != nullptr) node = node->find(name);
    return child(node, path);
}

std::vector<Setting> Setting::children() const {
    std::vector<Setting> all;
    if (present())
        for (const auto& node : node_->children) all.push_back(child(node.get(), node->name));
    return all;
}

std::vector<std::pair<std::string, Setting>> Setting::named_items() const {
    std::vector<std::pair<std::string, Setting>> items;
    for (const Setting& item : children()) {
        const std::vector<Setting> members = item.children();
        if (item.has_value()) {
            items.emplace_back(item.text(), item[item.text()]);
        } else if (!members.empty()) {
            items.emplace_back(members.front().name(), members.front());
        }
    }
    return items;
}

std::string Setting::text(std::string_view fallback) const {
    return has_value() ? node_->value : std::string{fallback};
}

std::vector<std::string> Setting::texts() const {
    if (has_value()) return {node_->value};
    std::vector<std::string> all;
    for (const Setting& item : children())
        if (item.has_value()) all.push_back(item.text());
    return all;
}

std::vector<Prefix> Setting::networks() const {
    std::vector<Prefix> all;
    for (const std::string& item : texts()) {
        for (const std::string_view text : split(item, ',')) {
            const std::optional<Prefix> prefix = parse_prefix(text);
            if (!prefix) refuse(fmt::format("'{}' is not an address or a network", text));
            all.push_back(*prefix);
        }
    }
    return all;
}

bool Setting::boolean(bool fallback) const {
    if (!has_value()) return fallback;
    const std::string word = lowercase(node_->value);
    if (word == "yes" || word == "true" || word == "on" || word == "1") return true;
    if (word == "no" || word == "false" || word == "off" || word == "0") return false;
    refuse(fmt::format("'{}' is neither yes nor no", node_->value));
}

bool Setting::boolean_or_auto(bool automatic) const {
    return equals_nocase(text(), "auto") ? automatic : boolean(automatic);
}

std::uint64_t Setting::integer(std::uint64_t fallback, std::uint64_t highest) const {
    if (!has_value()) return fallback;
    std::string_view digits = node_->value;
    const int base = consume(digits, "0x") ? 16 : 10;
    const auto value = parse_integer<std::uint64_t>(digits, base);
    if (!value || *value > highest)
        refuse(fmt::format("'{}' is not a whole number from 0 to {}", node_->value, highest));
    return *value;
}

double Setting::real(double fallback) const {
    if (!has_value()) return fallback;
    const std::string_view digits = node_->value;
    double value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end() || !std::isfinite(value))
        refuse(fmt::format("'{}' is not a number", digits));
    return value;
}

std::uint64_t Setting::size(std::uint64_t fallback, std::uint64_t highest) const {
    if (!has_value()) return fallback;
    const auto value = parse_size(node_->value);
    if (!value)
        refuse(fmt::format("'{}' is not a size such as 4096, 32 KiB or 1 MiB", node_->value));
    if (*value > highest) refuse(fmt::format("'{}' is over {} bytes", node_->value, highest));
    return *value;
}

std::size_t Setting::index_among(const std::vector<std::string_view>& names) const {
    const std::string word = lowercase(node_->value);
    for (std::size_t i = 0; i < names.size(); ++i)
        if (same_key(lowercase(names[i]), word)) return i;
    refuse(fmt::format("'{}' is not one of: {}", node_->value, fmt::join(names, ", ")));
}

void Setting::refuse(std::string_view problem) const {
    if (!present() || node_->origin.empty()) throw Error{"{}: {}", path_, problem};
    throw Error{"{}: {}: {}", node_->origin, path_, problem};
}

}  // namespace hornbill
