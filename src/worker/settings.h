#pragma once

#include <optional>
#include <string>

#include "config/row.h"
#include "decode/decoder.h"
#include "decode/defragmenter.h"
#include "detect/settings.h"
#include "flow/settings.h"
#include "output/settings.h"
#include "rules/rule_context.h"

namespace hornbill {

// The settings that belong to no one part.
struct EngineSettings {
    explicit EngineSettings(const Setting& config);

    std::string log_directory;
    bool simulates_ips{};
    std::optional<std::uint64_t> parser_memcap;
    Toggle summary{};
};

extern const SettingRows engine_rows;

// What follows from how a run was started, rather than from its configuration.
struct RunFacts {
    std::string log_directory = ".";
    bool is_inline = false;  // its source can drop packets
    // Whether they are verified, if the source has a say in place of `pcap-file.checksum-checks`.
    std::optional<Toggle> checksums{};
    bool tallies_alerts = false;  // for a summary
    bool profiles_rules = false;
    LineReceiver on_alert{};      // gets each as an EVE record, whatever the outputs are
    OutputFactory only_output{};  // for a rehearsal, in place of the configured ones
    FragmentObserver on_fragment{};
};

// The settings of every part. The threads of a run share them, and only read them.
class Settings {
public:
    // Throws an Error for a faulty setting. The configuration must outlive it.
    Settings(const Setting& config, Protocols all_protocols, const RunFacts& facts);

    const Variables& variables() const { return variables_; }
    RuleFacts rule_facts() const;

    const EngineSettings engine;
    const bool is_inline;  // in fact, or with `simulate-ips`
    const ProtocolList protocols;

private:
    Variables variables_;

public:
    const DecoderSettings decoder;
    const FlowSettings flows;
    const DefragSettings defrag;
    const StreamSettings streams;
    const OutputSettings outputs;
    const DetectSettings detection;
};

}  // namespace hornbill
