#include "rules/vocabulary.h"

#include "base/text.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

std::optional<Bytes> read_file_name(const Transaction& transaction, const BufferRequest& request) {
    std::size_t index = 0;
    for (const Owned<File>& file : transaction.files)
        if (file->content.direction() == request.direction && index++ == request.index)
            return file->name.view();
    return std::nullopt;
}

// These exist in every protocol that carries files, from the progress that it names.
constexpr auto file_buffers = std::to_array<StickyBuffer>({
    {.name = "file.data",
     .help = "The content of a transferred file",
     .ready = {},
     .shape = StickyBuffer::Shape::files,
     .aliases = {"file_data"}},
    {.name = "file.name",
     .help = "The name of a transferred file",
     .ready = {},
     .read = read_file_name,
     .shape = StickyBuffer::Shape::multiple},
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
         {add_meta_keywords, add_content_keywords, add_byte_keywords, add_transforms,
          add_header_keywords, add_flow_keywords, add_event_keywords, add_variable_keywords,
          add_threshold_keywords, add_list_keywords})
        add_table(*this);
    for (const ProtocolList::Entry& entry : protocols) {
        const Protocol& protocol = *entry.protocol;
        if (protocol.files_ready.to_server != never || protocol.files_ready.to_client != never)
            for (const StickyBuffer& row : file_buffers)
                add(row, entry.id, protocol.files_ready, "Files");
        for (const StickyBuffer& row : protocol.buffers) {
            if (row.disabled_by.empty() || entry.section[row.disabled_by].boolean_or_auto(true)) {
                add(row, entry.id, row.ready, protocol.name);
                continue;
            }
            disabled_by_.emplace(row.name, entry.section[row.disabled_by].path());
            for (const std::string_view alias : row.aliases)
                disabled_by_.emplace(alias, disabled_by_[row.name]);
        }
        for (const TransactionKeyword& row : protocol.keywords) add(row, protocols, protocol.name);
    }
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
    throw Error{"the keyword '{}' is unknown or not supported yet", name};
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

void Vocabulary::add(const StickyBuffer& row, ProtocolId protocol, Readiness ready,
                     std::string_view group) {
    Buffer& buffer = buffers_[row.name];
    buffer.name = row.name;
    buffer.places.push_back({protocol, ready, &row});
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
    std::vector<std::pair<ProtocolId, const TransactionKeyword*>> rows;
    for (const ProtocolList::Entry& entry : protocols)
        for (const TransactionKeyword& other : entry.protocol->keywords)
            if (other.name == row.name) rows.emplace_back(entry.id, &other);
    add({std::string{row.name},
         row.help,
         group,
         {},
         {row.alias},
         Argument::optional,
         [rows](RuleBuilder& rule, std::string_view argument) {
             std::vector<Place> places;
             for (const auto& [protocol, keyword] : rows)
                 places.push_back({protocol, keyword->ready, nullptr, keyword->compile(argument)});
             rule.add_test(std::move(places));
             rule.context.demand.keywords.emplace(rows.front().second->name);
         }});
}

}  // namespace hornbill
