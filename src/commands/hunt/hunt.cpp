#include "commands/hunt/hunt.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "app/protocols.h"
#include "base/heap.h"
#include "base/text.h"
#include "base/wall_clock.h"
#include "capture/filter.h"
#include "commands/hunt/each.h"
#include "commands/report/timeline.h"
#include "commands/setup.h"
#include "engine/engine.h"
#include "engine/key_feed.h"
#include "service/confinement.h"
#include "service/settings.h"

namespace hornbill::hunt {
namespace {

namespace fs = std::filesystem;

// What is left out of a time is zero, and its zone is the local one.
Time read_time(const Options& options, std::string_view flag, Time otherwise) {
    const std::optional<std::string> text = options.own(flag);
    if (!text) return otherwise;
    constexpr std::string_view midnight = "0000-00-00T00:00:00";
    constexpr std::size_t date_size = 10;
    const std::size_t zone = std::min(text->find_first_of("Z+-", date_size), text->size());
    std::string whole = text->substr(0, zone);
    if (zone == date_size || zone == date_size + 6) whole += midnight.substr(zone);
    std::ranges::replace(whole, ' ', 'T');
    const bool is_local = zone == text->size();
    const auto milliseconds =
        report::parse_timestamp(whole + (is_local ? "Z" : text->substr(zone)));
    if (!milliseconds)
        throw Error{
            "--{}: expected a time such as 2025-01-31, 2025-01-31T14:30 or "
            "2025-01-31T14:30:05+0100, not '{}'",
            flag, *text};
    const std::time_t as_utc = *milliseconds / 1000;
    if (!is_local) return Time{Seconds{as_utc}};
    std::tm parts{};
    gmtime_r(&as_utc, &parts);
    parts.tm_isdst = -1;
    return Time{Seconds{std::mktime(&parts)}};
}

std::string folder_of(const Options& options) {
    if (options.operands.empty() || options.log_directory.value_or("").empty())
        throw Error{
            "a hunt needs an archive, and a folder for its results: "
            "hornbill hunt ARCHIVE... -S RULES -l DIR"};
    if (!options.capture.path.empty() || options.live || options.daemon ||
        options.capture.continuous || options.capture.delete_when_done)
        throw Error{
            "a hunt only reads its archives: it takes no -r, -i or -D, and neither watches "
            "nor deletes files"};
    return *options.log_directory;
}

bool lies_in(const fs::path& path, const fs::path& directory) {
    const fs::path way = fs::weakly_canonical(fs::absolute(path))
                             .lexically_relative(fs::weakly_canonical(fs::absolute(directory)));
    return !way.empty() && *way.begin() != "..";
}

std::string usual_cache() {
    // NOLINTBEGIN(concurrency-mt-unsafe)
    if (const char* top = std::getenv("XDG_CACHE_HOME"); top != nullptr && *top == '/')
        return fs::path{top} / "hornbill/hunt";
    if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/')
        return fs::path{home} / ".cache/hornbill/hunt";
    // NOLINTEND(concurrency-mt-unsafe)
    throw Error{"there is no home directory for the cache; name a folder with --cache"};
}

void require_outside_archives(const Options& options, const std::string& path, Bytes flag) {
    for (const std::string& archive : options.operands)
        if (lies_in(path, archive))
            throw Error{
                "{} is within the archive {}, which a hunt never writes to; name another "
                "folder with {}",
                path, archive, flag};
}

std::string cache_of(const Options& options) {
    const std::optional<std::string> named = options.own("cache");
    std::string path = named ? fs::absolute(*named).string() : usual_cache();
    require_outside_archives(options, path, "--cache");
    return path;
}

// A merge that was stopped starts over, which takes logs that can be taken back.
void require_own_logs(const Hunt& hunt) {
    const OutputSettings& outputs = hunt.settings.outputs;
    const auto refuse = [&](const std::string& path) {
        throw Error{
            "a hunt writes only files with fixed names within {}, and so not to {}; turn "
            "that output off, or give it a plain name",
            hunt.folder.logs, path};
    };
    for (const LogDestination& log : outputs.logs)
        if (log.file != log.path || !lies_in(log.path, hunt.folder.logs)) refuse(log.path);
    for (const std::string& directory : outputs.directories)
        if (!lies_in(directory, hunt.folder.logs)) refuse(directory);
    require_absent(hunt.is_each ? products_of_each(hunt) : products_of(outputs));
}

// Enough to keep the cores busy, and so many that little is lost with one.
std::size_t tasks_for(const Hunt& hunt) {
    constexpr std::uint64_t least = std::uint64_t{64} << 20U, most = std::uint64_t{8} << 30U;
    constexpr std::size_t cores_of_a_cluster = 64;
    const bool is_local = !hunt.options.own("slurm") && !hunt.options.own("plan");
    const std::size_t cores = is_local ? hunt.processes() : cores_of_a_cluster;
    const std::uint64_t bytes = hunt.manifest.bytes();
    std::uint64_t tasks = hunt.is_each ? 4 * cores
                                       : std::max(std::min<std::uint64_t>(cores, bytes / least),
                                                  (bytes / most / cores) * cores);
    if (const std::optional<std::string> named = hunt.options.own("tasks")) {
        tasks = parse_integer<std::uint64_t>(*named).value_or(0);
        if (tasks < 1 || tasks > Manifest::most_tasks)
            throw Error{"--tasks: expected a number from 1 to {}", Manifest::most_tasks};
    }
    return std::clamp<std::uint64_t>(tasks, 1,
                                     std::min(Manifest::most_tasks, hunt.manifest.files.size()));
}

std::uint64_t scratch_for(const Hunt& hunt) {
    if (const std::optional<std::string> named = hunt.options.own("scratch")) {
        if (const std::optional<std::uint64_t> size = parse_size(*named)) return *size;
        throw Error{"--scratch: expected a size, such as 200gb"};
    }
    constexpr std::uint64_t plenty = std::uint64_t{16} << 30U;
    return std::min<std::uint64_t>(fs::space(hunt.folder.logs).available / 2,
                                   std::max(plenty, hunt.manifest.bytes() / 2));
}

// Such state cannot be journalled, or would be for every packet.
std::string why_serial(const Hunt& hunt) {
    if (!hunt.settings.outputs.scripts.empty())
        return "an output script has one state for all flows";
    if (!hunt.rules) return {};
    for (const auto& rule : hunt.rules->loaded().rules)
        if (rule->scripts)
            return fmt::format("the script of sid {} has one state for all flows", rule->label.sid);
    return hunt.rules->tags_hosts() ? "a rule tags hosts, which concerns every packet" : "";
}

void begin(Hunt& hunt, std::vector<ArchiveFile> files) {
    Manifest& manifest = hunt.manifest;
    manifest = {.facts = facts_of(hunt),
                .directory = fs::current_path(),
                .files = std::move(files),
                .filter = hunt.filter,
                .cache = hunt.is_each ? "" : cache_of(hunt.options),
                .began = wall_clock()};
    require_own_logs(hunt);
    manifest.tasks = tasks_for(hunt);
    manifest.scratch = scratch_for(hunt);
    fs::remove_all(hunt.folder.work());
    fs::remove(hunt.folder.plan());
    fs::remove(hunt.folder.outcome());
    make_private_directory(hunt.folder.work());
    save(hunt.folder.round(), Round{.of_task = std::vector<std::uint32_t>(hunt.tasks().size()),
                                    .why_serial = hunt.is_each ? "" : why_serial(hunt)});
    save(hunt.folder.manifest(), std::pair{Manifest::format, manifest});
}

// `rm out/*` leaves the hunt's own folder.
void require_result(const Hunt& hunt) {
    const auto require = [&](const std::string& path) {
        if (!exists(path))
            throw Error{"the hunt in {} is finished, but {} is gone; delete {} to hunt again",
                        hunt.folder.logs, path, hunt.folder.logs};
    };
    if (hunt.is_each) return require(products_of_each(hunt).front());
    for (const LogDestination& log : hunt.settings.outputs.logs) require(log.path);
}

// A finished hunt has saved its datasets, and its outcome begins with the facts after that.
Facts standing_facts(const Hunt& hunt) {
    return hunt.folder.is_finished() ? load<Facts>(hunt.folder.outcome()) : hunt.manifest.facts;
}

}  // namespace

Hunt::Hunt(const Invocation& call)
    : options{call.options},
      messages{call.messages},
      tree{call.load_config()},
      config{tree.root()},
      folder{folder_of(options)},
      settings{config, all_protocols(), {.log_directory = folder.logs, .tallies_alerts = true}},
      filter{capture_options(options, config).filter},
      from{read_time(options, "from", Time{})},
      to{read_time(options, "to", Time::max())},
      is_each{options.own("each").has_value()} {
    const PacketFilter trial{filter};
    if (from >= to) throw Error{"--from must be before --to"};
    if (is_each && (options.own("from") || options.own("to")))
        throw Error{"--each takes whole files, and so neither --from nor --to"};
    require_outside_archives(options, folder.logs, "-l");
}

void Hunt::prepare(bool with_rules) {
    has_rules = with_rules;
    if (with_rules) {
        for (const std::string& path : key_logs_of(settings)) load_key_log(path, *keys, messages);
        // Other threads would leave their heaps, full of holes, to the steps: see pool.cpp.
        RuleRequest request = rule_request(options, machine.topology());
        request.threads = 1;
        rules = first_rules(settings, config, request, messages);
        leave_to_the_exit(rules);
    }
    // NOLINTNEXTLINE(modernize-make-unique): it cannot be moved
    recogniser.reset(new Recogniser{make_recogniser(settings, rules.get(), *keys)});
}

void Hunt::begin_or_resume() {
    std::vector<ArchiveFile> files = list_archives(*this);
    prepare(true);
    if (!folder.has_hunt()) return begin(*this, std::move(files));
    join();
    require_same(*this, files);
    if (folder.is_finished()) require_result(*this);
}

void Hunt::join() {
    manifest = Manifest::of(folder);
    require_same(*this, standing_facts(*this));
    // The first one may have been full, or not have let this user in.
    if (!is_each && options.own("cache")) manifest.cache = cache_of(options);
}

std::size_t Hunt::processes() const {
    return options.threads.value_or(machine.topology().capacity());
}

std::vector<Step> Hunt::tasks() const {
    std::vector<Step> all;
    for (std::size_t index = 0; index < manifest.tasks; ++index)
        all.push_back({Step::Kind::slice, index});
    for (std::size_t index = 0; index < seams(); ++index) all.push_back({Step::Kind::seam, index});
    return all;
}

void Hunt::confine() const {
    using enum Confinement::Access;
    const ServiceSettings service{config};
    // An output script may load modules and write files wherever its author has chosen.
    if (!is_on(service.is_confined.value_or(Toggle::on), true) || !Confinement::is_possible() ||
        !settings.outputs.scripts.empty())
        return;
    Confinement paths;
    paths.allow_the_system();
    for (const std::string& path : service.readable) paths.allow(read, path);
    for (const std::string& path : service.writable) paths.allow(write, path);
    for (const std::string_view path : split(settings.outputs.magic_database, ':'))
        paths.allow_around(read, path);
    for (const std::string& archive : options.operands)
        fs::is_directory(archive) ? paths.allow(read, archive) : paths.allow_around(read, archive);
    for (const ArchiveFile& file : manifest.files)
        if (file.is_link) paths.allow_around(read, file.path);
    for (const std::string& path : key_logs_of(settings)) paths.allow(read, path);
    paths.allow(write, folder.logs);
    if (!manifest.cache.empty()) paths.allow(write, manifest.cache);
    paths.enforce();
}

void collect_warnings(Messages& messages, std::vector<std::string>& lines) {
    messages.listen(Severity::warning,
                    [&lines](Severity, std::string_view line) { lines.emplace_back(line); });
}

std::vector<std::string> products_of(const OutputSettings& outputs) {
    std::vector<std::string> paths;
    for (const LogDestination& log : outputs.logs) paths.push_back(log.path);
    for (const std::string& directory : outputs.directories)
        if (!lies_in(outputs.directory, directory)) paths.push_back(directory);
    if (outputs.packet_log)
        for (const std::string& stamp : outputs.packet_log->stamps_on_disk(1))
            paths.push_back(outputs.packet_log->path_of(stamp));
    return paths;
}

}  // namespace hornbill::hunt
