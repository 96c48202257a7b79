#pragma once

#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "protocol/protocol_list.h"
#include "rules/buffer.h"

namespace hornbill {

class RuleBuilder;

enum class Argument : std::uint8_t { none, optional, required };

// A row of the keyword tables.
struct Keyword {
    std::string_view name;
    Argument argument;
    void (*parse)(RuleBuilder&, std::string_view argument);
    std::string_view help;
    std::string_view alias{};
};

// Every keyword: those of the tables in this folder, and those that protocols bring.
class Vocabulary {
public:
    struct Entry {
        std::string name;
        std::string_view help;
        std::string_view group;  // a protocol's name, or a heading for the others
        std::string_view kind;   // "sticky buffer", "transform" or nothing
        std::vector<std::string_view> aliases;
        Argument argument;
        std::function<void(RuleBuilder&, std::string_view)> parse;
        // A rule's text may be dropped once it is loaded, so `parse` gets a lasting copy of its
        // argument, into which tests may point. The keywords that make up most of that text do
        // without.
        bool needs_lasting_argument = true;
    };

    explicit Vocabulary(const ProtocolList& protocols);

    // By name or alias, in any case.
    const Entry* find(std::string_view name) const;
    // Throws an Error that says why there is none.
    const Entry& at(std::string_view name) const;
    const Buffer& buffer(std::string_view name) const { return buffers_.at(name); }
    const Buffer* frame(ProtocolId protocol, std::string_view name) const;
    const Buffer* buffer_of_pcre_flag(char flag) const;
    const std::deque<Entry>& entries() const { return entries_; }

    void add(std::span<const Keyword> keywords, std::string_view group, std::string_view kind = {});
    // For keywords that keep no view of their argument.
    void add_copying(std::span<const Keyword> keywords, std::string_view group);
    void add(Entry entry);
    void add(std::span<const PacketBuffer> buffers, std::string_view group);

private:
    // `carrier` is the owner itself, or a protocol that carries its messages.
    void add_buffers(const ProtocolList::Entry& owner, const ProtocolList::Entry& carrier);
    void add_frames(const ProtocolList::Entry& entry);
    void add(const Place& place, std::string_view group);
    void add(const TransactionKeyword& row, const ProtocolList& protocols, std::string_view group);

    std::deque<Entry> entries_;
    std::unordered_map<std::string_view, const Entry*> by_name_;
    std::map<std::string_view, Buffer> buffers_;
    std::map<std::pair<ProtocolId, std::string_view>, Buffer> frames_;
    std::map<std::string_view, std::string> disabled_by_;
};

// Each is defined beside its table.
void add_meta_keywords(Vocabulary& vocabulary);
void add_content_keywords(Vocabulary& vocabulary);
void add_pcre_keyword(Vocabulary& vocabulary);
void add_byte_keywords(Vocabulary& vocabulary);
void add_transforms(Vocabulary& vocabulary);
void add_header_keywords(Vocabulary& vocabulary);
void add_flow_keywords(Vocabulary& vocabulary);
void add_event_keywords(Vocabulary& vocabulary);
void add_variable_keywords(Vocabulary& vocabulary);
void add_threshold_keywords(Vocabulary& vocabulary);
void add_list_keywords(Vocabulary& vocabulary);
void add_file_keywords(Vocabulary& vocabulary);
void add_script_keywords(Vocabulary& vocabulary);
// These exist in every protocol that carries files, from the progress that it names.
std::span<const StickyBuffer> file_buffers();

}  // namespace hornbill
