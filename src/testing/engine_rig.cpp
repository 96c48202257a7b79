#include "testing/engine_rig.h"

#include <fmt/format.h>
#include <jansson.h>

#include "app/protocols.h"
#include "base/text.h"
#include "config/config.h"
#include "engine/engine.h"
#include "engine/memory_source.h"
#include "engine/rule_keeper.h"
#include "testing/support.h"

namespace hornbill {
namespace {

constexpr std::string_view rig_yaml = R"(
vars:
  address-groups: {HOME_NET: "[10.0.0.0/8]", EXTERNAL_NET: "!$HOME_NET"}
  port-groups: {HTTP_PORTS: "[80,8080]"}
classification-file: $DIR/classification.config
reference-config-file: $DIR/reference.config
threshold-file: $DIR/threshold.config
outputs:
  - fast: {enabled: yes}
  - eve-log:
      enabled: yes
      types: [alert: {tagged-packets: yes}, anomaly: {}, http: {extended: yes}, dns: {},
              tls: {extended: yes}, files: {}, flow: {}]
)";

MemorySource::Supply supply_of(const Traffic& traffic) {
    const Time start = std::chrono::sys_days{std::chrono::year{2024} / 1 / 1};
    return
        [rest = std::span{traffic.frames}, now = start]() mutable -> std::optional<CapturedPacket> {
            if (rest.empty()) return std::nullopt;
            const auto& [bytes, delay] = rest.front();
            rest = rest.subspan(1);
            return CapturedPacket{bytes, now += delay, static_cast<std::uint32_t>(bytes.size()),
                                  LinkType::ethernet};
        };
}

std::string with_directory(std::string yaml, const ScratchDirectory& directory) {
    constexpr std::string_view mark = "$DIR";
    for (std::size_t at = 0; (at = yaml.find(mark, at)) != std::string::npos;)
        yaml.replace(at, mark.size(), directory.path());
    return yaml;
}

std::string with_sids(std::string_view rules) {
    std::string text;
    for (std::size_t number = 1; !rules.empty(); ++number) {
        const auto [line, rest, has_more] = cut(rules, '\n');
        const bool lacks_sid = line.ends_with(')') && line.find("sid:") == std::string_view::npos;
        text += lacks_sid ? fmt::format("{} sid:{};)\n", first(line, line.size() - 1), number)
                          : fmt::format("{}\n", line);
        rules = rest;
    }
    return text;
}

void inspect_traffic(const Setting& config, const Settings& settings,
                     std::shared_ptr<const Ruleset> rules, const Traffic& traffic,
                     const RigSettings& rig, Inspection& result) {
    const std::unique_ptr<Source> source = source_of(traffic, rig.batch_size);
    Engine::Parts parts{.rules = std::move(rules), .sources = {source.get()}};
    Messages unheard;  // advice on the layout depends on the machine
    const auto run = [&] {
        Engine engine{settings, parts, unheard};
        result.stats = engine.run();
        for (const RuleCost& cost : engine.rule_profile()) result.tries += cost.tries;
    };
    if (rig.workers == 0) return run();

    static const Machine machine;  // finding it takes longer than most tests
    ThreadGroup threads{machine, plan_layout(machine.topology(), Threading{config, rig.workers}),
                        unheard};
    parts.threads = &threads;
    run();
}

std::string value_at(json_t* json, std::string_view path) {
    for (const std::string_view key : split(path, '.'))
        json = json_is_array(json) ? json_array_get(json, parse_integer<std::size_t>(key).value())
                                   : json_object_get(json, std::string{key}.c_str());
    if (json == nullptr) return "-";
    if (json_is_string(json)) return {json_string_value(json), json_string_length(json)};
    constexpr std::size_t flags = JSON_COMPACT | JSON_ENCODE_ANY;
    std::string text(json_dumpb(json, nullptr, 0, flags), '\0');
    json_dumpb(json, text.data(), text.size(), flags);
    return text;
}

}  // namespace

std::vector<std::string> Inspection::values(std::string_view type, std::string_view path) const {
    std::vector<std::string> found;
    for (const Line& line : content_lines(files.at("eve.json"))) {
        json_error_t error{};
        const std::unique_ptr<json_t, void (*)(json_t*)> record{
            json_loadb(line.text.data(), line.text.size(), JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES,
                       &error),
            json_decref};
        if (!record) throw Error{"{}: {}", error.text, line.text};
        if (value_at(record.get(), "event_type") == type)
            found.push_back(value_at(record.get(), path));
    }
    return found;
}

std::string Inspection::column(std::string_view type, std::string_view path) const {
    return fmt::format("{}", fmt::join(values(type, path), " "));
}

std::string Inspection::alerts() const {
    std::vector<std::string> each = values("alert", "alert.signature_id");
    const std::vector<std::string> packets = values("alert", "pcap_cnt");
    for (std::size_t i = 0; i < each.size(); ++i)
        each[i] += '@' + (packets[i] == "-" ? "end" : packets[i]);
    return fmt::format("{}", fmt::join(each, " "));
}

RigSetup::RigSetup(std::string_view rule_text, const RigSettings& rig) {
    directory.write("classification.config", "config classification: trojan,A Trojan,1\n");
    directory.write("reference.config", "config reference: cve https://cve.test/\n");
    directory.write("threshold.config", "");
    for (const auto& [name, content] : rig.files) directory.write(name, content);

    config = Config{with_directory(std::string{rig_yaml}, directory)};
    config.load_file(directory.write("test.yaml", with_directory(rig.yaml, directory)));
    rules = {.only = directory.write("test.rules", with_sids(rule_text)),
             .data_directory = directory.path()};
}

std::unique_ptr<Source> source_of(const Traffic& traffic, std::size_t batch_size) {
    return std::make_unique<MemorySource>(supply_of(traffic), "test.pcap", batch_size);
}

Inspection inspect(std::string_view rules, const Traffic& traffic, const RigSettings& rig) {
    FuzzSeed seed{"engine", {0, with_sids(rules)}};
    for (const Traffic::Frame& frame : traffic.frames) seed.add(0, frame.bytes);

    const RigSetup setup{rules, rig};
    const auto& [directory, config, sources] = setup;
    Inspection result;
    Messages messages;
    messages.listen(Severity::warning, [&](Severity, std::string_view message) {
        result.messages += fmt::format("{}\n", message);
    });
    const Settings settings{
        config.root(),
        rig.protocols,
        {.log_directory = directory.path(), .profiles_rules = rig.counts_tries}};
    const auto ruleset = std::make_shared<const Ruleset>(
        read_rules(settings, config.root(), sources, messages),
        Ruleset::Options{.vectors = rig.vectors, .prefilter = rig.prefilter});
    inspect_traffic(config.root(), settings, ruleset, traffic, rig, result);

    for (const auto& file : std::filesystem::recursive_directory_iterator{directory.path()})
        if (file.is_regular_file())
            result.files[file.path().lexically_relative(directory.path())] =
                read_text_file(file.path(), SIZE_MAX);
    return result;
}

}  // namespace hornbill
