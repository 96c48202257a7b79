#include "rules/loader.h"

#include <glob.h>

#include <filesystem>
#include <span>
#include <unordered_map>

#include "rules/arguments.h"
#include "rules/rule_builder.h"
#include "rules/rule_file.h"
#include "rules/rule_parser.h"
#include "rules/thresholds.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

// In alphabetical order. A pattern that matches nothing is returned as it is, so that reading it
// fails with its name.
std::vector<std::string> expand_pattern(const std::string& pattern) {
    glob_t found{};
    if (fs::exists(pattern) || glob(pattern.c_str(), 0, nullptr, &found) != 0) return {pattern};
    const std::span names{found.gl_pathv, found.gl_pathc};
    std::vector<std::string> paths{names.begin(), names.end()};
    globfree(&found);
    return paths;
}

class Loader {
public:
    Loader(const Setting& config, const RuleSources& sources, const ProtocolList& protocols,
           Log& log)
        : config_{config}, sources_{sources}, log_{log} {
        result_.context = std::make_unique<RuleContext>(config, protocols, sources.data_directory,
                                                        sources.predecessor);
    }

    LoadedRules load() && {
        RuleContext& context = *result_.context;
        read_companion("classification-file", "classification.config", &Loader::add_classification);
        read_companion("reference-config-file", "reference.config", &Loader::add_reference_system);
        if (!sources_.only)
            for (const std::string& name : config_["rule-files"].texts()) load_configured(name);
        if (sources_.only) load_pattern(*sources_.only);
        for (const std::string& pattern : sources_.extra) load_pattern(pattern);
        std::erase(result_.rules, nullptr);

        if (const auto path = companion_path("threshold-file", "threshold.config"))
            result_.other_faults +=
                apply_threshold_file(*path, result_.rules, context.variables, log_);
        if (const auto& unknown = context.unknown_classifications; !unknown.empty())
            log_.warning(
                "classification-file does not define {} of the classes that rules name, such as "
                "'{}'; their alerts have no category and priority 3",
                unknown.size(), *unknown.begin());
        return std::move(result_);
    }

private:
    // These files are optional, unless the configuration names one.
    std::optional<std::string> companion_path(std::string_view key, std::string_view usual_name) {
        std::string path = config_[key].text(fmt::format("/etc/suricata/{}", usual_name));
        std::error_code ignored;
        if (fs::exists(path, ignored)) return path;
        if (config_[key].has_value()) log_.warning("{}: {} does not exist", key, path);
        return std::nullopt;
    }

    void read_companion(std::string_view key, std::string_view usual_name,
                        void (Loader::*take)(std::string_view)) {
        if (const auto path = companion_path(key, usual_name))
            result_.other_faults += for_each_statement(*path, log_, [&](const Line& line) {
                const auto [head, value, has_value] = cut(line.text, ':');
                if (!head.starts_with("config") || !has_value)
                    throw Error{"expected 'config KIND: ...'"};
                (this->*take)(trim(value));
            });
    }

    void add_classification(std::string_view text) {
        const std::size_t first_comma = text.find(',');
        const std::size_t last_comma = text.rfind(',');
        if (first_comma == last_comma) throw Error{"expected NAME,DESCRIPTION,PRIORITY"};
        result_.context->classifications.try_emplace(
            lowercase(trim(text.substr(0, first_comma))),
            Classification{
                std::string{trim(text.substr(first_comma + 1, last_comma - first_comma - 1))},
                static_cast<std::uint32_t>(parse_number(text.substr(last_comma + 1), UINT8_MAX))});
    }

    void add_reference_system(std::string_view text) {
        const std::string_view system = text.substr(0, text.find_first_of(" \t"));
        result_.context->reference_prefixes.try_emplace(lowercase(system),
                                                        trim(text.substr(system.size())));
    }

    void load_configured(const std::string& name) try {
        load_pattern(fs::path{config_["default-rule-path"].text()} / name);
    } catch (const Error& error) {
        log_.error("rule-files: {}", error.what());
        ++result_.other_faults;
    }

    void load_pattern(const std::string& pattern) {
        for (const std::string& path : expand_pattern(pattern)) {
            const std::string directory = fs::path{path}.parent_path();
            result_.failed += for_each_statement(path, log_, [&](const Line& rule) {
                if (sources_.on_rule) sources_.on_rule(path, rule);
                try {
                    add(parse_rule(rule.text, *result_.context, directory), rule.text);
                } catch (const RuleSkipped& reason) {
                    log_.warning("{}:{}: skipped: {}", path, rule.number, reason.what());
                    ++result_.skipped;
                } catch (const Error&) {
                    result_.refused.push_back({std::string{rule.text}, path, rule.number});
                    throw;
                }
            });
            result_.files.push_back(path);
        }
    }

    void add(std::vector<std::unique_ptr<Rule>> parsed, std::string_view text) {
        for (const std::unique_ptr<Rule>& rule : parsed) {
            if (sources_.keeps_text) break;
            std::string{}.swap(rule->label.text);
            rule->label.references = std::vector<RuleLabel::Reference>{};
        }
        auto& rules = result_.rules;
        const RuleLabel& label = parsed.front()->label;
        const Position position{rules.size(), parsed.size()};
        const auto [known, is_new] =
            by_id_.try_emplace(std::uint64_t{label.gid} << 32U | label.sid, position);
        if (is_new) {
            ++result_.loaded;
        } else {
            const auto earlier = std::span{rules}.subspan(known->second.first, known->second.count);
            if (label.rev <= earlier.front()->label.rev)
                throw locate_in_rule(
                    Error{"sid {} is loaded already, with the same or a higher rev", label.sid},
                    text);
            for (auto& replaced : earlier) replaced.reset();
            known->second = position;
        }
        std::ranges::move(parsed, std::back_inserter(rules));
    }

    struct Position {
        std::size_t first, count;
    };

    const Setting& config_;
    const RuleSources& sources_;
    Log& log_;
    LoadedRules result_;
    std::unordered_map<std::uint64_t, Position> by_id_;
};

}  // namespace

LoadedRules load_rules(const Setting& config, const RuleSources& sources,
                       const ProtocolList& protocols, Log& log) {
    return Loader{config, sources, protocols, log}.load();
}

}  // namespace hornbill
