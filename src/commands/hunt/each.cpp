#include "commands/hunt/each.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/protocols.h"
#include "base/wall_clock.h"
#include "base/words.h"
#include "codec/csv.h"
#include "commands/hunt/child.h"
#include "commands/hunt/outcome.h"
#include "commands/summary.h"
#include "engine/engine.h"

namespace hornbill::hunt {
namespace {

constexpr std::string_view table_name = "captures.csv";

struct TableRow {
    static auto fields(auto& self) {
        return std::tie(self.packets, self.flows, self.alerts, self.severity, self.sid,
                        self.signature, self.damage, self.blind_spots);
    }

    std::uint64_t packets = 0, flows = 0, alerts = 0;
    std::uint32_t severity = 0, sid = 0;  // of its most severe alert
    std::string signature;
    std::vector<std::string> damage, blind_spots;
};

std::string row_path(const Hunt& hunt, std::size_t file) {
    return hunt.folder.work(fmt::format("{}.row", file));
}

TableRow inspect_capture(const Hunt& hunt, std::size_t file, const std::string& folder) {
    const std::string& path = hunt.manifest.files[file].path;
    TableRow row;
    Messages damage, closing;
    collect_warnings(damage, row.damage);
    collect_warnings(closing, row.blind_spots);
    std::unique_ptr<Source> source;
    try {
        source = open_file_source({.path = path, .filter = hunt.filter}, damage);
    } catch (const Error& error) {
        damage.warning("{}; skipping it", error.what());
        return row;
    }
    claim({&folder, 1}, hunt.folder.work(fmt::format("{}.claim", file)));
    std::filesystem::create_directory(folder);
    const Settings settings{
        hunt.config, all_protocols(), {.log_directory = folder, .tallies_alerts = true}};
    Engine engine{settings,
                  {.rules = hunt.rules, .sources = {source.get()}, .saves_datasets = false},
                  closing};
    const Stats stats = engine.run();
    row.packets = stats["decoder.pkts"];
    row.flows = stats["flow.total"];
    row.alerts = stats["detect.alert"];
    if (const auto& found = engine.alerts().by_signature; !found.empty()) {
        const AlertTally::Signature& worst = found.begin()->first;
        row.severity = worst.priority;
        row.sid = worst.sid;
        row.signature = worst.message;
    }
    return row;
}

void append_row(ByteBuffer& table, const std::string& path, const std::string& folder,
                const TableRow& row) {
    std::vector<std::string> warnings = row.damage;
    warnings.insert(warnings.end(), row.blind_spots.begin(), row.blind_spots.end());
    append_csv_text(table, path);
    table.append(',');
    if (exists(folder)) append_csv_text(table, std::filesystem::path{folder}.filename().string());
    table.append(fmt::format(",{},{},{},", row.packets, row.flows, row.alerts));
    table.append(row.alerts > 0 ? fmt::format("{},{},", row.severity, row.sid) : ",,");
    append_csv_text(table, row.signature);
    table.append(',');
    append_csv_text(table, fmt::format("{}", fmt::join(warnings, " | ")));
    table.append('\n');
}

// Whether a dataset or a script could pass something from one capture to the next. Each then gets a
// process, which takes longer than a small capture does.
bool holds_state(const Hunt& hunt) {
    if (!hunt.settings.outputs.scripts.empty()) return true;
    return hunt.rules && (!hunt.rules->context().datasets.by_name().empty() ||
                          std::ranges::any_of(hunt.rules->loaded().rules, [](const auto& rule) {
                              return rule->scripts != nullptr;
                          }));
}

}  // namespace

std::vector<std::string> products_of_each(const Hunt& hunt) {
    const std::filesystem::path logs = hunt.folder.logs;
    std::vector<std::string> paths{logs / table_name};
    // Some file systems know no case, and none takes a name of over 255 bytes.
    constexpr std::size_t longest_name = 240;
    std::set<std::string> taken{std::string{table_name}, "hunt"};
    for (const ArchiveFile& file : hunt.manifest.files) {
        std::string name =
            std::filesystem::path{file.path}.filename().string().substr(0, longest_name);
        while (!taken.insert(lowercase(name)).second) name += fmt::format("-{}", paths.size());
        paths.push_back(logs / name);
    }
    return paths;
}

void run_captures(const Hunt& hunt, const Step& step, Meter& meter) {
    const std::vector<ArchiveFile>& files = hunt.manifest.files;
    const std::vector<std::string> products = products_of_each(hunt);
    const bool needs_processes = holds_state(hunt);
    if (!needs_processes) hunt.confine();
    std::uint64_t alerts = 0;
    for (std::size_t file = step.index; file < files.size(); file += hunt.manifest.tasks) {
        meter.report(static_cast<double>(file) / static_cast<double>(files.size()), alerts);
        const auto inspect = [&] {
            if (!exists(row_path(hunt, file)))
                save(row_path(hunt, file), inspect_capture(hunt, file, products[file + 1]));
        };
        if (!needs_processes) {
            inspect();
        } else if (!exists(row_path(hunt, file))) {
            const auto inspect_apart = [&] {
                // If this step is killed, it may be started again before its child has ended.
                const Lock lock{hunt.folder, {Step::Kind::slice, step.index}};
                hunt.confine();
                inspect();
            };
            Child child{inspect_apart, hunt.messages};
            child.wait();
            if (!child.has_succeeded()) throw Error{"{} could not be inspected", files[file].path};
        }
        alerts += load<TableRow>(row_path(hunt, file)).alerts;
    }
    meter.finish(alerts);
    RecordWriter{hunt.folder.of(step, "done")}.commit();
}

void write_table(const Hunt& hunt) {
    const std::vector<ArchiveFile>& files = hunt.manifest.files;
    const std::vector<std::string> products = products_of_each(hunt);
    ByteBuffer table;
    table.append("capture,folder,packets,flows,alerts,severity,sid,signature,warnings\n");
    Outcome outcome;
    Stats totals;
    std::uint64_t with_alerts = 0, with_blind_spots = 0;
    for (std::size_t file = 0; file < files.size(); ++file) {
        const auto row = load<TableRow>(row_path(hunt, file));
        append_row(table, files[file].path, products[file + 1], row);
        totals.add("decoder.pkts", row.packets);
        totals.add("flow.total", row.flows);
        totals.add("detect.alert", row.alerts);
        if (row.alerts > 0) ++with_alerts;
        if (!row.blind_spots.empty()) ++with_blind_spots;
        outcome.warnings.insert(outcome.warnings.end(), row.damage.begin(), row.damage.end());
    }
    claim({&products.front(), 1}, hunt.folder.of({Step::Kind::merge}, "claim"));
    replace_file(products.front(), table.view());
    const std::string captures = fmt::format("{}, {} with alerts", counted(files.size(), "capture"),
                                             with_commas(with_alerts));
    outcome.totals = fmt::format("{}: {}", captures, spell_totals(totals));
    outcome.summary = fmt::format("\n{}\nTable: {}\n", outcome.totals, printable(products.front()));
    if (with_blind_spots > 0)
        outcome.warnings.push_back(
            fmt::format("there are warnings about {}; see the last column of {}",
                        counted(with_blind_spots, "capture"), products.front()));
    conclude(hunt, std::move(outcome));
}

}  // namespace hornbill::hunt
