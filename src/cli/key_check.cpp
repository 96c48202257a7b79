#include "cli/key_check.h"

#include <fmt/format.h>

#include "base/nearest_word.h"
#include "base/text.h"
#include "cli/key_words.h"

namespace hornbill {
namespace {

using Words = std::vector<std::string_view>;

bool is_among(std::string_view word, const Words& words) {
    std::string hyphenated{word};
    std::ranges::replace(hyphenated, '_', '-');
    return std::ranges::find(words, hyphenated) != words.end();
}

std::string key_of(std::span<const std::string_view> words) {
    return fmt::format("{}", fmt::join(words, "."));
}

// The key of the first setting of this name.
std::optional<std::string> find_setting(const Setting& parent, std::string_view name) {
    for (const Setting& setting : parent.children()) {
        if (equals_nocase(setting.name(), name)) return setting.path();
        if (auto found = find_setting(setting, name)) return found;
    }
    return std::nullopt;
}

// Users name their own variables, so only a slip in one of the usual names is taken for a mistake.
std::optional<std::string> mend_variable(const Words& words, const Setting& built_in) {
    const auto letters_of = [](std::string_view name) {
        std::string letters = lowercase(name);
        std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
        return letters;
    };
    for (const Setting& group : built_in["vars"].children())
        for (const Setting& variable : group.children())
            if (letters_of(variable.name()) == letters_of(words.back())) return variable.path();
    return std::nullopt;
}

// Items of `outputs` and of EVE's `types` go by position, which differs between configurations.
bool mend_position(Words& words, std::size_t at, const Setting& config) {
    if (at == 0 || at + 1 >= words.size() || !is_among(words[at - 1], {"outputs", "types"}))
        return false;
    const Setting list = config[key_of(std::span{words}.first(at))];
    const auto name_of_item = [](const Setting& item) {
        const std::vector<Setting> members = item.children();
        return item.text(members.empty() ? "" : members.front().name());
    };
    if (!list.is_list() || name_of_item(list[words[at]]) == words[at + 1]) return false;
    for (const Setting& item : list.children()) {
        if (name_of_item(item) != words[at + 1]) continue;
        words[at] = item.name();
        return true;
    }
    return false;
}

std::optional<std::string> mend_key(Words words, const Setting& config, const Setting& built_in) {
    if (words.front() == "vars")
        if (auto variable = mend_variable(words, built_in)) return variable;
    bool is_mended = false;
    for (std::size_t at = 0; at < words.size(); ++at) {
        if (at == 2 && words.front() == "vars") break;
        const Words known = split(at == 0 ? first_key_words : further_key_words, ' ');
        if (parse_integer<std::size_t>(words[at])) {
            is_mended = mend_position(words, at, config) || is_mended;
        } else if (!is_among(words[at], known) && (at == 0 || words[at].size() >= 4)) {
            if (at == 0)
                if (auto elsewhere = find_setting(built_in, words.back());
                    words.size() == 1 && elsewhere)
                    return elsewhere;
            const std::optional<std::string_view> near = nearest_word(words[at], known);
            is_mended = is_mended || near;
            words[at] = near.value_or(words[at]);
        }
    }
    return is_mended ? std::optional{key_of(words)} : std::nullopt;
}

}  // namespace

void check_key(std::string_view key, const Setting& config, const Setting& built_in,
               Messages& messages) {
    if (built_in[key].present() && !key.starts_with("outputs.")) return;
    const Words words = split(key, '.');
    if (const auto mended = mend_key(words, config, built_in)) {
        messages.warning("--set {} changes nothing; did you mean {}?", key, *mended);
    } else if (!is_among(words.front(), split(first_key_words, ' '))) {
        messages.warning("--set {} changes nothing: there is no section or setting {}", key,
                         words.front());
    }
}

}  // namespace hornbill
