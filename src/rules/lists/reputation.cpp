#include "rules/lists/reputation.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {

Reputation::Reputation(const RuleSettings& settings, FileReader& files, Warnings& warnings) {
    if (settings.reputation_categories.empty()) return;
    const auto read = [&](std::string path, std::string_view expected, auto add) {
        ListReview review{std::move(path), expected, warnings};
        review.read_lines(files, std::bind_front(add, this));
        review.require_entries();
    };
    read(settings.reputation_categories, "NUMBER,NAME,DESCRIPTION", &Reputation::add_category);
    for (const std::string& name : settings.reputation_files)
        read(std::filesystem::path{settings.reputation_directory} / name,
             "ADDRESS,CATEGORY,SCORE with a score up to 127", &Reputation::add_score);
}

bool Reputation::add_category(std::string_view line) {
    const std::vector<std::string_view> columns = split(line, ',');
    const auto number = parse_integer<std::uint8_t>(columns[0]);
    if (!number || columns.size() < 2) return false;
    scores_[numbers_[std::string{columns[1]}] = *number];
    return true;
}

bool Reputation::add_score(std::string_view line) {
    const std::vector<std::string_view> columns = split(line, ',');
    if (columns[0] == "ip") return true;  // the heading
    if (columns.size() < 3) return false;
    const auto category = parse_integer<std::uint8_t>(columns[1]);
    const auto score = parse_integer<std::uint8_t>(columns[2]);
    const auto network = parse_prefix(columns[0]);
    if (!network || !category || !score || *score > 127) return false;
    scores_[*category].assign(*network, *score);
    return true;
}

const Scores& Reputation::category(std::string_view name) const {
    const auto found = numbers_.find(name);
    if (found == numbers_.end())
        throw Error{"reputation-categories-file has no category '{}'", name};
    return scores_.at(found->second);
}

}  // namespace hornbill
