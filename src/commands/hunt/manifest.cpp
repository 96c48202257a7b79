#include "commands/hunt/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <map>
#include <set>

#include "base/encoding.h"
#include "codec/digests.h"
#include "commands/hunt/hunt.h"
#include "commands/hunt/plan.h"
#include "commands/installation.h"
#include "engine/key_feed.h"

namespace hornbill::hunt {
namespace {

using FactMap = std::map<std::string, std::string>;

constexpr std::string_view rules_fact = "the rules", file_fact = "the file ";

std::string digest_of(Bytes content) {
    ByteBuffer text;
    append_hex(text, sha256(content).view());
    return std::string{text.view()};
}

std::string fact_of_file(const std::string& path) {
    return fmt::format("{}{}", file_fact, std::filesystem::weakly_canonical(path).string());
}

void add_file(FactMap& facts, const std::string& path) {
    if (path.empty()) return;
    if (std::error_code absent; std::filesystem::is_fifo(path, absent))
        throw Error{"{} can be read only once, and a hunt needs it in a file", path};
    ByteBuffer content;
    if (const std::optional<FileVersion> version = FileVersion::of(path))
        content.commit(
            OpenFile{path, OpenFile::Mode::read}.read_at(0, content.room(version->size)));
    facts[fact_of_file(path)] = digest_of(content.view());
}

void add_settings(FactMap& facts, const Setting& config) {
    for (std::vector<Setting> left{config}; !left.empty();) {
        const Setting setting = left.back();
        left.pop_back();
        const std::string& path = setting.path();
        if (path == "threading" || path == "logging" || path == "security.landlock") continue;
        if (setting.has_value()) facts["the setting " + path] = digest_of(setting.text());
        std::ranges::move(setting.children(), std::back_inserter(left));
    }
}

// Each task writes times in the zone of its own machine.
std::string zone_sample() {
    TimeFormatter formatter;
    ByteBuffer text;
    for (int half_year = 60; half_year < 140; ++half_year)
        formatter.append_iso(text, Time{half_year * std::chrono::months{6}});
    return digest_of(text.view());
}

void add_rules(FactMap& facts, const Ruleset& rules) {
    ByteBuffer hashes;
    for (const auto& rule : rules.loaded().rules) pack(hashes, rule->label.text_hash);
    facts[std::string{rules_fact}] = digest_of(hashes.view());
    const RuleContext& context = rules.context();
    const RuleSettings& settings = context.settings;
    for (const std::string& path : context.lists()) add_file(facts, path);
    for (const std::string& path : settings.indicator_files) add_file(facts, path);
    for (const Dataset* set : context.datasets.all()) add_file(facts, set->spec.load);
    for (const std::string& name : settings.reputation_files)
        add_file(facts, std::filesystem::path{settings.reputation_directory} / name);
    for (const std::string& path :
         {settings.classification_file, settings.reference_file, settings.threshold_file,
          settings.reputation_categories, settings.countries_file, settings.public_suffix_file})
        add_file(facts, path);
}

std::string some_of(const std::vector<std::string>& changes) {
    constexpr std::size_t most = 5;
    const std::span shown = std::span{changes}.first(std::min(changes.size(), most));
    return fmt::format(
        "{}{}", fmt::join(shown, ", "),
        changes.size() > most ? fmt::format(" and {} more", changes.size() - most) : "");
}

[[noreturn]] void refuse_changes(const Hunt& hunt, const std::vector<std::string>& changes) {
    throw Error{
        "{} holds another hunt, and results are never mixed. What has changed: {}. Choose another "
        "folder with -l, or delete that one",
        hunt.folder.logs, some_of(changes)};
}

}  // namespace

Manifest Manifest::of(const Folder& folder) {
    if (load<std::uint32_t>(folder.manifest()) != Manifest::format)
        throw Error{"{} holds a hunt of another version of Hornbill", folder.logs};
    return load<std::pair<std::uint32_t, Manifest>>(folder.manifest()).second;
}

std::string Manifest::path_of(std::size_t file) const {
    return (std::filesystem::path{directory} / files.at(file).path).string();
}

std::unique_ptr<Source> Manifest::open(std::size_t file, Messages& messages) const {
    return open_file_source({.path = path_of(file), .filter = filter, .seeks_secrets = false},
                            messages);
}

std::uint64_t Manifest::bytes() const {
    std::uint64_t total = 0;
    for (const ArchiveFile& file : files) total += file.version.size;
    return total;
}

std::vector<ArchiveFile> list_archives(const Hunt& hunt) {
    namespace fs = std::filesystem;
    std::vector<ArchiveFile> files;
    std::set<fs::path> known;
    const auto add = [&](const std::string& path) {
        std::error_code has_vanished;
        if (const std::optional<FileVersion> version = FileVersion::of(path);
            version && known.insert(fs::canonical(path, has_vanished)).second)
            files.push_back({path, *version, fs::is_symlink(path, has_vanished)});
    };
    for (const std::string& path : hunt.options.operands) {
        std::error_code failure;
        const fs::file_status status = fs::status(path, failure);
        if (fs::is_directory(status)) {
            const std::vector<std::string> found =
                CaptureDirectory{path, true, hunt.messages}.list();
            if (found.empty()) throw Error{"there is no capture in the directory {}", path};
            std::ranges::for_each(found, add);
        } else if (fs::is_regular_file(status)) {
            add(path);
        } else if (failure && path != "-") {
            throw Error{"cannot open {}: {}{}", path, failure.message(),
                        files.empty() ? "" : "; a hunt takes a BPF filter only with -F FILE"};
        } else {
            throw Error{"{} can be read only once, and a hunt needs files; use -r for it", path};
        }
    }
    std::ranges::sort(files, {}, &ArchiveFile::path);
    return files;
}

Facts facts_of(const Hunt& hunt) {
    const auto bound = [](Time time) { return std::to_string(epoch_seconds(time)); };
    FactMap facts{{"the version of Hornbill", version_line()},
                  {"the time zone", zone_sample()},
                  {"the filter", hunt.filter},
                  {"--from", bound(hunt.from)},
                  {"--to", bound(hunt.to)},
                  {"--each", hunt.is_each ? "yes" : "no"}};
    add_settings(facts, hunt.config);
    if (hunt.has_rules)
        for (const std::string& path : key_logs_of(hunt.settings)) add_file(facts, path);
    if (hunt.rules) {
        add_rules(facts, *hunt.rules);
        for (const std::string& path : hunt.options.rules.indicator_files) add_file(facts, path);
    }
    return {facts.begin(), facts.end()};
}

void foresee_file(Facts& facts, const std::string& path, Bytes content) {
    const auto fact = std::ranges::find(facts, fact_of_file(path), &Facts::value_type::first);
    if (fact != facts.end()) fact->second = digest_of(content);
}

std::string survey_terms(const Hunt& hunt) {
    FactMap facts;
    for (const std::string_view section :
         {"decoder", "vars.port-groups", "app-layer.protocols.ftp"})
        add_settings(facts, hunt.config[section]);
    ByteBuffer terms;
    pack(terms, Manifest::format, version_line(), hunt.filter, Facts{facts.begin(), facts.end()});
    return digest_of(terms.view());
}

void require_same(const Hunt& hunt, const Facts& earlier) {
    Facts differing;
    std::ranges::set_symmetric_difference(earlier, facts_of(hunt), std::back_inserter(differing));
    std::vector<std::string> changes;
    for (const auto& [name, value] : differing) {
        const bool is_unknown =
            !hunt.has_rules && (name == rules_fact || name.starts_with(file_fact));
        if (!is_unknown && (changes.empty() || changes.back() != name)) changes.push_back(name);
    }
    if (!changes.empty()) refuse_changes(hunt, changes);
}

void require_same(const Hunt& hunt, const std::vector<ArchiveFile>& present) {
    const auto find_in = [](const std::vector<ArchiveFile>& files, const ArchiveFile& wanted) {
        const auto found = std::ranges::lower_bound(files, wanted.path, {}, &ArchiveFile::path);
        return found != files.end() && found->path == wanted.path ? &*found : nullptr;
    };
    std::vector<std::string> changes, additions;
    const Plan plan = exists(hunt.folder.plan()) ? load<Plan>(hunt.folder.plan()) : Plan{};
    for (std::size_t index = 0; index < hunt.manifest.files.size(); ++index) {
        const ArchiveFile& file = hunt.manifest.files[index];
        const ArchiveFile* now = find_in(present, file);
        if (now == nullptr && FileVersion::of(hunt.manifest.path_of(index))) {
            changes.push_back(file.path + " is not given by that name");
        } else if (now == nullptr) {
            if (plan.files.empty() || plan.files[index].end > 0)
                changes.push_back(file.path + " is gone");
        } else if (!file.is_kept_in(now->version)) {
            changes.push_back(file.path + " is not the same");
        } else if (now->version != file.version) {
            additions.push_back(file.path + " has grown");
        }
    }
    for (const ArchiveFile& file : present)
        if (find_in(hunt.manifest.files, file) == nullptr)
            additions.push_back(file.path + " is new");
    if (hunt.folder.is_finished())
        changes.insert(changes.end(), additions.begin(), additions.end());
    if (!changes.empty()) refuse_changes(hunt, changes);
    if (!additions.empty())
        hunt.messages.warning("this hunt goes on without what was added after it began: {}",
                              some_of(additions));
}

}  // namespace hornbill::hunt
