// The public interface, on top of an `Engine`.
#include <hornbill.h>
#include <jansson.h>

#include "app/protocols.h"
#include "engine/built_in_config.h"
#include "engine/engine.h"
#include "engine/memory_source.h"
#include "engine/rule_keeper.h"
#include "engine/schema.h"

namespace hornbill {
namespace {

constexpr std::string_view not_ours = "The process is not the library's";

// So that a sensor's configuration can be used as it is.
constexpr auto rows_of_the_program = table_of<void*>({
    {"coredump", as::no_effect, "", not_ours},
    {"daemon-directory", as::no_effect, "", not_ours},
    {"logging", as::no_effect, "", not_ours},
    {"pid-file", as::no_effect, "", not_ours},
    {"run-as", as::no_effect, "", not_ours},
    {"security.landlock", as::no_effect, "", not_ours},
    {"security.limit-noproc", as::no_effect, "", not_ours},
    {"umask", as::no_effect, "", not_ours},
    {"unix-command", as::no_effect, "", not_ours},
});

Config config_without_outputs(const Inspector::Options& options, Messages& messages) {
    Config config = options.config_file.empty() ? built_in_config() : Config{};
    if (!options.config_file.empty()) config.load_file(options.config_file);
    for (const std::string& assignment : options.settings) config.set(assignment);
    config.respell();
    config.set("outputs=");
    Schema schema = engine_schema(all_protocols());
    schema.add(rows_of_the_program);
    for (const std::string& warning : schema.check(config.root())) messages.warning("{}", warning);
    return config;
}

void hand_over(std::string_view record, const std::function<void(const Inspector::Alert&)>& to) {
    // Jansson has no unsigned integers, and would refuse those above 2^63.
    const std::unique_ptr<json_t, void (*)(json_t*)> parsed{
        json_loadb(record.data(), record.size(), JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, nullptr),
        json_decref};
    const json_t* alert = json_object_get(parsed.get(), "alert");
    const auto number = [&](const char* key) {
        return static_cast<std::uint32_t>(json_number_value(json_object_get(alert, key)));
    };
    const json_t* signature = json_object_get(alert, "signature");
    to({.gid = number("gid"),
        .sid = number("signature_id"),
        .rev = number("rev"),
        .severity = number("severity"),
        .signature = {json_string_value(signature), json_string_length(signature)},
        .json = record});
}

}  // namespace

struct Inspector::State {
    Messages messages;
    Config config;
    std::optional<Settings> settings;
    std::shared_ptr<const Ruleset> rules;
    std::function<void(const Alert&)> on_alert;  // of the current run
};

Inspector::Inspector(const Options& options) : state_{std::make_unique<State>()} {
    State& state = *state_;
    if (options.on_warning)
        state.messages.listen(
            Severity::warning,
            [warn = options.on_warning](Severity, std::string_view text) { warn(text); });
    state.config = config_without_outputs(options, state.messages);
    state.settings.emplace(state.config.root(), all_protocols(),
                           RunFacts{.on_alert = [&state](std::string_view record) {
                               hand_over(record, state.on_alert);
                           }});
    RuleRequest request;
    if (!options.rule_files.empty()) request.sources.only = options.rule_files;
    state.rules = prepare_rules(*state.settings, state.config.root(), request, state.messages);
}

Inspector::Inspector(Inspector&& other) noexcept = default;
Inspector& Inspector::operator=(Inspector&& other) noexcept = default;
Inspector::~Inspector() = default;

Inspector::Counters Inspector::run(const std::function<std::optional<Packet>()>& next_packet,
                                   const std::function<void(const Alert&)>& on_alert) {
    state_->on_alert = on_alert;
    MemorySource source{[&]() -> std::optional<CapturedPacket> {
        const std::optional<Packet> packet = next_packet();
        if (!packet) return std::nullopt;
        return CapturedPacket{packet->bytes, std::chrono::floor<Microseconds>(packet->time),
                              static_cast<std::uint32_t>(packet->bytes.size()),
                              LinkType{packet->link_type}};
    }};
    Engine engine{
        *state_->settings, {.rules = state_->rules, .sources = {&source}}, state_->messages};
    Counters counters;
    for (const Stats::Entry& entry : engine.run().entries()) counters[entry.name] = entry.value;
    return counters;
}

}  // namespace hornbill
