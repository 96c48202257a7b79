#pragma once

#include <string>
#include <string_view>

#include "config/setting.h"

namespace hornbill {

// Whether a list with this key has the items `- name` or `- name: ...`.
bool has_named_items(std::string_view list);

// The configuration tree. What is loaded or set later replaces what was there.
class Config {
public:
    Config() = default;
    // From YAML in memory. `name` stands for the file in messages.
    explicit Config(std::string_view yaml, const std::string& name = "config");

    // Includes are found beside the first file that was loaded.
    void load_file(const std::string& path);
    // `a.b.c=value`, as given to --set. A name may stand for a position in a list: that of the
    // first such item, which is added if there is none.
    void set(std::string_view assignment);
    // Rewrites old and loose spellings, once all is loaded and set.
    void respell();

    Setting root() const { return {&root_, ""}; }
    Setting operator[](std::string_view path) const { return root()[path]; }
    const std::string& directory() const { return directory_; }

private:
    ConfigNode root_;
    std::string directory_;
};

}  // namespace hornbill
