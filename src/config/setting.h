#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/prefix.h"

namespace hornbill {

// Underscores in keys count as hyphens, as they did in early Suricata.
bool same_key(std::string_view a, std::string_view b);

// A place in the configuration tree. List items are children named by their position.
struct ConfigNode {
    std::string name;
    std::string value;
    std::string origin;  // "file:line" or "--set", for messages
    std::vector<std::unique_ptr<ConfigNode>> children;
    bool is_list = false;

    const ConfigNode* find(std::string_view child_name) const;
    ConfigNode& find_or_add(std::string_view child_name);
    ConfigNode& add_item();
};

// A typed view of one setting, which may be absent. Each reader takes the default, and throws an
// Error with the file, line and key for a value of the wrong kind. An empty value is the default.
class Setting {
public:
    Setting() = default;
    Setting(const ConfigNode* node, std::string path) : node_{node}, path_{std::move(path)} {}

    // By dotted path: `config["stream.reassembly.depth"]`.
    Setting operator[](std::string_view path) const;

    bool present() const { return node_ != nullptr; }
    bool has_value() const { return present() && !node_->value.empty(); }
    bool is_list() const { return present() && node_->is_list; }
    std::string_view name() const { return present() ? std::string_view{node_->name} : ""; }
    const std::string& path() const { return path_; }
    // "FILE:LINE" or "--set"; empty for a section that only a dotted key implies.
    std::string_view origin() const { return present() ? std::string_view{node_->origin} : ""; }

    // The members of a map or the items of a list, in the file's order.
    std::vector<Setting> children() const;
    // For a list such as `outputs`, whose items are `- name` or `- name: ...`: the name, and the
    // settings under it.
    std::vector<std::pair<std::string, Setting>> named_items() const;

    std::string text(std::string_view fallback = {}) const;
    // The same, to be shown: a password is not.
    std::string shown(std::string_view fallback = {}) const {
        return has_value() && name() == "password" ? "[redacted]" : text(fallback);
    }
    // The items of a list, or the one value.
    std::vector<std::string> texts() const;
    // The same, as addresses and networks, with commas between them.
    std::vector<Prefix> networks() const;
    bool boolean(bool fallback) const;
    std::uint64_t integer(std::uint64_t fallback, std::uint64_t highest = UINT32_MAX) const;
    double real(double fallback) const;
    // Bytes, with an optional unit.
    std::uint64_t size(std::uint64_t fallback, std::uint64_t highest = UINT32_MAX) const;
    // For `yes`, `no` or `auto`.
    bool boolean_or_auto(bool automatic) const;

    template <typename T>
    T choice(T fallback, std::initializer_list<std::pair<std::string_view, T>> options) const {
        if (!has_value()) return fallback;
        std::vector<std::string_view> names;
        for (const auto& option : options) names.push_back(option.first);
        return std::data(options)[index_among(names)].second;
    }

    std::size_t index_among(const std::vector<std::string_view>& names) const;

    // Throws "FILE:LINE: KEY: problem".
    [[noreturn]] void refuse(std::string_view problem) const;

private:
    Setting child(const ConfigNode* node, std::string_view name) const;

    const ConfigNode* node_ = nullptr;
    std::string path_;
};

}  // namespace hornbill
