#include "detect/settings.h"

namespace hornbill {
namespace {

constexpr std::string_view state_grows = "The table grows by itself";
constexpr std::string_view no_rule_groups = "Rules are not split into groups";
constexpr std::string_view no_rule_cache = "Rules compile too quickly to need a cache";
constexpr std::string_view one_search = "The search is Hornbill's own, and suits itself to the CPU";

constexpr auto detect_table = table_of<DetectSettings>({
    {"detect.enabled", as::flag<&DetectSettings::enabled>, "yes", "Whether rules are loaded"},
    {"detect.inspection-recursion-limit", as::count<&DetectSettings::most_tries>, "3000",
     "How many places one rule may try in one buffer; 0 is unlimited"},
    {"detect.guess-applayer-tx", as::flag<&DetectSettings::guess_transactions>, "no",
     "Whether the alert of a packet rule describes the only open transaction"},
    {"detect.stream-tx-log-limit", as::no_effect, "",
     "A guessed transaction is described in each of its alerts"},
    {"detect.delayed-detect", as::no_effect, "", "Rules are loaded before the first packet"},
    {"detect.profile", as::no_effect, "", no_rule_groups},
    {"detect.custom-values", as::no_effect, "", no_rule_groups},
    {"detect.grouping", as::no_effect, "", no_rule_groups},
    {"detect.sgh-mpm-context", as::no_effect, "", no_rule_groups},
    {"detect.mpm", as::no_effect, "", no_rule_groups},
    {"detect.sgh-mpm-caching", as::no_effect, "", no_rule_cache},
    {"detect.sgh-mpm-caching-path", as::no_effect, "", no_rule_cache},
    {"detect.sgh-mpm-caching-max-age", as::no_effect, "", no_rule_cache},
    {"detect.prefilter", as::no_effect, "", "Rules without a literal are always indexed"},
    {"detect.profiling", as::no_effect, "", "--profile-rules measures rules"},
    {"detect.thresholds.memcap", as::size<&DetectSettings::threshold_memcap>, "16 MiB",
     "With host.memcap, the memory for thresholds, tags and xbits"},
    {"detect.thresholds.hash-size", as::no_effect, "", state_grows},
    {"detect-engine", as::no_effect, "",
     "Except inspection-recursion-limit, which counts as under detect"},
    {"packet-alert-max", as::count<&DetectSettings::most_alerts, 0, UINT16_MAX>, "15",
     "How many alerts one packet can have"},
    {"mpm-algo", as::no_effect, "", one_search},
    {"spm-algo", as::no_effect, "", one_search},
    {"profiling", as::no_effect, "", "--profile-rules measures rules"},
    {"host.memcap", as::size<&DetectSettings::host_memcap>, "32 MiB",
     "With detect.thresholds.memcap, the memory for thresholds, tags and xbits"},
    {"host.hash-size", as::no_effect, "", state_grows},
    {"host.prealloc", as::no_effect, "", state_grows},
    {"ippair.memcap", as::no_effect, "", "Pairs have as much as hosts"},
    {"ippair.hash-size", as::no_effect, "", state_grows},
    {"ippair.prealloc", as::no_effect, "", state_grows},
});

}  // namespace

constinit const SettingRows detect_rows = detect_table;

DetectSettings::DetectSettings(const Setting& config, Run facts) : run{facts} {
    detect_table.fill(*this, config);
    most_alerts = std::max<std::size_t>(most_alerts, 1);
}

}  // namespace hornbill
