#include "capture/live/live_settings.h"

#include <algorithm>

#include "base/error.h"
#include "capture/file/file_source.h"
#include "capture/filter.h"

namespace hornbill {
namespace {

using Copy = InterfaceSettings::Copy;

Toggle read_checksum_checks(const Setting& setting) {
    return setting.text() == "kernel" ? Toggle::automatic : as::detail::read_toggle(setting);
}

constexpr auto interface_table = table_of<InterfaceSettings>({
    {"interface", as::text<&InterfaceSettings::name>, "default",
     "Its name; the others inherit from default"},
    {"bpf-filter", as::text<&InterfaceSettings::filter>, "", "Which of its packets are read"},
    {"checksum-checks",
     as::parsed<&InterfaceSettings::checksums, read_checksum_checks>("yes, no, auto, kernel"),
     "auto", "Whether checksums count; auto and kernel tolerate offloading"},
});

constexpr auto live_table = table_of<LiveSettings>({
    {"livedev.use-for-tracking", as::flag<&LiveSettings::interfaces_separate_flows>, "yes",
     "Whether interfaces keep flows apart"},
    {"capture.disable-offloading", as::no_effect, "", "Offloading is left as it is, and tolerated"},
});

std::string name_in_list(const Setting& item) { return interface_table.read(item).name; }

const CaptureMethod* choose_method(const LiveRequest& request) {
    if (request.method != nullptr) return request.method;
#ifdef HAVE_LINUX
    if (std::ranges::count(request.names, "any") == 0) return &af_packet_capture;
#endif
    return &pcap_capture;
}

std::vector<std::string> configured_names(const Setting& list) {
    std::vector<std::string> names;
    for (const Setting& item : list.children())
        if (std::string name = name_in_list(item); name != "default")
            names.push_back(std::move(name));
    if (names.empty())
        throw Error{"the section {0} lists no interface; name one, as in --{0}=eth0", list.path()};
    return names;
}

void check_names(const std::vector<InterfaceSettings>& interfaces) {
    const auto count = [&](const std::string& name) {
        return std::ranges::count(interfaces, name, &InterfaceSettings::name);
    };
    for (const InterfaceSettings& interface : interfaces) {
        if (count(interface.name) > 1) throw Error{"{} is named twice", interface.name};
        if (interface.copy == Copy::ips && count(interface.copy_to) == 0)
            throw Error{
                "{} copies to {}, which is not read, so nothing would come back; list both under "
                "af-packet, and give --af-packet without a name",
                interface.name, interface.copy_to};
    }
}

}  // namespace

constinit const std::array<SettingRow, 3> interface_rows = interface_table.rows;
constinit const SettingRows live_rows = live_table;

void read_interface(InterfaceSettings& interface, SettingRows rows, const Setting& list) {
    const std::vector<Setting> items = list.children();
    read_defaults(rows, &interface);
    for (const std::string& name : {std::string{"default"}, interface.name}) {
        const auto item = std::ranges::find(items, name, name_in_list);
        if (item == items.end()) continue;
        const std::string own_name = interface.name;
        interface_table.update(interface, *item);
        read_given(rows, *item, &interface);
        interface.name = own_name;
    }
}

LiveSettings::LiveSettings(const Setting& config, const LiveRequest& request)
    : method{choose_method(request)} {
    live_table.fill(*this, config);
    if (method->is_queue && !request.filter.empty())
        throw Error{"a queue takes no BPF filter; the firewall's rule picks its packets"};
    for (const std::string& name :
         request.names.empty() ? configured_names(config[method->section]) : request.names) {
        InterfaceSettings& interface = interfaces.emplace_back(InterfaceSettings{name});
        if (!method->is_queue) interface.filter = file_source_settings(config).filter;
        method->configure(interface, config);
        if (!request.filter.empty()) interface.filter = request.filter;
        const PacketFilter check{interface.filter};  // since the interface may be absent
        if (checksums == Toggle::automatic) checksums = interface.checksums;
        // Each direction of a flow may then come from a place of its own.
        if (method->is_queue || interface.copy != Copy::none) interfaces_separate_flows = false;
    }
    check_names(interfaces);
}

bool LiveSettings::copies() const {
    return std::ranges::any_of(interfaces,
                               [](const auto& each) { return each.copy != Copy::none; });
}

bool LiveSettings::is_inline() const {
    return method->is_queue ||
           std::ranges::count(interfaces, Copy::ips, &InterfaceSettings::copy) > 0;
}

}  // namespace hornbill
