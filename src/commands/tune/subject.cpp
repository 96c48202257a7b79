#include "commands/tune/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "commands/setup.h"
#include "config/yaml_loader.h"

namespace hornbill {
namespace {

std::string interface_of(const Setting& item) { return item["interface"].text("default"); }

std::optional<LiveRequest> configured_sensor(const Setting& config) {
    for (const CaptureMethod* method : {&af_packet_capture, &pcap_capture})
        for (const Setting& item : config[method->section].children())
            if (interface_of(item) != "default") return LiveRequest{method};
    if (Threading{config}.configured_mode != RunMode::workers) return std::nullopt;
    return LiveRequest{.names = {"default"}};
}

std::optional<LiveRequest> choose_sensor(const Setting& config,
                                         const std::optional<LiveRequest>& request,
                                         bool for_files) {
    if (for_files) return std::nullopt;
    return request ? request : configured_sensor(config);
}

std::optional<LiveSettings> settings_of_sensor(const Setting& config,
                                               const std::optional<LiveRequest>& sensor) {
    return sensor ? std::optional{LiveSettings{config, *sensor}} : std::nullopt;
}

void copy_tree(const Setting& from, ConfigNode& to) {
    to.name = from.name();
    to.value = from.text();
    to.is_list = from.is_list();
    for (const Setting& child : from.children()) copy_tree(child, to.add_item());
}

}  // namespace

std::string as_yaml(const Changes& changes) {
    std::string yaml;
    for (const auto& [key, value] : changes) yaml += fmt::format("{}: {}\n", key, value);
    return yaml;
}

Subject::Subject(const Setting& root, const std::optional<LiveRequest>& request, bool for_files)
    : config{root},
      sensor{choose_sensor(root, request, for_files)},
      live{settings_of_sensor(root, sensor)},
      threading{threading_of(root, std::nullopt, live)} {}

Layout Subject::plan(const Topology& topology, const Changes& changes) const {
    ConfigNode tree;
    copy_tree(config, tree);
    YamlLoader{"."}.load_text(as_yaml(changes), "tune.yaml", tree);
    const Setting root{&tree, ""};
    return plan_layout(topology,
                       threading_of(root, std::nullopt, settings_of_sensor(root, sensor)));
}

void Subject::change_item(Changes& changes, const std::string& interface, std::string_view key,
                          std::size_t value) const {
    const std::vector<Setting> items = config["af-packet"].children();
    auto item = std::ranges::find(items, interface, interface_of);
    if (item == items.end()) item = std::ranges::find(items, std::string{"default"}, interface_of);
    const std::string path = fmt::format("af-packet.{}.", item - items.begin());
    if (item == items.end()) changes[path + "interface"] = "default";
    changes[path + std::string{key}] = std::to_string(value);
}

std::string Subject::title() const {
    if (!live) return "capture files";
    return printable(
        fmt::format("{} on {}", live->method->section, spell_names(threading.interface_names())));
}

}  // namespace hornbill
