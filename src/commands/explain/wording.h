#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/rule_builder.h"
#include "rules/rule_parser.h"

namespace hornbill::explain {

// The keywords from which each part of a rule was made. Rules do not keep that, so it is gathered
// by watching the builder while the rule is parsed again.
class Wording {
public:
    void follow(const RuleOption& option, const RuleBuilder& builder);
    // Once the rule is parsed, and each of its buffers has an end mark. Checks may change places
    // after this.
    void attach(const Rule& rule);

    const std::string& of(const Step& step) const { return attached_.at(&step); }
    // A test, or a buffer with its transforms.
    const std::string& of(const Check& check) const { return attached_.at(identity_of(check)); }

    std::vector<std::string> packet_tests;
    std::string host_bits;  // those that it tests

private:
    // A list of steps: the index of its check, and of each `base64_decode` that leads to it.
    using Path = std::vector<std::size_t>;
    struct Phrase {
        std::string text;
        bool is_content;
    };
    static constexpr std::size_t payload = SIZE_MAX;

    static const void* identity_of(const Check& check);
    void follow_checks(const RuleOption& option, const RuleBuilder& builder);
    bool follow_steps(const Steps& steps, const Path& path, const Phrase& added);
    void attach(const Steps& steps, const Path& path);

    std::map<Path, std::vector<Phrase>> steps_;
    std::vector<std::string> checks_;
    std::optional<std::pair<Path, std::size_t>> last_content_;
    std::string selection_;  // the sticky buffer and its transforms
    std::size_t host_bits_seen_ = 0, file_tests_seen_ = 0, check_of_files_ = 0;
    std::map<const void*, std::string> attached_;
};

}  // namespace hornbill::explain
