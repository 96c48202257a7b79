#include "rules/lists/reputation.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {

bool Scores::add(std::string_view network, std::uint8_t score) {
    const auto [base, length, has_length] = cut(network, '/');
    const auto address = parse_address(base);
    if (!address) return false;
    const unsigned bits = address->version == 4 ? 32 : 128;
    const auto prefix = has_length ? parse_integer<unsigned>(length) : bits;
    if (!prefix || *prefix > bits) return false;
    const unsigned host_bits = bits - *prefix;
    networks_[host_bits][address->with_low_bits(host_bits, false)] = score;
    return true;
}

std::optional<std::uint8_t> Scores::of(const Address& address) const {
    for (const auto& [host_bits, scores] : networks_)
        if (const auto found = scores.find(address.with_low_bits(host_bits, false));
            found != scores.end())
            return found->second;
    return std::nullopt;
}

Reputation::Reputation(const RuleSettings& settings, Warnings& warnings) {
    if (settings.reputation_categories.empty()) return;
    const auto read = [&](std::string path, std::string_view expected, auto add) {
        ListReview review{std::move(path), expected, warnings};
        review.read_lines(std::bind_front(add, this));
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
    return category && score && *score <= 127 && scores_[*category].add(columns[0], *score);
}

const Scores& Reputation::category(std::string_view name) const {
    const auto found = numbers_.find(name);
    if (found == numbers_.end())
        throw Error{"reputation-categories-file has no category '{}'", name};
    return scores_.at(found->second);
}

}  // namespace hornbill
