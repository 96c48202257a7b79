#include "config/config.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "config/yaml_loader.h"

namespace hornbill {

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
    for (const std::string_view name : split(path, '.')) node = &node->find_or_add(name);
    node->value = trim(value);
    node->origin = "--set";
    if (node->is_list) node->children.clear();
}

}  // namespace hornbill
