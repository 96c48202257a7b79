#include "commands/explain/wording.h"

#include "base/text.h"

namespace hornbill::explain {
namespace {

// Those that change the last content and add no step. `isdataat` may stand for `endswith`.
constexpr auto content_modifiers = std::to_array<std::string_view>(
    {"nocase", "offset", "depth", "distance", "within", "startswith", "endswith", "isdataat"});

void add_keyword(std::string& phrase, std::string_view keyword) {
    phrase += fmt::format("{}{}", phrase.empty() ? "" : "; ", keyword);
}

std::vector<std::size_t> extended(std::vector<std::size_t> path, std::size_t index) {
    path.push_back(index);
    return path;
}

}  // namespace

void Wording::follow(const RuleOption& option, const RuleBuilder& builder) {
    const Rule& rule = builder.rule;
    const std::string text{option.text};
    packet_tests.resize(rule.packet_tests.size(), text);
    for (; host_bits_seen_ < rule.host_bits.size(); ++host_bits_seen_)
        if (rule.host_bits[host_bits_seen_].command <= HostBit::Command::is_not_set)
            add_keyword(host_bits, text);
    if (equals_nocase(option.name, "pktvar")) add_keyword(host_bits, text);
    follow_checks(option, builder);

    Phrase added{text, false};
    if (std::vector<Phrase>& raw = steps_[{payload}]; raw.size() > rule.payload.size()) {
        // A modifier such as `http_uri` has moved the last content to its buffer.
        const auto moved = std::ranges::find(raw.rbegin(), raw.rend(), true, &Phrase::is_content);
        added = *moved;
        add_keyword(added.text, text);
        raw.erase(std::next(moved).base());
    }
    bool has_grown = follow_steps(rule.payload, {payload}, added);
    for (std::size_t index = 0; index < checks_.size(); ++index)
        has_grown = follow_steps(builder.checks()[index].steps, {index}, added) || has_grown;
    if (!has_grown && last_content_ &&
        std::ranges::count(content_modifiers, lowercase(option.name)) > 0)
        add_keyword(steps_[last_content_->first].at(last_content_->second).text, text);
}

void Wording::follow_checks(const RuleOption& option, const RuleBuilder& builder) {
    const Vocabulary::Entry* keyword = builder.context.vocabulary.find(option.name);
    const std::string_view kind = keyword != nullptr ? keyword->kind : "";
    if (kind == "sticky buffer") selection_.clear();
    if (kind == "sticky buffer" || kind == "transform" || option.name == "absent")
        add_keyword(selection_, option.text);

    const bool tests_files = std::exchange(file_tests_seen_, builder.rule.file_tests.size()) <
                             builder.rule.file_tests.size();
    if (tests_files && file_tests_seen_ == 1) check_of_files_ = builder.checks().size() - 1;
    if (tests_files && file_tests_seen_ > 1) add_keyword(checks_[check_of_files_], option.text);
    while (checks_.size() < builder.checks().size()) {
        const View* view = builder.checks()[checks_.size()].view;
        if (view == nullptr) {
            checks_.emplace_back(option.text);
        } else {
            const std::string_view name = view->buffer->name;
            checks_.emplace_back(name == builder.selected_name() ? selection_ : name);
        }
    }
}

bool Wording::follow_steps(const Steps& steps, const Path& path, const Phrase& added) {
    std::vector<Phrase>& phrases = steps_[path];
    if (phrases.size() < steps.size()) {
        phrases.push_back({added.text, std::holds_alternative<Content>(steps.back())});
        if (phrases.back().is_content) last_content_ = {path, phrases.size() - 1};
        return true;
    }
    for (std::size_t index = 0; index < steps.size(); ++index)
        if (const auto* decode = std::get_if<Base64Decode>(&steps[index]))
            if (follow_steps(decode->steps, extended(path, index), added)) return true;
    return false;
}

// What a check owns stays where it is when the check moves.
const void* Wording::identity_of(const Check& check) {
    if (check.view == nullptr) return check.tests.data();
    return &check.steps.back();
}

void Wording::attach(const Rule& rule) {
    attach(rule.payload, {payload});
    for (std::size_t index = 0; index < rule.checks.size(); ++index) {
        attach(rule.checks[index].steps, {index});
        attached_[identity_of(rule.checks[index])] = checks_[index];
    }
}

void Wording::attach(const Steps& steps, const Path& path) {
    const std::vector<Phrase>& phrases = steps_[path];
    for (std::size_t index = 0; index < phrases.size(); ++index) {
        attached_[&steps[index]] = phrases[index].text;
        if (const auto* decode = std::get_if<Base64Decode>(&steps[index]))
            attach(decode->steps, extended(path, index));
    }
}

}  // namespace hornbill::explain
