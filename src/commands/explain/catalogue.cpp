#include "commands/explain/catalogue.h"

#include <filesystem>
#include <span>
#include <unordered_set>

#include "base/text.h"
#include "rules/rule_parser.h"

namespace hornbill::explain {
namespace {

// What follows each mention of a keyword. This reads even a rule that the parser refuses.
std::vector<std::string_view> values_of(std::string_view keyword, std::string_view text) {
    std::vector<std::string_view> values;
    for (std::size_t at = 0; (at = text.find(keyword, at + 1)) != std::string_view::npos;) {
        std::string_view rest = trim(text.substr(at + keyword.size()));
        if (!is_letter(text[at - 1]) && consume(rest, ":"))
            values.push_back(trim(cut(rest, ';').before));
    }
    return values;
}

std::optional<std::uint32_t> number_after(std::string_view keyword, std::string_view text) {
    const std::vector<std::string_view> values = values_of(keyword, text);
    if (values.empty()) return std::nullopt;
    std::string_view value = values.back();
    consume(value, "\"");
    return parse_integer<std::uint32_t>(value.substr(0, value.find_first_not_of("0123456789")));
}

}  // namespace

std::optional<std::uint32_t> sid_in(std::string_view rule) { return number_after("sid", rule); }

bool Listing::is_source_of(const Rule& rule) const {
    return rule.label.sid == sid && rule.label.text_hash == TextHash{}(text);
}

std::string Listing::directory() const { return std::filesystem::path{file}.parent_path(); }

std::string Listing::place() const { return fmt::format("{}:{}", printable(file), line); }

Catalogue::Catalogue(std::string_view id) {
    const auto [head, tail, has_gid] = cut(id, ':');
    const auto sid = parse_integer<std::uint32_t>(has_gid ? tail : head);
    if (has_gid) gid_ = parse_integer<std::uint32_t>(head);
    if (!sid || (has_gid && !gid_))
        throw Error{"explain needs a rule's SID or GID:SID, such as 2100498, not '{}'", id};
    sid_ = *sid;
}

void Catalogue::add(const std::string& file, const Line& line, Listing::State state) {
    const auto sid = sid_in(line.text);
    if (sid && (sid == sid_ || line.text.find("bits") != std::string_view::npos))
        listings_.push_back({std::string{trim(line.text)}, file, line.number,
                             number_after("gid", line.text).value_or(1), *sid, state});
}

void Catalogue::settle(const LoadedRules& rules) {
    rules_loaded_ = rules.loaded;
    is_built_in_ = std::ranges::any_of(std::span{rules.rules}.last(rules.built_in),
                                       [&](const auto& rule) { return rule->label.sid == sid_; });
    std::unordered_set<std::size_t> loaded;
    for (const auto& rule : rules.rules) loaded.insert(rule->label.text_hash);
    for (Listing& listing : listings_)
        if (loaded.erase(TextHash{}(listing.text)) > 0) listing.state = Listing::State::loaded;
    for (const std::string& file : rules.files) add_comments(file, rules.context->files);
    std::ranges::stable_sort(listings_, {}, &Listing::state);
}

void Catalogue::add_comments(const std::string& file, FileReader& files) {
    // A pipe cannot be read again.
    if (!std::filesystem::is_regular_file(file) && !files.is_member(file)) return;
    const std::string text = files.read(file, SIZE_MAX);
    std::size_t number = 0;
    for (std::string_view line : split(text, '\n')) {
        ++number;
        if (consume(line, "#") && line.ends_with(')'))
            add(file, {line, number}, Listing::State::commented_out);
    }
}

const Listing& Catalogue::wanted() const {
    for (const Listing& listing : listings_)
        if (listing.sid == sid_ && gid_.value_or(listing.gid) == listing.gid) return listing;
    if (is_built_in_)
        throw Error{"sid {} is built in for indicators, and cannot be explained", sid_};
    if (rules_loaded_ == 0)
        throw Error{"no rules are loaded; name the file that has sid {} with -S", sid_};
    throw Error{"no rule file has {}sid {}; name the one that has it with -S or -s",
                gid_ ? fmt::format("gid {} with ", *gid_) : "", sid_};
}

std::vector<const Listing*> Catalogue::setters_of(std::string_view keyword,
                                                  std::string_view bit) const {
    const auto sets_bit = [&](std::string_view value) {
        const std::vector<std::string_view> words = split(value, ',');
        return words.size() > 1 && (words[0] == "set" || words[0] == "toggle") && words[1] == bit;
    };
    std::vector<const Listing*> setters;
    for (const Listing& listing : listings_) {
        const auto sets_with = [&](std::string_view each) {
            return std::ranges::any_of(values_of(each, listing.text), sets_bit);
        };
        // The other two share their bits.
        if (keyword == "flowbits" ? sets_with(keyword)
                                  : sets_with("xbits") || sets_with("hostbits"))
            setters.push_back(&listing);
    }
    return setters;
}

}  // namespace hornbill::explain
