#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/bytes.h"
#include "base/hash.h"
#include "config/row.h"
#include "rules/list_file.h"

struct json_t;  // NOLINT(readability-identifier-naming)

namespace hornbill {

struct RuleSettings;

// How a rule or the configuration declares a set. What is empty was not given.
struct DatasetSpec {
    enum class Type : std::uint8_t { string, md5, sha256, ipv4, ip };
    enum class Format : std::uint8_t { csv, reputation, json, ndjson };

    static constexpr auto types = std::to_array<Spelling<Type>>({{"string", Type::string},
                                                                 {"md5", Type::md5},
                                                                 {"sha256", Type::sha256},
                                                                 {"ipv4", Type::ipv4},
                                                                 {"ip", Type::ip},
                                                                 {"ipv6", Type::ip}});

    static Type type_named(std::string_view name);

    std::optional<Type> type;
    Format format = Format::csv;
    std::string load, save;
    bool may_be_missing = false;  // a `state` file, before the first run
    std::uint64_t memcap = 0;
    std::string value_key, array_key;
    bool remove_key = false;
};

// As an entry keeps it.
std::string compact_json(const json_t* json);

// A set of strings, digests or addresses. If any rule writes to it, and while an operator does, it
// is used only at the gate.
class Dataset {
public:
    struct Entry {
        std::uint64_t reputation = 0;
        std::string json;
    };
    enum class Insertion : std::uint8_t { added, not_added, full };
    // What a rule does with a value, and what comes of it.
    enum class Use : std::uint8_t { find, insert, erase };
    struct Outcome {
        const Entry* entry = nullptr;  // that was found
        bool has_changed = false, is_full = false;
    };

    Dataset(DatasetSpec declared, FileReader& files, Warnings& warnings);

    const Entry* find(Bytes value) const;
    // Whether a value has the size that the set's type needs.
    bool can_hold(Bytes value) const;
    Insertion insert(Bytes value, Entry entry = {.reputation = 0, .json = {}});
    bool erase(Bytes value);
    void clear();
    Outcome use(Use use, Bytes value);

    // A value from its form in a file of lines, and that form in words.
    std::optional<std::string> decode(std::string_view text) const;
    std::string_view encoding() const;
    // Saving takes these two steps. The text is sorted, so that equal sets give equal files.
    std::string text() const;
    void write(Bytes text) const;

    const DatasetSpec spec;
    std::atomic<bool> written_by_rules = false, is_being_edited = false;
    bool was_edited = false;
    bool has_bad_lines = false;

private:
    Bytes canonical(Bytes value) const;
    bool has_plain_strings() const;
    std::string_view expected_value() const;
    // These two return whether the entry was good.
    bool load_value(std::string_view text, Entry entry);
    bool load_line(std::string_view line);
    void load_lines(FileReader& files, Warnings& warnings);
    void load_json(FileReader& files, Warnings& warnings);

    std::unordered_map<std::string, Entry, TextHash, std::equal_to<>> entries_;
    std::uint64_t bytes_ = 0;
    std::optional<bool> has_reputations_;
    std::string unread_lines_;  // of a file that saving replaces
};

// The sets of one ruleset, by name.
class Datasets {
public:
    // Loads those that the `datasets` section declares. A set that the rules of a `predecessor`
    // have written to is not loaded again, but shared with it. So is one that an operator has
    // edited, unless it only mirrors a file.
    Datasets(const RuleSettings& settings, FileReader& files, Warnings& warnings,
             const Datasets* predecessor = nullptr);

    // The set of that name, loaded if it is new. Throws an Error if the declarations disagree.
    Dataset& declare(std::string_view name, DatasetSpec spec);
    // Where a rule may write the file `name`. Throws an Error if that would leave the data
    // directory.
    std::string path_for_writing(std::string_view name) const;
    // A file to load is looked for beside the rule's file, and then in the data directory.
    std::string path_for_reading(std::string_view name, std::string_view rule_directory) const;
    // Null if there is none.
    Dataset* find(std::string_view name) const;
    // Also those that only earlier rules have declared.
    std::vector<const Dataset*> all() const;
    // Those that have a file, in the usual way or by `save_one`.
    void save(const std::function<void(const Dataset&)>& save_one = {}) const;
    bool have_bad_lines() const;

    using Sets = std::map<std::string, std::shared_ptr<Dataset>, std::less<>>;
    const Sets& by_name() const { return sets_; }

private:
    Sets sets_;
    Sets inherited_;  // and not declared again
    const RuleSettings& settings_;
    FileReader& files_;
    Warnings& warnings_;
};

}  // namespace hornbill
