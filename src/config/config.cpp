#include "config/config.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "config/yaml_loader.h"

namespace hornbill {
namespace {

bool is_among_keys(std::string_view key, std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view each) { return same_key(each, key); });
}

bool has_interfaces(std::string_view list) { return is_among_keys(list, {"af-packet", "pcap"}); }

template <typename Test>
ConfigNode& find_or_add_item(ConfigNode& list, Test is_wanted) {
    list.is_list = true;
    for (const auto& item : list.children)
        if (is_wanted(*item)) return *item;
    return list.add_item();
}

ConfigNode& named_item(ConfigNode& list, std::string_view name) {
    return find_or_add_item(list, [&](const ConfigNode& item) {
        const bool is_word = !item.value.empty() || item.children.empty();
        return same_key(is_word ? item.value : item.children.front()->name, name);
    });
}

ConfigNode& interface_item(ConfigNode& list, std::string_view name) {
    ConfigNode& found = find_or_add_item(list, [&](const ConfigNode& item) {
        return Setting{&item, ""}["interface"].text() == name;
    });
    found.find_or_add("interface").value = name;
    return found;
}

}  // namespace

bool has_named_items(std::string_view list) {
    return is_among_keys(list, {"outputs", "types", "host-config", "server-config"});
}

Config::Config(std::string_view yaml, const std::string& name) {
    YamlLoader{"."}.load_text(yaml, name, root_);
}

void Config::load_file(const std::string& path) {
    if (directory_.empty()) directory_ = std::filesystem::absolute(path).parent_path();
    YamlLoader{directory_}.load_file(path, root_);
}

void Config::set(std::string_view assignment) {
    const auto [path, value, has_value] = cut(assignment, '=');
    if (!has_value || trim(path).empty()) throw Error{"--set {}: expected KEY=VALUE", assignment};
    ConfigNode* node = &root_;
    const auto enter = [&](ConfigNode& inner) {
        node = &inner;
        if (node->origin.empty()) node->origin = "--set";
    };
    for (Halves words{{}, trim(path), true}; words.found;) {
        const std::string_view rest = words.after;
        words = cut(rest, '.');
        if (words.found && !parse_integer<std::size_t>(words.before)) {
            if (has_named_items(node->name)) {
                enter(named_item(*node, words.before));
            } else if (has_interfaces(node->name)) {
                // An interface's name may have dots, as `eth0.100` has.
                const std::size_t end = rest.rfind('.');
                enter(interface_item(*node, rest.substr(0, end)));
                words.after = rest.substr(end + 1);
                continue;
            }
        }
        enter(node->find_or_add(words.before));
    }
    node->value = trim(value);
    node->origin = "--set";
    if (node->is_list) node->children.clear();
}

}  // namespace hornbill
