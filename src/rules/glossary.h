#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace hornbill {

struct Classification {
    std::string description;
    std::uint32_t priority;
};

// What the names in `classtype` and `reference` stand for. Of two definitions the first counts,
// and names match in any case.
class Glossary {
public:
    // These take a line of classification.config or reference.config, and throw an Error for a
    // faulty one.
    void add_class(std::string_view line);
    void add_reference_system(std::string_view line);
    // Those that the published rulesets use.
    void add_standard_names();

    bool has_class(std::string_view name) const;
    bool has_system(std::string_view system) const;
    // A class that nothing defines is described by its name.
    const Classification& classification(std::string_view name);
    // Empty for an unknown system.
    std::string_view link_prefix(std::string_view system) const;
    const auto& undefined_classes() const { return undefined_classes_; }

private:
    std::map<std::string, Classification> classes_, undefined_classes_;
    std::map<std::string, std::string> link_prefixes_;
};

}  // namespace hornbill
