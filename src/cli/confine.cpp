#include "cli/confine.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "cli/logging.h"
#include "engine/key_feed.h"
#include "service/confinement.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

class PathsOfRun {
public:
    PathsOfRun(const Launch& launch, const Holdings& holdings) : launch_{launch} {
        confinement_.allow_the_system();
        add_listed("read", read, launch.service.readable);
        add_listed("write", write, launch.service.writable);
        add_captures();
        for (const std::string& path : key_logs_of(launch.settings))
            holdings.reloads ? confinement_.allow_around(read, path)
                             : confinement_.allow(read, path);
        add_outputs();
        add_output_scripts();
        confinement_.allow_around(remove, holdings.process.pid_path());
        if (holdings.socket != nullptr) confinement_.allow_around(remove, holdings.socket->path());
        if (holdings.rules == nullptr) return;
        for (const Dataset* set : holdings.rules->context().datasets.all())
            add_file_to_make(set->spec.save);
        if (!holdings.reloads) return;
        add_configuration();
        add_rules(*holdings.rules);
    }

    const Confinement& confinement() const { return confinement_; }

private:
    using enum Confinement::Access;

    // What a pattern has in common with all that it stands for.
    static std::string_view stem_of(std::string_view pattern) {
        return pattern.substr(0, pattern.find_first_of("*?["));
    }

    void add_listed(std::string_view key, Confinement::Access access,
                    const std::vector<std::string>& paths) {
        for (const std::string& path : paths) {
            if (std::error_code unknown; !fs::exists(path, unknown))
                launch_.messages.warning("security.landlock.directories.{}: there is no {}", key,
                                         path);
            confinement_.allow(access, path);
        }
    }

    // It cannot be made later. Whoever uses it reports a failure.
    void add_directory_to_make(const fs::path& path) {
        std::error_code left_to_open;
        fs::create_directories(path, left_to_open);
        confinement_.allow(write, path);
    }

    void add_file_to_make(const fs::path& path) {
        std::error_code left_to_open;
        fs::create_directories(path.parent_path(), left_to_open);
        confinement_.allow_around(write, path);
    }

    void add_captures() {
        add_capture(launch_.capture.path);
        for (const std::string& path : launch_.capture.further_paths) add_capture(path);
    }

    void add_capture(const std::string& path) {
        if (path.empty() || path == "-") return;
        const bool deletes = launch_.capture.delete_when_done;
        confinement_.allow(read, path);
        std::error_code failure;
        if (!fs::is_directory(path, failure)) {
            if (deletes) confinement_.allow(remove, (fs::path{"."} / path).parent_path());
            return;
        }
        if (deletes) confinement_.allow(remove, path);
        for (fs::recursive_directory_iterator entry{path, failure};
             !failure && entry != fs::end(entry); entry.increment(failure)) {
            if (!launch_.capture.recursive) entry.disable_recursion_pending();
            if (std::error_code gone; entry->is_symlink(gone) && entry->is_regular_file(gone))
                confinement_.allow(read, entry->path());
        }
    }

    void add_outputs() {
        const OutputSettings& outputs = launch_.settings.outputs;
        confinement_.allow(write, outputs.directory);
        for (const std::string& path : outputs.directories) add_directory_to_make(path);
        for (const LogDestination& log : outputs.logs) {
            // Beneath this part, directories are named after the time.
            if (log.file != log.path) {
                add_file_to_make(log.file);
            } else {
                confinement_.allow_around(write, log.file);
            }
            // The resolver reads its files again when they have been replaced.
            if (log.looks_up_name) confinement_.allow_around(read, "/etc/resolv.conf");
        }
        if (outputs.packet_log) confinement_.allow_around(write, outputs.packet_log->path_of("0"));
        for (const std::string& name : message_file_names(launch_.config))
            confinement_.allow_around(write, fs::path{outputs.directory} / name);
        for (const std::string_view path : split(outputs.magic_database, ':'))
            confinement_.allow_around(read, path);
    }

    void add_output_scripts() {
        for (const auto& [name, output] : launch_.config["outputs"].named_items()) {
            if (name != "lua") continue;
            const fs::path directory = output["scripts-dir"].text();
            for (const std::string& script : output["scripts"].texts())
                confinement_.allow_around(read, directory / script);
            for (const std::string& patterns : {output["path"].text(), output["cpath"].text()})
                for (const std::string_view pattern : split(patterns, ';'))
                    confinement_.allow_around(read, stem_of(pattern));
        }
    }

    void add_configuration() {
        const Options& options = launch_.options;
        std::set<std::string> files{options.includes.begin(), options.includes.end()};
        if (options.config_file) files.insert(*options.config_file);
        for (std::vector<Setting> left{launch_.config}; !left.empty();) {
            const Setting setting = left.back();
            left.pop_back();
            files.emplace(setting.origin().substr(0, setting.origin().rfind(':')));
            std::ranges::move(setting.children(), std::back_inserter(left));
        }
        for (const std::string& file : files)
            if (std::error_code is_none; fs::exists(file, is_none))
                confinement_.allow_around(read, file);
    }

    void add_rules(const Ruleset& rules) {
        const RuleContext& context = rules.context();
        const RuleSettings& settings = context.settings;
        const RuleSources& named = launch_.options.rules;
        std::vector<std::string> files = rules.loaded().files;
        std::vector<std::string> patterns = named.extra;
        if (named.only) {
            patterns.push_back(*named.only);
        } else {
            add_rule_directory(settings.rule_directory);
            for (const std::string& name : settings.rule_files)
                patterns.push_back(fs::path{settings.rule_directory} / name);
        }
        for (const std::string& pattern : patterns) files.emplace_back(stem_of(pattern));
        for (const std::string& name : settings.reputation_files)
            files.push_back(fs::path{settings.reputation_directory} / name);
        for (const Dataset* set : context.datasets.all()) files.push_back(set->spec.load);
        files.insert(files.end(), context.lists().begin(), context.lists().end());
        files.insert(files.end(), {settings.classification_file, settings.reference_file,
                                   settings.threshold_file, settings.reputation_categories,
                                   settings.countries_file, settings.public_suffix_file});
        for (const std::string& file : files) confinement_.allow_around(read, file);
        confinement_.allow(read, settings.rule_directory);
        confinement_.allow(read, "/etc/suricata");
        // Later rules may keep sets there.
        if (settings.rules_may_write) add_directory_to_make(settings.data_directory);
        confinement_.allow(read, settings.data_directory);
    }

    // On a new sensor, suricata-update makes it and then asks for a reload.
    void add_rule_directory(fs::path path) {
        std::error_code unknown;
        while (path.has_relative_path() && !fs::exists(path, unknown)) path = path.parent_path();
        if (path.has_relative_path()) confinement_.allow(read, path);
    }

    const Launch& launch_;
    Confinement confinement_;
};

// A configuration that was written for Suricata may lead a sensor to paths that nothing names, and
// in batch mode the paths come later.
bool wants_confinement(const Launch& launch) {
    const bool reads_captures = !launch.capture.path.empty();
    const std::optional<Toggle> setting = launch.service.is_confined;
    return setting ? is_on(*setting, reads_captures || launch.live) : reads_captures;
}

}  // namespace

void confine(const Launch& launch, const Holdings& holdings) {
    if (!wants_confinement(launch)) return;
    if (Confinement::is_possible()) {
        PathsOfRun{launch, holdings}.confinement().enforce();
        launch.messages.info("confined to the paths that settings, rules and arguments name");
    } else {
        launch.messages.say(
            launch.service.is_confined == Toggle::on ? Severity::warning : Severity::info,
            "security.landlock: the process is not confined, which needs Linux 5.19 with Landlock");
    }
}

}  // namespace hornbill
