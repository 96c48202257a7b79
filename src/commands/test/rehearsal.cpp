#include "commands/test/rehearsal.h"

#include <fmt/format.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <set>

#include "app/protocols.h"
#include "base/text.h"
#include "commands/explain/catalogue.h"
#include "commands/explain/inquiry.h"
#include "commands/setup.h"
#include "commands/test/command_line.h"
#include "engine/engine.h"
#include "engine/rule_advice.h"

namespace hornbill::rule_test {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t most_explained = 3;

void append(Lines& lines, const Lines& more) {
    lines.insert(lines.end(), more.begin(), more.end());
}

// These are the only ways for a configuration to run what it likes.
void refuse_free_scripts(const Setting& config) {
    for (const auto& [name, output] : config["outputs"].named_items())
        if (name == "lua" && output["enabled"].boolean(false))
            output.refuse("a test may not have output scripts, which can run programs");
    if (const Setting freedom = config["security.lua.allow-restricted-functions"];
        freedom.boolean(false))
        freedom.refuse("a test's scripts may not run programs");
}

std::string path_of_log(const std::string& name) {
    return (std::filesystem::path{nominal_log_directory} / name).lexically_normal();
}

class Rehearsal {
public:
    Rehearsal(Spec spec, const Invocation& call)
        : call_{call}, spec_{std::move(spec)}, options_{options_of(spec_, call)} {
        constexpr std::size_t most_remarks = 30;
        messages_.listen(Severity::warning, [this](Severity severity, std::string_view line) {
            if (remarks_.size() < most_remarks)
                remarks_.push_back(fmt::format("{}: {}", lowercase(name_of(severity)), line));
        });
    }

    Result run() && {
        refuse_idle_test();
        const std::uint64_t expected = spec_.exit_code.value_or(0);
        inspect();
        Lines failures;
        if (refusal_ && expected != 1) {
            failures.push_back("the run failed: " + *refusal_);
        } else if (!refusal_ && expected != 0) {
            failures.push_back(fmt::format("the exit status is 0, not {}", expected));
        } else {
            failures = failed_checks();
        }
        using enum Result::Status;
        if (failures.empty() && spec_.unsupported.empty()) return {passed, remarks_};
        Result result{spec_.unsupported.empty() ? failed : broken, spec_.unsupported};
        append(result.lines, failures);
        append(result.lines, remarks_);
        for (const std::string& rule : suspects_) append(result.lines, explanation_of(rule));
        return result;
    }

private:
    bool only_loads() const { return has_flag(options_, "-T"); }

    void refuse_idle_test() const {
        const bool checks_status = spec_.exit_code && (spec_.exit_code != 0U || only_loads());
        if (spec_.checks.empty() && spec_.unsupported.empty() && !checks_status)
            throw Error{"{} has no checks{}", test_file_name,
                        only_loads() ? "; with -T, give it an `exit-code`" : ""};
        if (!only_loads() && !std::filesystem::exists(options_.capture.path))
            throw Error{"there is no capture {}", options_.capture.path};
    }

    // Takes a step of an ordinary run, which an Error would end with status 1.
    template <typename Step>
    void attempt(const Step& step) try {
        if (!refusal_) step();
    } catch (const Error& error) {
        refusal_ = error.what();
    }

    void inspect() {
        attempt([&] { config_ = call_.config_for(options_, messages_); });
        if (refusal_) return;
        refuse_free_scripts(config_.root());
        attempt([&] { run_engine(); });
    }

    void run_engine() {
        const Setting config = config_.root();
        const Settings settings{
            config, all_protocols(), {.log_directory = std::string{nominal_log_directory}}};
        RuleSources sources = options_.rules;
        // A test may check that a rule is skipped for what it `requires`.
        sources.on_rule = [this](const std::string&, const Line& line) {
            if (const auto sid = explain::sid_in(line.text)) sids_.insert(std::to_string(*sid));
        };
        const auto rules = prepare_rules(settings, config, {sources, true, 1}, messages_);
        if (rules)
            for (const auto& rule : rules->loaded().rules)
                sids_.insert(std::to_string(rule->label.sid));
        if (only_loads()) return;
        const FileSourceOptions input = capture_to_study(options_, config);
        const auto capture = open_file_source(input, messages_);
        Engine engine{settings,
                      {.rules = rules,
                       .sources = {capture.get()},
                       .is_rehearsal = true,
                       .onlooker = std::bind_front(&Rehearsal::reader_of, this)},
                      messages_};
        const Stats stats = engine.run();
        if (rules) advise_on_networks(settings, *rules, stats, messages_);
        BlindSpots{messages_}.warn_of_all(stats);
        // A test may check that its filter lets nothing through.
        is_capture_empty_ = stats["decoder.pkts"] == 0 && input.filter.empty();
        has_alerts_ = stats["detect.alert"] > 0;
    }

    LineReceiver reader_of(const LogDestination& log) {
        const std::string path = path_of_log(log.path);
        logs_.insert(path);
        std::vector<LogCheck*> readers;
        for (LogCheck& check : spec_.checks)
            if (path_of_log(check.log_name()) == path) readers.push_back(&check);
        return [readers, number = std::uint64_t{0}](std::string_view line) mutable {
            if (readers.empty()) return;
            const Json record = parse_json(line);
            ++number;
            for (LogCheck* check : readers) check->see(record.get(), line, number);
        };
    }

    // For one that has held: why it would have held whatever the rules did.
    std::optional<std::string> why_it_cannot_fail(const LogCheck& check) const {
        if (!check.is_about_alerts()) return std::nullopt;
        if (const auto sid = check.sid(); sid && !sids_.contains(*sid))
            return fmt::format("no rule has sid {}", *sid);
        if (is_capture_empty_) return "the capture has no packet";
        if (has_alerts_ && !check.has_seen_an_alert())
            return fmt::format("{} does not log alerts", check.log_name());
        return std::nullopt;
    }

    Lines failed_checks() {
        Lines lines;
        for (const LogCheck& check : spec_.checks) {
            if (!logs_.contains(path_of_log(check.log_name()))) {
                lines.push_back(check.complaint("the run has no log " + check.log_name()));
                continue;
            }
            const Lines failure = check.failure();
            append(lines, failure);
            if (failure.empty()) {
                if (const auto reason = why_it_cannot_fail(check))
                    spec_.unsupported.push_back(
                        check.complaint("it cannot fail, since " + *reason));
            } else if (const auto rule = check.rule()) {
                suspect(*rule);
            } else if (check.is_about_alerts() && sids_.size() <= most_explained) {
                for (const std::string& each : sids_) suspect(each);
            }
        }
        return lines;
    }

    void suspect(const std::string& rule) {
        if (suspects_.size() < most_explained && std::ranges::count(suspects_, rule) == 0)
            suspects_.push_back(rule);
    }

    Lines explanation_of(const std::string& rule) const try {
        Messages unheard;  // the first run has said it all
        const auto capture = open_file_source(capture_to_study(options_, config_.root()), unheard);
        return {"",
                as_text(explain::inquire(rule, config_.root(), options_.rules, *capture, unheard),
                        false)};
    } catch (const Error& error) {
        return {"", error.what()};
    }

    const Invocation& call_;
    Spec spec_;
    const Options options_;
    Messages messages_;
    Lines remarks_;
    Config config_;
    std::optional<std::string> refusal_;
    std::set<std::string> logs_;
    std::set<std::string> sids_;
    bool is_capture_empty_ = false, has_alerts_ = false;
    Lines suspects_;
};

}  // namespace

Result rehearse(const Invocation& call) {
    if (!std::filesystem::exists(test_file_name))
        throw Error{"the folder has no {}", test_file_name};
    Spec spec{read_text_file(std::string{test_file_name}, std::size_t{4} << 20U)};
    if (!spec.skipped && std::filesystem::exists("check.sh"))
        spec.unsupported.emplace_back("check.sh: a test cannot run programs");
    if (spec.checks.empty() && spec.unsupported.empty() && !spec.exit_code && spec.skipped_check)
        spec.skipped = "no check is for this engine: " + *spec.skipped_check;
    if (spec.skipped) return {Result::Status::skipped, {*spec.skipped}};
    spec.environment.try_emplace("TZ", "UTC");
    for (const auto& [name, value] : spec.environment) setenv(name.c_str(), value.c_str(), 1);
    tzset();
    return Rehearsal{std::move(spec), call}.run();
}

}  // namespace hornbill::rule_test
