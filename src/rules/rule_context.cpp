#include "rules/rule_context.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {

RuleContext::RuleContext(RuleSettings configured, const ProtocolList& protocol_list,
                         RuleFacts facts, const RuleContext* predecessor)
    : settings{std::move(configured)},
      run{std::move(facts)},
      protocols{protocol_list},
      vocabulary{protocols},
      variables{settings.variables},
      datasets{settings, files, warnings,
               predecessor != nullptr ? &predecessor->datasets : nullptr},
      reputation{settings, files, warnings} {
    if (predecessor == nullptr) return;
    names_ = predecessor->names_;
    transaction_bits_ = predecessor->transaction_bits_;
}

const VariableName* RuleContext::name(VariableName::Kind kind, std::string_view text) {
    if (text.empty()) throw Error{"a name is missing"};
    const VariableName* found = &*names_->insert({kind, std::string{text}}).first;
    if (kind == VariableName::Kind::flow_text || kind == VariableName::Kind::flow_integer)
        flow_variables_.try_emplace({kind, found->text}, found);
    return found;
}

const VariableName* RuleContext::find_flow_variable(VariableName::Kind kind,
                                                    std::string_view text) const {
    const auto found = flow_variables_.find({kind, text});
    return found == flow_variables_.end() ? nullptr : found->second;
}

const RuleLabel::Tagline* RuleContext::tagline(std::string_view text) {
    if (const auto found = taglines_.find(text); found != taglines_.end()) return &found->second;
    const Halves halves = cut(text, ' ');
    return &taglines_.try_emplace(std::string{text}, halves.before, trim(halves.after))
                .first->second;
}

std::size_t RuleContext::transaction_bit(std::string_view name) {
    constexpr std::size_t most = 64;
    if (const auto found = transaction_bits_.find(name); found != transaction_bits_.end())
        return found->second;
    if (transaction_bits_.size() == most)
        throw Error{"a ruleset can have at most {} bits with 'track tx'", most};
    return transaction_bits_.emplace(name, transaction_bits_.size()).first->second;
}

const Regex* RuleContext::regex(std::string_view pattern, std::string_view flags, bool own_limit) {
    const std::uint32_t limit = own_limit ? settings.match_limit : default_match_limit;
    return &regexes_
                .try_emplace(fmt::format("{}{}/{}", limit, flags, pattern), pattern, flags, limit)
                .first->second;
}

const View* RuleContext::view(const Buffer& buffer, std::vector<Transform> transforms,
                              const std::string& key) {
    const auto [found, added] =
        views_.try_emplace({&buffer, key}, View{views_.size(), &buffer, std::move(transforms)});
    if (!added) return &found->second;
    if (buffer.frame) {
        demand.frames[index_of(buffer.places.front().protocol)] |= FrameTypes{1} << *buffer.frame;
    } else {
        demand.keywords.emplace(buffer.name);
    }
    if (buffer.packet == nullptr && buffer.row().shape == StickyBuffer::Shape::file_types)
        demand.files.type = true;
    return &found->second;
}

std::string RuleContext::path_of_list(std::string_view name, std::string_view rule_directory) {
    const std::filesystem::path beside = std::filesystem::path{rule_directory} / name;
    const std::filesystem::path usual = std::filesystem::path{settings.rule_directory} / name;
    return *lists_.insert(!files.exists(beside) && files.exists(usual) ? usual : beside).first;
}

const Countries& RuleContext::countries() {
    if (settings.countries_file.empty()) throw Error{"geoip-database is not set"};
    return countries_ ? *countries_ : countries_.emplace(settings.countries_file);
}

const PublicSuffixes& RuleContext::public_suffixes() {
    if (!public_suffixes_) public_suffixes_ = load_public_suffixes(settings.public_suffix_file);
    return public_suffixes_;
}

std::vector<Regex*> RuleContext::regexes() {
    std::vector<Regex*> all;
    for (auto& [key, regex] : regexes_) all.push_back(&regex);
    return all;
}

}  // namespace hornbill
