#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/setting.h"

namespace hornbill {

// Reads YAML into the configuration tree, with Suricata's additions: `include`, `!include`, and
// dotted keys, which change one setting where a plain key replaces a whole section.
class YamlLoader {
public:
    explicit YamlLoader(std::string include_directory)
        : include_directory_{std::move(include_directory)} {}

    void load_file(const std::string& path, ConfigNode& into);
    void load_text(std::string_view yaml, const std::string& name, ConfigNode& into);

private:
    class Document;

    std::string include_directory_;
    std::vector<std::string> open_files_;
    std::size_t files_ = 0, includes_ = 0, nodes_ = 0;
    std::size_t copied_bytes_ = 0;
};

}  // namespace hornbill
