#include "config/yaml_loader.h"

#include <yaml.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace hornbill {
namespace {

constexpr std::size_t largest_file = std::size_t{16} << 20U;
constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_nodes = 250'000;  // after aliases and includes are expanded
constexpr std::size_t most_copied_bytes = std::size_t{64} << 20U;  // by aliases
constexpr std::size_t most_keys_in_a_map = 10'000;
constexpr std::size_t most_files = 1000;

std::string text_of(const yaml_char_t* text) {
    return text == nullptr
               ? ""
               : std::string{as_bytes(text, std::char_traits<yaml_char_t>::length(text))};
}

}  // namespace

// One file's events, read by recursive descent to a bounded depth.
class YamlLoader::Document {
public:
    Document(YamlLoader& loader, std::string_view yaml, std::string name)
        : loader_{loader}, name_{std::move(name)} {
        yaml_parser_initialize(&parser_);
        yaml_parser_set_input_string(&parser_, as_octets(yaml.data()), yaml.size());
    }
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;
    ~Document() {
        yaml_event_delete(&event_);
        yaml_parser_delete(&parser_);
    }

    void read(ConfigNode& into) {
        while (next() != YAML_STREAM_END_EVENT)
            if (event_.type == YAML_DOCUMENT_START_EVENT) read_document(next(), into);
    }

private:
    std::string place() const { return fmt::format("{}:{}", name_, event_.start_mark.line + 1); }

    yaml_event_type_t next() {
        yaml_event_delete(&event_);
        if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
        if (parser_.error == YAML_READER_ERROR)
            throw Error{"{}: {} at byte {}; save the file as UTF-8", name_, parser_.problem,
                        parser_.problem_offset};
        throw Error{"{}:{}: invalid YAML: {} {}", name_, parser_.problem_mark.line + 1,
                    parser_.problem, parser_.context != nullptr ? parser_.context : ""};
    }

    std::string scalar() const {
        return std::string{as_bytes(event_.data.scalar.value, event_.data.scalar.length)};
    }

    void count_node(std::size_t depth) {
        if (depth > deepest_nesting)
            throw Error{"{}: nested more than {} deep", place(), deepest_nesting};
        if (++loader_.nodes_ > most_nodes)
            throw Error{"{}: more than {} settings, with aliases and includes", place(),
                        most_nodes};
    }

    // Suricata takes an included list at the top, where it sets nothing.
    void read_document(yaml_event_type_t type, ConfigNode& into) {
        const bool is_stray =
            type == YAML_SEQUENCE_START_EVENT && into.name.empty() && loader_.includes_ > 0;
        read_value(type, is_stray ? into.find_or_add("(a list without a key)") : into, 0);
    }

    void read_value(yaml_event_type_t type, ConfigNode& into, std::size_t depth) {
        count_node(depth);
        into.origin = place();
        std::string anchor;
        // Under a dotted key only a map adds to what is there.
        if (type == YAML_ALIAS_EVENT || type == YAML_SEQUENCE_START_EVENT) {
            into.value.clear();
            into.children.clear();
        }
        if (type == YAML_ALIAS_EVENT) {
            const auto found = anchors_.find(text_of(event_.data.alias.anchor));
            if (found == anchors_.end()) throw Error{"{}: this alias has no anchor", place()};
            copy(found->second, into, depth);
        } else if (type == YAML_SCALAR_EVENT) {
            anchor = text_of(event_.data.scalar.anchor);
            read_scalar(into);
        } else if (type == YAML_SEQUENCE_START_EVENT) {
            anchor = text_of(event_.data.sequence_start.anchor);
            if (text_of(event_.data.sequence_start.tag).starts_with('!'))
                throw Error{"{}: put the whole value in quotes, or YAML drops its '!'", place()};
            into.is_list = true;
            while (next() != YAML_SEQUENCE_END_EVENT)
                read_value(event_.type, into.add_item(), depth + 1);
        } else {
            anchor = text_of(event_.data.mapping_start.anchor);
            while (next() != YAML_MAPPING_END_EVENT) read_member(into, depth + 1);
        }
        if (!anchor.empty()) copy(into, anchors_[anchor] = {}, depth);
    }

    void read_scalar(ConfigNode& into) {
        const std::string tag = text_of(event_.data.scalar.tag);
        const std::string value = scalar();
        const bool plain = event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        if (tag == "!include") {
            include(value, into);
        } else if (tag.starts_with('!')) {
            // YAML takes the unquoted `!$HOME_NET` for a tag. The user meant the text.
            into.value = tag + value;
        } else {
            into.value = plain && (value == "~" || equals_nocase(value, "null")) ? "" : value;
        }
    }

    void read_member(ConfigNode& map, std::size_t depth) {
        if (event_.type != YAML_SCALAR_EVENT || trim(scalar()).empty())
            throw Error{"{}: a key must be plain text", place()};
        const std::string key = scalar();
        if (key == "include" || key == "<<") {
            ConfigNode sources;
            read_value(next(), sources, depth);
            if (!sources.is_list) take_from(key, sources, map, depth);
            if (sources.is_list)
                for (const auto& source : sources.children) take_from(key, *source, map, depth);
            return;
        }
        const std::string key_place = place();
        ConfigNode* member = &map;
        for (const std::string_view name : split(key, '.')) {
            count_node(depth++);
            member = &member_of(*member, name);
            if (member->origin.empty()) member->origin = key_place;
        }
        if (key.find('.') == std::string::npos) *member = {.name = key};
        read_value(next(), *member, depth);
        if (member->value.empty()) member->origin = key_place;
    }

    // Finding a key takes as long as there are keys.
    ConfigNode& member_of(ConfigNode& map, std::string_view name) const {
        if (map.children.size() >= most_keys_in_a_map)
            throw Error{"{}: more than {} keys in one section", place(), most_keys_in_a_map};
        return map.find_or_add(name);
    }

    void take_from(std::string_view key, const ConfigNode& source, ConfigNode& map,
                   std::size_t depth) {
        if (key == "include") {
            if (!source.value.empty()) include(source.value, map);
            return;
        }
        for (const auto& member : source.children)
            if (map.find(member->name) == nullptr)
                copy(*member, member_of(map, member->name), depth);
    }

    void include(const std::string& path, ConfigNode& into) {
        try {
            ++loader_.includes_;
            loader_.load_file(std::filesystem::path{loader_.include_directory_} / path, into);
        } catch (const Error& error) {
            throw Error{"{}: {}", place(), error.what()};
        }
    }

    void copy(const ConfigNode& from, ConfigNode& to, std::size_t depth) {
        count_node(depth);
        loader_.copied_bytes_ += from.name.size() + from.value.size();
        if (loader_.copied_bytes_ > most_copied_bytes)
            throw Error{"{}: aliases repeat more than {} MiB of text", place(),
                        most_copied_bytes >> 20U};
        to.value = from.value;
        to.origin = from.origin;
        to.is_list = from.is_list;
        for (const auto& child : from.children) {
            ConfigNode& added = to.add_item();
            added.name = child->name;
            copy(*child, added, depth + 1);
        }
    }

    YamlLoader& loader_;
    std::string name_;
    yaml_parser_t parser_{};
    yaml_event_t event_{};
    std::map<std::string, ConfigNode> anchors_;
};

void YamlLoader::load_file(const std::string& path, ConfigNode& into) {
    if (++files_ > most_files) throw Error{"more than {} files are included", most_files};
    if (open_files_.size() > deepest_nesting)
        throw Error{"includes are nested more than {} deep", deepest_nesting};
    const std::string yaml = read_text_file(path, largest_file);
    std::error_code ignored;  // a pipe has no path, and cannot be included twice either
    const std::string identity = std::filesystem::canonical(path, ignored);
    if (std::ranges::find(open_files_, identity) != open_files_.end())
        throw Error{"{} includes itself", path};
    open_files_.push_back(identity);
    load_text(yaml, path, into);
    open_files_.pop_back();
}

void YamlLoader::load_text(std::string_view yaml, const std::string& name, ConfigNode& into) {
    Document{*this, yaml, name}.read(into);
    if (into.name.empty() && (into.is_list || !into.value.empty()))
        throw Error{"{} is not a configuration: it has no `key: value` lines", name};
}

}  // namespace hornbill
