#include "config/key_hints.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/nearest_word.h"
#include "base/text.h"
#include "config/config.h"

namespace hornbill {
namespace {

// As --set takes it.
std::string without_positions(std::string_view path) {
    std::vector<std::string_view> words;
    for (const std::string_view word : split(path, '.'))
        if (word != "*" || words.empty() || !has_named_items(words.back())) words.push_back(word);
    return fmt::format("{}", fmt::join(words, "."));
}

std::string letters_of(std::string_view name) {
    std::string letters = lowercase(name);
    std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
    return letters;
}

}  // namespace

RowCursor::RowCursor(const Schema& schema) {
    for (const auto& [path, row] : schema.entries()) matches_.push_back({path, row});
}

RowCursor RowCursor::operator[](std::string_view name) const {
    RowCursor inner;
    for (const auto& [rest, row] : matches_)
        if (const Halves path = cut(rest, '.');
            !rest.empty() && (path.before == "*" || same_key(path.before, name)))
            inner.matches_.push_back({path.after, row});
    return inner;
}

std::optional<std::string> RowCursor::mend(std::string_view key) const {
    const Halves words = cut(key, '.');
    std::optional<std::string_view> word = words.before;
    if ((*this)[*word].empty()) {
        std::vector<std::string_view> known;
        for (const Match& match : matches_)
            if (!match.rest.empty()) known.push_back(cut(match.rest, '.').before);
        word = nearest_word(words.before, known);
    }
    if (!word) return std::nullopt;
    if (!words.found) return std::string{*word};
    const std::optional<std::string> rest = (*this)[*word].mend(words.after);
    return rest ? std::optional{fmt::format("{}.{}", *word, *rest)} : std::nullopt;
}

std::optional<std::string> RowCursor::find_ending(std::string_view word) const {
    std::map<std::string_view, std::set<std::string_view>> paths;
    std::vector<std::string_view> endings;
    for (const Match& match : matches_)
        paths[endings.emplace_back(match.rest.substr(match.rest.rfind('.') + 1))].insert(
            match.rest);
    const std::optional<std::string_view> ending = nearest_word(word, endings);
    if (!ending || ending == "*" || paths[*ending].size() != 1) return std::nullopt;
    return without_positions(*paths[*ending].begin());
}

std::optional<std::string> find_variable(const Setting& vars, std::string_view name) {
    for (const std::string_view group : {"address-groups", "port-groups"})
        for (const Setting& variable : vars[group].children())
            if (letters_of(variable.name()) == letters_of(name)) return variable.path();
    return std::nullopt;
}

}  // namespace hornbill
