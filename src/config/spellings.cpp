// Old and loose spellings, which Suricata takes and shipped configurations use.
#include <array>

#include "base/text.h"
#include "config/config.h"

namespace hornbill {
namespace {

// A key that has another name. It counts only if the other is not given.
struct OldKey {
    std::string_view under, old, usual;
};

constexpr auto old_keys = std::to_array<OldKey>({
    {"outputs.*.eve-log", "type", "filetype"},
    {"outputs.*.eve-log.types.*", "ikev2", "ike"},
    {"", "libhtp.default-config", "app-layer.protocols.http.libhtp.default-config"},
    {"", "libhtp.server-config", "app-layer.protocols.http.libhtp.server-config"},
    {"", "detect-engine.*.inspection-recursion-limit", "detect.inspection-recursion-limit"},
});

// A value that stands for another, perhaps of another key. Only --set outranks it.
struct OldValue {
    std::string_view key, old, usual_key, usual;
};

constexpr auto old_values = std::to_array<OldValue>({
    {"stream.checksum-validation", "none", "", "no"},
    {"capture.checksum-validation", "none", "stream.checksum-validation", "no"},
    {"capture.checksum-validation", "all", "stream.checksum-validation", "yes"},
    {"runmode", "worker", "", "workers"},
    {"outputs.*.eve-log.types.*", "ikev2", "", "ike"},
});

std::vector<ConfigNode*> nodes_at(ConfigNode& root, std::string_view path) {
    std::vector<ConfigNode*> nodes{&root};
    for (const std::string_view name : split(path, '.'))
        for (const ConfigNode* parent : std::exchange(nodes, {}))
            for (const auto& child : parent->children)
                if (name == "*" || same_key(child->name, name)) nodes.push_back(child.get());
    return nodes;
}

ConfigNode& make_node(ConfigNode& root, std::string_view path) {
    ConfigNode* node = &root;
    for (const std::string_view name : split(path, '.')) node = &node->find_or_add(name);
    return *node;
}

void move_key(ConfigNode& section, const OldKey& key) {
    const std::size_t dot = key.old.rfind('.');
    const std::string_view name = key.old.substr(dot + 1);
    for (ConfigNode* parent :
         nodes_at(section, dot == std::string_view::npos ? "" : key.old.substr(0, dot))) {
        const auto old = std::ranges::find_if(
            parent->children, [&](const auto& child) { return same_key(child->name, name); });
        if (old == parent->children.end() || !nodes_at(section, key.usual).empty()) continue;
        ConfigNode moved = std::move(**old);
        parent->children.erase(old);
        ConfigNode& usual = make_node(section, key.usual);
        moved.name = usual.name;
        usual = std::move(moved);
    }
}

}  // namespace

void Config::respell() {
    for (const OldKey& key : old_keys)
        for (ConfigNode* section : nodes_at(root_, key.under)) move_key(*section, key);
    for (const auto& [key, old, usual_key, usual] : old_values) {
        for (ConfigNode* given : nodes_at(root_, key)) {
            if (given->value != old) continue;
            ConfigNode& target = usual_key.empty() ? *given : make_node(root_, usual_key);
            if (&target != given && target.origin == "--set") continue;
            target.value = usual;
            target.origin = given->origin;
        }
    }
}

}  // namespace hornbill
