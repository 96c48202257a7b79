#pragma once

#include <memory>
#include <optional>
#include <string>

#include "config/row.h"
#include "decode/decoder.h"
#include "detect/detector.h"
#include "flow/settings.h"
#include "output/settings.h"
#include "worker/recogniser.h"

namespace hornbill {

// The settings that belong to no one part.
struct EngineSettings {
    std::string log_directory;
    bool simulates_ips;
    std::uint32_t most_pending_packets;
    Toggle summary;
};

extern const SettingRows engine_rows;

// All that is settled before the first packet: the settings of every part, and the rules. The
// threads of a run share it, and only read it.
class Settings {
public:
    // Throws an Error for a faulty setting. The configuration must outlive it.
    Settings(const Setting& root, Protocols all_protocols, const std::string& log_directory);

    // The slow step, so it comes after everything else has been checked. Without `sources` there is
    // no detection.
    void load_rules(const std::optional<RuleSources>& sources, const Ruleset::Options& options,
                    Messages& messages);

    // The same with rules that are compiled already, which may be null.
    void take_rules(std::shared_ptr<const Ruleset> rules);
    // While workers run: new flows get parsers that give what these rules need.
    void prepare_for(const Ruleset* rules);

    // Workers read it only when they start.
    // Its first half, which a reload does with the configuration as it is then.
    LoadedRules read_rules(const Setting& root, RuleSources sources, Messages& messages) const;

    const Ruleset* ruleset() const { return ruleset_.get(); }
    const std::shared_ptr<const Ruleset>& shared_ruleset() const { return ruleset_; }
    const Recogniser& recogniser() const { return *recogniser_; }

    const Setting config;
    const ProtocolList protocols;

private:
    Variables variables_;

public:
    const DecoderSettings decoder;
    const FlowSettings flows;
    const StreamSettings streams;
    const OutputSettings outputs;
    const DetectSettings detection;

private:
    std::shared_ptr<const Ruleset> ruleset_;
    std::unique_ptr<Recogniser> recogniser_;
};

}  // namespace hornbill
