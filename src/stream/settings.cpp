#include "stream/settings.h"

#include "flow/exception_policy.h"

namespace hornbill {
namespace {

// What StreamSettings holds in another shape.
struct StreamChoices {
    bool validates;
    Toggle checks, inline_inspection, one_sided;
    std::uint16_t to_server_chunk, to_client_chunk;
};

constexpr auto stream_choices = table_of<StreamChoices>({
    {"stream.checksum-validation", as::flag<&StreamChoices::validates>, "yes",
     "Leave out segments with a wrong checksum"},
    {"pcap-file.checksum-checks", as::flag_or_auto<&StreamChoices::checks>, "auto",
     "Whether a file's checksums count; auto tolerates offloading"},
    {"stream.inline", as::flag_or_auto<&StreamChoices::inline_inspection>, "auto",
     "Inspect data before it is acknowledged; auto does so inline"},
    {"stream.async-oneside", as::flag_or_auto<&StreamChoices::one_sided>, "no",
     "Reassemble flows of which one direction is seen; auto does, except inline"},
    {"stream.reassembly.toserver-chunk-size", as::size<&StreamChoices::to_server_chunk>, "2560",
     "How much of a client's stream is gathered for rules"},
    {"stream.reassembly.toclient-chunk-size", as::size<&StreamChoices::to_client_chunk>, "2560",
     "And of a server's"},
});

constexpr auto urgent_words = std::to_array<Spelling<UrgentPolicy>>({
    {"inline", UrgentPolicy::keep},
    {"drop", UrgentPolicy::drop},
    {"oob", UrgentPolicy::remove},
    {"gap", UrgentPolicy::leave_gap},
});

constexpr std::string_view taken_as_needed = "Memory is taken as it is needed";
constexpr std::string_view nothing_random = "Nothing is random, so that runs repeat";

constexpr auto stream_table = table_of<StreamSettings>({
    {"stream.memcap", as::size<&StreamSettings::session_memcap>, "",
     "The memory for TCP sessions; usually a twelfth of the machine's"},
    {"stream.drop-invalid", as::flag<&StreamSettings::drop_invalid>, "yes",
     "Inline, drop segments that do not fit their connection"},
    {"stream.bypass", as::flag<&StreamSettings::bypass_at_depth>, "no",
     "Bypass a flow that has reached the depth"},
    {"stream.liberal-timestamps", as::flag<&StreamSettings::liberal_timestamps>, "no",
     "Take segments whose timestamps run backwards"},
    {"stream.max-syn-queued", as::count<&StreamSettings::most_syns, 0, UINT8_MAX>, "10",
     "How many different SYNs a handshake remembers"},
    {"stream.max-synack-queued", as::count<&StreamSettings::most_syn_acks, 0, UINT8_MAX>, "5",
     "And how many SYN/ACKs"},
    {"stream.prealloc-sessions", as::no_effect, "", taken_as_needed},
    {"stream.max-sessions", as::no_effect, "", "stream.memcap limits them"},
    {"", as::section<stream_choices>, "", ""},
    {"stream.reassembly.memcap", as::size<&StreamSettings::reassembly_memcap>, "",
     "The memory for data that waits; usually a sixth of the machine's"},
    {"stream.reassembly.depth", as::size<&StreamSettings::depth, 0, UINT32_MAX>, "0",
     "How much of a direction is reassembled; 0 is all"},
    {"stream.reassembly.raw", as::flag<&StreamSettings::inspect_raw>, "yes",
     "Match rules on the stream itself"},
    {"stream.reassembly.urgent.policy", as::choice<&StreamSettings::urgent, urgent_words>, "inline",
     "What becomes of an urgent byte"},
    {"stream.reassembly.urgent.oob-limit-policy", as::no_effect, "",
     "Any number of urgent bytes can be taken out"},
    {"stream.reassembly.segment-prealloc", as::no_effect, "", taken_as_needed},
    {"stream.reassembly.max-regions", as::no_effect, "", "Gaps take no memory"},
    {"stream.reassembly.randomize-chunk-size", as::no_effect, "", nothing_random},
    {"stream.reassembly.randomize-chunk-range", as::no_effect, "", nothing_random},
    {"stream.reassembly.check-overlap-different-data", as::no_effect, "",
     "Overlaps are always compared"},
});

ChecksumPolicy checksum_policy(Toggle checks) {
    if (checks == Toggle::automatic) return ChecksumPolicy::automatic;
    return checks == Toggle::on ? ChecksumPolicy::strict : ChecksumPolicy::ignore;
}

}  // namespace

constinit const SettingRows stream_rows = stream_table;

StreamSettings::StreamSettings(const Setting& config, bool ips, std::optional<Toggle> checks)
    : host_policies{config["host-os-policy"]}, midstream{picks_up_midstream(config, ips)} {
    stream_table.fill(*this, config);
    const StreamChoices chosen = stream_choices.read(config);
    chunk_size = {chosen.to_server_chunk, chosen.to_client_chunk};
    checksums_matter = checks.value_or(chosen.checks) != Toggle::off;
    checksums = checksum_policy(chosen.validates ? checks.value_or(chosen.checks) : Toggle::off);
    inline_inspection = is_on(chosen.inline_inspection, ips);
    one_sided = is_on(chosen.one_sided, !ips);
    drop_invalid = drop_invalid && inline_inspection && ips;
    if (urgent == UrgentPolicy::drop && !ips) urgent = UrgentPolicy::keep;
}

}  // namespace hornbill
