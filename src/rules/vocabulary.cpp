#include "rules/vocabulary.h"

#include "base/nearest_word.h"
#include "base/text.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

constexpr StickyBuffer frame_row{.name = "frame", .help = {}, .ready = {0, 0}};

// A carried message is there when the carrier's files are, in the directions that it has itself.
Readiness ready_in(const Protocol& carrier, Readiness own) {
    for (const Direction direction : both_directions)
        if (own[direction] != never) own[direction] = carrier.files_ready[direction];
    return own;
}

// The name is PROTOCOL.FRAME, or just FRAME in a rule that names its protocol.
void parse_frame(RuleBuilder& builder, std::string_view text) {
    const RuleContext& context = builder.context;
    const std::string name = lowercase(text);
    const auto [head, tail, has_dot] = cut(name, '.');
    const ProtocolList::Entry* named = has_dot ? context.protocols.find(head) : nullptr;
    if (named == nullptr && builder.rule.protocols == ProtocolSet::any())
        throw Error{"write PROTOCOL.{}, or name the protocol in the rule's header", text};
    const Buffer* found = nullptr;
    for (const ProtocolList::Entry& entry : context.protocols) {
        if (named != nullptr ? &entry != named : !builder.rule.protocols.contains(entry.id))
            continue;
        // The header's own protocol goes before others that its name matches.
        const bool is_own = (context.protocols.matched_by(entry.protocol->name) &
                             builder.rule.protocols) == builder.rule.protocols;
        const Buffer* frame = context.vocabulary.frame(entry.id, named != nullptr ? tail : name);
        if (frame == nullptr || (found != nullptr && !is_own)) continue;
        found = frame;
        if (is_own) break;
    }
    if (found == nullptr) throw Error{"there is no frame '{}'", text};
    builder.select(*found);
}

constexpr auto frame_keywords = std::to_array<Keyword>({
    {"frame", Argument::required, parse_frame,
     "A named part of a protocol's stream, as PROTOCOL.NAME"},
});

// In a rule with `=>`, a buffer that both directions have takes the one to read as its argument.
std::optional<Direction> direction_argument(std::string_view argument) {
    if (argument.empty()) return std::nullopt;
    for (const Direction direction : both_directions)
        if (argument == name_of(direction)) return direction;
    throw Error{"expected to_server, to_client or nothing, not '{}'", argument};
}

}  // namespace

Vocabulary::Vocabulary(const ProtocolList& protocols) {
    for (const auto add_table :
         {add_meta_keywords, add_content_keywords, add_pcre_keyword, add_byte_keywords,
          add_transforms, add_header_keywords, add_flow_keywords, add_event_keywords,
          add_variable_keywords, add_threshold_keywords, add_list_keywords, add_file_keywords,
          add_script_keywords})
        add_table(*this);
    add(frame_keywords, "Frames", "sticky buffer");
    for (const ProtocolList::Entry& entry : protocols) {
        const Protocol& protocol = *entry.protocol;
        if (protocol.files_ready.to_server != never || protocol.files_ready.to_client != never)
            for (const StickyBuffer& row : file_buffers())
                add({entry.id, protocol.files_ready, &row}, "Files");
        add_buffers(entry, entry);
        for (const TransactionKeyword& row : protocol.keywords) add(row, protocols, protocol.name);
        add_frames(entry);
    }
    for (const ProtocolList::Entry& entry : protocols)
        if (const ProtocolList::Entry* carried = protocols.find(entry.protocol->carries))
            add_buffers(*carried, entry);
}

void Vocabulary::add_buffers(const ProtocolList::Entry& owner, const ProtocolList::Entry& carrier) {
    const bool carried = &owner != &carrier;
    for (const StickyBuffer& row : owner.protocol->buffers) {
        if (disabled_by_.contains(row.name)) continue;
        if (row.disabled_by.empty() || owner.section[row.disabled_by].boolean_or_auto(true)) {
            const Readiness ready = carried ? ready_in(*carrier.protocol, row.ready) : row.ready;
            add({carrier.id, ready, &row, {}, carried}, owner.protocol->name);
            continue;
        }
        disabled_by_.emplace(row.name, owner.section[row.disabled_by].path());
        for (const std::string_view alias : row.aliases)
            disabled_by_.emplace(alias, disabled_by_[row.name]);
    }
}

void Vocabulary::add_frames(const ProtocolList::Entry& entry) {
    const auto names = entry.protocol->frames;
    const std::size_t count = names.size() + (entry.protocol->over_tcp ? 1 : 0);
    for (std::size_t type = 0; type < count; ++type) {
        const std::string_view name = type < names.size() ? names[type] : "stream";
        frames_[{entry.id, name}] = {.name = name,
                                     .places = {{entry.id, frame_row.ready, &frame_row}},
                                     .frame = static_cast<std::uint8_t>(type)};
    }
}

const Buffer* Vocabulary::frame(ProtocolId protocol, std::string_view name) const {
    const auto found = frames_.find({protocol, name});
    return found == frames_.end() ? nullptr : &found->second;
}

const Vocabulary::Entry* Vocabulary::find(std::string_view name) const {
    auto found = by_name_.find(name);
    if (found == by_name_.end()) found = by_name_.find(lowercase(name));
    return found == by_name_.end() ? nullptr : found->second;
}

const Vocabulary::Entry& Vocabulary::at(std::string_view name) const {
    if (const Entry* entry = find(name)) return *entry;
    if (const auto setting = disabled_by_.find(name);
        setting != disabled_by_.end() && !name.empty())
        throw Error{"the keyword '{}' is turned off by {}", name, setting->second};
    std::vector<std::string_view> known;
    for (const Entry& entry : entries_) known.emplace_back(entry.name);
    for (const Entry& entry : entries_)
        known.insert(known.end(), entry.aliases.begin(), entry.aliases.end());
    throw Error{"the keyword '{}' is unknown or not supported yet{}", name,
                suggestion_for(name, known)};
}

const Buffer* Vocabulary::buffer_of_pcre_flag(char flag) const {
    for (const auto& [name, buffer] : buffers_)
        if (buffer.packet == nullptr && buffer.row().pcre_flag == flag) return &buffer;
    return nullptr;
}

void Vocabulary::add(Entry entry) {
    std::erase(entry.aliases, "");
    const Entry& added = entries_.emplace_back(std::move(entry));
    by_name_.emplace(added.name, &added);
    for (const std::string_view alias : added.aliases) by_name_.emplace(alias, &added);
}

void Vocabulary::add(std::span<const Keyword> keywords, std::string_view group,
                     std::string_view kind) {
    for (const Keyword& row : keywords)
        add({std::string{row.name}, row.help, group, kind, {row.alias}, row.argument, row.parse});
}

void Vocabulary::add_copying(std::span<const Keyword> keywords, std::string_view group) {
    add(keywords, group);
    for (auto entry = entries_.end() - std::ssize(keywords); entry != entries_.end(); ++entry)
        entry->needs_lasting_argument = false;
}

void Vocabulary::add(std::span<const PacketBuffer> buffers, std::string_view group) {
    for (const PacketBuffer& row : buffers) {
        const Buffer& buffer =
            buffers_[row.name] = {.name = row.name, .places = {}, .packet = &row};
        add({std::string{row.name},
             row.help,
             group,
             "sticky buffer",
             {},
             Argument::none,
             [&buffer](RuleBuilder& rule, std::string_view) { rule.select(buffer); }});
    }
}

void Vocabulary::add(const Place& place, std::string_view group) {
    const StickyBuffer& row = *place.buffer;
    Buffer& buffer = buffers_[row.name];
    buffer.name = row.name;
    buffer.places.push_back(place);
    if (buffer.places.size() > 1) return;
    add({std::string{row.name},
         row.help,
         group,
         "sticky buffer",
         {row.aliases.begin(), row.aliases.end()},
         Argument::optional,
         [&buffer](RuleBuilder& rule, std::string_view argument) {
             rule.select(buffer, direction_argument(argument));
         }});
    if (!row.modifier.empty())
        add({std::string{row.modifier},
             row.help,
             group,
             "content modifier",
             {},
             Argument::none,
             [&buffer](RuleBuilder& rule, std::string_view) { rule.move_last_content(buffer); }});
}

void Vocabulary::add(const TransactionKeyword& row, const ProtocolList& protocols,
                     std::string_view group) {
    if (by_name_.contains(row.name)) return;
    std::vector<std::pair<Place, const TransactionKeyword*>> rows;
    for (const ProtocolList::Entry& entry : protocols) {
        for (const TransactionKeyword& other : entry.protocol->keywords)
            if (other.name == row.name) rows.emplace_back(Place{entry.id, other.ready}, &other);
        if (entry.protocol->carries == group)
            rows.emplace_back(
                Place{entry.id, ready_in(*entry.protocol, row.ready), nullptr, {}, true}, &row);
    }
    add({std::string{row.name},
         row.help,
         group,
         {},
         {row.alias},
         Argument::optional,
         [rows](RuleBuilder& rule, std::string_view argument) {
             if (rows.front().second->once &&
                 !rule.single_keywords.insert(rows.front().second).second)
                 throw Error{"the rule has one already"};
             std::vector<Place> places;
             for (const auto& [place, keyword] : rows)
                 places.emplace_back(place).test = keyword->compile(argument);
             rule.add_test(std::move(places));
             if (const auto limit = rows.front().second->size_limit)
                 rule.size_limits.push_back(limit(argument));
             rule.context.demand.keywords.emplace(rows.front().second->name);
         }});
}

}  // namespace hornbill
