#include "stream/settings.h"

#include "flow/exception_policy.h"

namespace hornbill {
namespace {

ChecksumPolicy checksum_policy(const Setting& config) {
    if (!config["stream.checksum-validation"].boolean(true)) return ChecksumPolicy::ignore;
    const Setting checks = config["pcap-file.checksum-checks"];
    if (checks.text("auto") == "auto") return ChecksumPolicy::automatic;
    return checks.boolean(true) ? ChecksumPolicy::strict : ChecksumPolicy::ignore;
}

}  // namespace

StreamSettings::StreamSettings(const Setting& config)
    : host_policies{config["host-os-policy"]},
      session_memcap{config["stream.memcap"].size(64U << 20U, INT64_MAX)},
      reassembly_memcap{config["stream.reassembly.memcap"].size(256U << 20U, INT64_MAX)},
      depth{config["stream.reassembly.depth"].size(0)},
      chunk_size{config["stream.reassembly.toserver-chunk-size"].size(2560, UINT16_MAX),
                 config["stream.reassembly.toclient-chunk-size"].size(2560, UINT16_MAX)},
      checksums{checksum_policy(config)},
      urgent{config["stream.reassembly.urgent.policy"].choice(
          UrgentPolicy::keep,
          {{"inline", UrgentPolicy::keep},
           {"drop", is_ips_mode(config) ? UrgentPolicy::drop : UrgentPolicy::keep},
           {"oob", UrgentPolicy::remove},
           {"gap", UrgentPolicy::leave_gap}})},
      most_syns{config["stream.max-syn-queued"].integer(10, UINT8_MAX)},
      most_syn_acks{config["stream.max-synack-queued"].integer(5, UINT8_MAX)},
      inline_inspection{config["stream.inline"].boolean_or_auto(is_ips_mode(config))},
      drop_invalid{config["stream.drop-invalid"].boolean(true) && inline_inspection &&
                   is_ips_mode(config)},
      midstream{is_on_unless_inline(config, "stream.midstream")},
      one_sided{is_on_unless_inline(config, "stream.async-oneside")},
      liberal_timestamps{config["stream.liberal-timestamps"].boolean(false)},
      bypass_at_depth{config["stream.bypass"].boolean(false)},
      inspect_raw{config["stream.reassembly.raw"].boolean(true)} {}

}  // namespace hornbill
