#include "commands/hunt/outcome.h"

#include <filesystem>

#include "base/terminal.h"

namespace hornbill::hunt {
namespace {

using SavedSets = std::vector<std::pair<std::string, std::string>>;  // paths, and their text

std::string saved_sets_in(const Folder& folder) { return folder.work("datasets"); }

}  // namespace

// A set may be saved where it was loaded from, which must not happen before the hunt is safe.
void conclude(const Hunt& hunt, Outcome outcome) {
    outcome.facts = hunt.manifest.facts;
    SavedSets sets;
    if (hunt.rules && !hunt.is_each)
        hunt.rules->context().datasets.save([&](const Dataset& set) {
            sets.emplace_back(std::filesystem::absolute(set.spec.save), set.text());
        });
    for (const auto& [path, text] : sets) foresee_file(outcome.facts, path, text);
    save(saved_sets_in(hunt.folder), sets);
    save(hunt.folder.outcome(), outcome);
}

void tidy_up(const Folder& folder) {
    if (!folder.is_finished()) return;
    std::error_code ignored;
    if (exists(saved_sets_in(folder))) {
        for (const auto& [path, text] : load<SavedSets>(saved_sets_in(folder))) {
            std::filesystem::create_directories(std::filesystem::path{path}.parent_path(), ignored);
            replace_file(path, text);
        }
        std::filesystem::remove(saved_sets_in(folder));
    }
    std::filesystem::remove_all(folder.work(), ignored);
}

void tell_outcome(const Hunt& hunt) {
    const auto outcome = load<Outcome>(hunt.folder.outcome());
    const bool is_at_terminal = Terminal{stdout}.is_there();
    const bool has_summary =
        !hunt.options.quiet && is_on(hunt.settings.engine.summary, is_at_terminal);
    hunt.messages.say(has_summary && is_at_terminal ? Severity::info : Severity::notice,
                      outcome.totals);
    if (has_summary) fmt::print("{}\n", outcome.summary);
    std::fflush(stdout);
    for (const std::string& warning : outcome.warnings) hunt.messages.warning("{}", warning);
}

}  // namespace hornbill::hunt
