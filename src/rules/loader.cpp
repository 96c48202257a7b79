#include "rules/loader.h"

#include <glob.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <span>
#include <unordered_map>

#include "rules/indicators/built_in_rules.h"
#include "rules/rule_builder.h"
#include "rules/rule_file.h"
#include "rules/rule_parser.h"
#include "rules/rule_script.h"
#include "rules/thresholds.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

// Appends in alphabetical order. A pattern that matches nothing is taken as it is, so that reading
// it fails with its name.
void expand_pattern(const std::string& pattern, std::vector<std::string>& paths) {
    glob_t found{};
    if (fs::exists(pattern) || glob(pattern.c_str(), 0, nullptr, &found) != 0) {
        paths.push_back(pattern);
        return;
    }
    const std::span names{found.gl_pathv, found.gl_pathc};
    paths.insert(paths.end(), names.begin(), names.end());
    globfree(&found);
}

class Loader {
public:
    Loader(std::unique_ptr<RuleContext> context, const RuleSources& sources, Messages& messages)
        : settings_{context->settings}, sources_{sources}, messages_{messages} {
        result_.context = std::move(context);
        result_.context->messages = &messages;
    }

    LoadedRules load() && {
        RuleContext& context = *result_.context;
        report_warnings(nullptr);
        const std::vector<std::string> configured = configured_files();
        const std::vector<std::string> named = named_files();
        read_glossary({configured, named});
        for (const std::string& path : configured) load_configured(path);
        for (const std::string& path : named) load_file(path);
        start_scripts();
        load_indicators();
        std::erase(result_.rules, nullptr);

        if (const auto path = threshold_path())
            result_.other_faults +=
                apply_threshold_file(*path, result_.rules, context.variables, messages_);
        if (const auto& undefined = context.glossary.undefined_classes(); !undefined.empty())
            messages_.warning(
                "no classification.config defines {} of the classes that rules name, such as "
                "'{}'; their alerts have that name as category, and priority 3",
                undefined.size(), undefined.begin()->first);
        context.files.release();
        return std::move(result_);
    }

private:
    using Paths = std::vector<std::string>;

    struct Position {
        std::size_t first, count;  // a rule with `<>` is two
    };
    struct ScriptedRule {
        Position position;
        std::string text, path;
        std::size_t line;
    };

    FileReader& files() const { return result_.context->files; }

    static bool is_new(const fs::path& path, std::set<fs::path>& seen) {
        return path.empty() || seen.insert(fs::absolute(path).lexically_normal()).second;
    }

    Paths configured_files() const {
        Paths paths;
        if (sources_.only) return paths;
        for (const std::string& name : settings_.rule_files)
            expand_pattern(fs::path{settings_.rule_directory} / name, paths);
        return paths;
    }

    // A file that is named twice, as by itself and by its directory, is read once.
    Paths named_files() const {
        Paths named;
        if (sources_.only) expand_pattern(*sources_.only, named);
        for (const std::string& pattern : sources_.extra) expand_pattern(pattern, named);
        Paths paths;
        std::set<fs::path> seen;
        for (const std::string& name : named)
            for (std::string& path : files().rule_files_in(name))
                if (is_new(path, seen)) paths.push_back(std::move(path));
        return paths;
    }

    // A companion file that is missing is worth a warning only if the configuration names it.
    bool is_present(std::string_view key, const std::string& path) {
        std::error_code ignored;
        if (fs::exists(path, ignored)) return true;
        if (!path.empty()) messages_.warning("{}: {} does not exist", key, path);
        return false;
    }

    std::optional<std::string> threshold_path() {
        constexpr const char* usual = "/etc/suricata/threshold.config";
        if (is_present("threshold-file", settings_.threshold_file)) return settings_.threshold_file;
        std::error_code ignored;
        if (settings_.threshold_file.empty() && fs::exists(usual, ignored)) return usual;
        return std::nullopt;
    }

    void read_glossary(std::initializer_list<Paths> rule_files) {
        std::vector<fs::path> directories;
        for (const Paths& paths : rule_files)
            for (const fs::path path : paths) directories.push_back(path.parent_path());
        directories.emplace_back("/etc/suricata");
        read_definitions("classification-file", settings_.classification_file,
                         "classification.config", directories, &Glossary::add_class);
        read_definitions("reference-config-file", settings_.reference_file, "reference.config",
                         directories, &Glossary::add_reference_system);
        result_.context->glossary.add_standard_names();
    }

    // The configured file goes first. Nobody has asked for the others, so their faults do not
    // count.
    void read_definitions(std::string_view key, const std::string& configured,
                          std::string_view usual_name, const std::vector<fs::path>& directories,
                          void (Glossary::*add_line)(std::string_view)) {
        std::set<fs::path> seen;
        const auto read = [&](const fs::path& path) -> std::size_t {
            if (!is_new(path, seen)) return 0;
            return for_each_statement(files(), path, messages_, [&](const Line& line) {
                std::invoke(add_line, result_.context->glossary, line.text);
            });
        };
        if (is_present(key, configured)) result_.other_faults += read(configured);
        for (const fs::path& directory : directories)
            if (const fs::path path = directory / usual_name;
                ::access(path.c_str(), R_OK) == 0 || files().is_member(path))
                read(path);
    }

    void report_warnings(const Citation* rule) {
        for (const std::string& warning : std::exchange(result_.context->warnings, {}))
            messages_.say(Severity::warning, warning, rule);
    }

    void load_configured(const std::string& path) try {
        load_file(path);
    } catch (const Error& error) {
        messages_.error("rule-files: {}", error.what());
        ++result_.other_faults;
    }

    void load_file(const std::string& path) {
        const std::string directory = fs::path{path}.parent_path();
        const auto load_rule = [&](const Line& rule) {
            if (sources_.on_rule) sources_.on_rule(path, rule);
            const Citation citation{path, rule.number, rule.text, true};
            try {
                const Position added =
                    add(parse_rule(rule.text, *result_.context, directory), rule.text);
                if (result_.rules[added.first]->scripts)
                    scripted_.push_back({added, std::string{rule.text}, path, rule.number});
            } catch (const RuleSkipped& reason) {
                messages_.say(Severity::warning, fmt::format("skipped: {}", reason.what()),
                              &citation);
                ++result_.skipped;
            } catch (const Error& error) {
                result_.refused.push_back(
                    {std::string{rule.text}, path, rule.number, error.what()});
                report_warnings(&citation);
                throw;
            }
            report_warnings(&citation);
        };
        result_.failed += for_each_statement(files(), path, messages_, load_rule, true);
        result_.files.push_back(path);
    }

    void load_indicators() {
        Paths files = settings_.indicator_files;
        files.insert(files.end(), sources_.indicator_files.begin(), sources_.indicator_files.end());
        auto rules = ioc::rules_for_indicators(files, *result_.context, messages_);
        result_.built_in = rules.size();
        result_.loaded += rules.size();
        std::ranges::move(rules, std::back_inserter(result_.rules));
    }

    // After the last rule has been read, since a script may use what any rule declares.
    void start_scripts() {
        for (const auto& [position, text, path, line] : scripted_) {
            const auto rules = std::span{result_.rules}.subspan(position.first, position.count);
            if (!rules.front()) continue;  // a higher rev has replaced it
            try {
                for (const std::unique_ptr<Rule>& rule : rules)
                    for (const auto& script : rule->scripts->all) script->start(*rule);
            } catch (const Error& error) {
                const auto excerpt = point_at(text, LocatedError{error, text, text});
                const Citation citation{path, line, text, true, excerpt};
                messages_.say(Severity::error, error.what(), &citation);
                result_.refused.push_back({text, path, line, error.what()});
                for (auto& refused : rules) refused.reset();
                --result_.loaded;
                ++result_.failed;
            }
        }
    }

    Position add(std::vector<std::unique_ptr<Rule>> parsed, std::string_view text) {
        for (const std::unique_ptr<Rule>& rule : parsed) {
            if (sources_.keeps_text) break;
            std::string{}.swap(rule->label.text);
            rule->label.references = std::vector<RuleLabel::Reference>{};
        }
        auto& rules = result_.rules;
        const RuleLabel& label = parsed.front()->label;
        const Position position{rules.size(), parsed.size()};
        const auto [known, is_first] =
            by_id_.try_emplace(std::uint64_t{label.gid} << 32U | label.sid, position);
        if (is_first) {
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
        return position;
    }

    const RuleSettings& settings_;
    const RuleSources& sources_;
    Messages& messages_;
    LoadedRules result_;
    std::unordered_map<std::uint64_t, Position> by_id_;
    std::vector<ScriptedRule> scripted_;
};

}  // namespace

LoadedRules load_rules(const Setting& config, const RuleSources& sources,
                       const ProtocolList& protocols, Messages& messages) {
    RuleSettings settings{config};
    if (!sources.data_directory.empty()) settings.data_directory = sources.data_directory;
    return Loader{std::make_unique<RuleContext>(std::move(settings), protocols, sources.run,
                                                sources.predecessor),
                  sources, messages}
        .load();
}

}  // namespace hornbill
