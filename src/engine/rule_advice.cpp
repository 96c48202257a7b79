#include "engine/rule_advice.h"

#include <map>
#include <set>

#include "base/error.h"
#include "protocol/file_typer.h"

namespace hornbill {
namespace {

void check_flow_bits(const LoadedRules& loaded, Messages& messages) {
    std::set<const VariableName*> set;
    for (const std::unique_ptr<Rule>& rule : loaded.rules)
        if (const auto& names = rule->flow_bit_names)
            set.insert(names->set.begin(), names->set.end());
    std::map<std::uint32_t, std::string_view> waiting;  // by sid
    for (const std::unique_ptr<Rule>& rule : loaded.rules) {
        if (!rule->flow_bit_names) continue;
        for (const std::vector<const VariableName*>& choices : rule->flow_bit_names->awaited)
            if (!choices.empty() &&
                std::ranges::none_of(choices, [&](const auto* name) { return set.contains(name); }))
                waiting.emplace(rule->label.sid, choices.front()->text);
    }
    if (waiting.empty()) return;
    messages.warning(
        "{} rules wait for a flowbit that no rule sets, such as sid {} for '{}'; load the rules "
        "that set it (-v names all)",
        waiting.size(), waiting.begin()->first, waiting.begin()->second);
    for (const auto& [sid, name] : waiting)
        messages.info("sid {} waits for the flowbit {}", sid, name);
}

void check_magic_database(const std::string& path, bool is_needed, Messages& messages) try {
    if (is_needed || !path.empty()) const FileTyper trial{path};
} catch (const Error& error) {
    if (is_needed) throw;
    messages.warning("{}; nothing needs it yet", error.what());
}

// Where an output is, or would be added, in the list.
std::string key_of_output(const Setting& config, std::string_view name) {
    const auto outputs = config["outputs"].named_items();
    const auto found =
        std::ranges::find(outputs, name, [](const auto& each) { return each.first; });
    return fmt::format("outputs.{}.{}", found - outputs.begin(), name);
}

std::size_t rules_limited_to(const AddressSet* network, const Ruleset& ruleset) {
    if (network == nullptr) return 0;
    return static_cast<std::size_t>(
        std::ranges::count_if(ruleset.loaded().rules, [&](const std::unique_ptr<Rule>& rule) {
            const RuleHeader& header = rule->header;
            return (header.source && *header.source == *network) ||
                   (header.destination && *header.destination == *network);
        }));
}

}  // namespace

void advise_on_rules(const Settings& settings, const Setting& config, const Ruleset* ruleset,
                     Messages& messages) {
    const OutputSettings& outputs = settings.outputs;
    const Demand demand = ruleset != nullptr ? ruleset->context().demand : Demand{};
    check_magic_database(outputs.magic_database,
                         demand.files.type || outputs.forced_file_needs.type, messages);
    if (ruleset == nullptr) return;
    check_flow_bits(ruleset->loaded(), messages);
    const auto warn_of_store = [&](std::string_view keyword, std::string_view output) {
        if (demand.uses(keyword))
            messages.warning(
                "rules have {}, but the {} is off and keeps nothing; --set {}.enabled=yes", keyword,
                output, key_of_output(config, output));
    };
    if (!outputs.file_store) warn_of_store("filestore", "file-store");
    if (!outputs.certificate_store) warn_of_store("tls.store", "tls-store");
}

void advise_on_networks(const Settings& settings, const Ruleset& ruleset, const Stats& stats,
                        Messages& messages) {
    const std::uint64_t flows = stats["flow.total"] - stats["unseen.outer_flows"];
    const auto warn = [&](std::string_view name, const AddressSet* network, std::uint64_t count,
                          std::string_view cure) {
        if (const std::size_t rules = rules_limited_to(network, ruleset); rules > 0)
            messages.warning(
                "{0} of {1} flows had neither end in {2}, which {3} rules require; "
                "--set vars.address-groups.{2}={4}",
                count, flows, name, rules, cure);
    };
    const Networks& networks = settings.outputs.networks;
    if (const std::uint64_t count = stats["unseen.outside_home_net"]; count * 2 > flows)
        warn("HOME_NET", networks.home.get(), count,
             "[NETWORK,...] names the ones that you defend");
    // Much traffic stays inside any network, so it takes more to be remarkable.
    if (const std::uint64_t count = stats["unseen.outside_external_net"]; count * 10 > flows * 9)
        warn("EXTERNAL_NET", networks.external.get(), count, "any looks at inside traffic too");
}

}  // namespace hornbill
