// The commands about what traffic fills: host bits, flows and memory caps.
#include <atomic>

#include "base/error.h"
#include "base/text.h"
#include "service/state_commands.h"

namespace hornbill {
namespace {

Address host_named(const CommandArguments& arguments) {
    const std::optional<Address> address = parse_address(arguments.text("ipaddress"));
    if (!address) throw Error{"invalid address string"};
    return *address;
}

void set_host_bit(Service& service, const CommandArguments& arguments, Seconds lifetime) {
    const Address host = host_named(arguments);
    service.parts().rules->between_reloads([&](const Ruleset& rules) {
        const auto& names = rules.context().names();
        const auto bit = names.find({VariableName::Kind::host_bit, arguments.text("hostbit")});
        if (bit == names.end()) throw Error{"hostbit not found"};
        service.send({.in_turn = [&](HostState& hosts) { hosts.set_bit(*bit, host, lifetime); }});
    });
}

void list_host_bits(Service& service, const CommandArguments& arguments, JsonWriter& json) {
    const Address host = host_named(arguments);
    std::vector<std::pair<std::string, Seconds>> bits;
    service.parts().rules->between_reloads([&](const Ruleset& rules) {
        service.send({.in_turn = [&](HostState& hosts) {
            for (const VariableName& name : rules.context().names())
                if (const Seconds left = hosts.time_left(name, host); left > Seconds{})
                    bits.emplace_back(name.text, left);
        }});
    });
    json.open();
    json.number("count", bits.size());
    json.open_array("hostbits");
    for (const auto& [name, left] : bits) {
        json.open();
        json.text("name", name);
        json.number("expire", static_cast<std::uint64_t>(left.count()));
        json.close();
    }
    json.close_array();
    json.close();
}

void add_host_bit(Service& service, const CommandArguments& arguments, JsonWriter& json) {
    const std::optional<std::uint32_t> lifetime = arguments.number("expire");
    if (!lifetime) throw Error{"expire must be given, in seconds"};
    set_host_bit(service, arguments, Seconds{*lifetime});
    json.text("hostbit added");
}

void remove_host_bit(Service& service, const CommandArguments& arguments, JsonWriter& json) {
    set_host_bit(service, arguments, Seconds{});
    json.text("hostbit removed");
}

void describe_flow(Service& service, const CommandArguments& arguments, JsonWriter& json) {
    const std::uint64_t id = arguments.large_number("flow_id");
    std::atomic<bool> is_found = false;
    PerDirection<Flow::Traffic> traffic;
    std::uint64_t age = 0;
    service.send({.for_each_flow = [&](const Flow& flow) {
        if (flow.id != id || is_found.exchange(true)) return;
        traffic = flow.traffic;
        age = flow.age();
    }});
    if (!is_found) throw Error{"Not found"};
    json.open();
    json.number("pkts_toclient", traffic.to_client.packets);
    json.number("pkts_toserver", traffic.to_server.packets);
    json.number("bytes_toclient", traffic.to_client.bytes);
    json.number("bytes_toserver", traffic.to_server.bytes);
    json.number("age", age);
    json.close();
}

// More than any machine has, and far from overflowing.
constexpr std::uint64_t no_memcap = std::uint64_t{1} << 52U;

// In the largest unit that keeps it exact, so that it can be set again.
std::string spell_memcap(std::uint64_t bytes) {
    if (bytes >= no_memcap) return "unlimited";
    constexpr std::array units{"b", "kb", "mb", "gb"};
    std::size_t unit = 0;
    for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < units.size(); bytes /= 1024) ++unit;
    return fmt::format("{}{}", bytes, units[unit]);
}

Cap& cap_named(MemoryBudget& budget, const CommandArguments& arguments) {
    Cap* cap = budget.find(arguments.text("config"));
    if (cap == nullptr) throw Error{"Memcap value not found. Use 'memcap-list' to show all"};
    return *cap;
}

void list_memcaps(MemoryBudget& budget, const CommandArguments& /*arguments*/, JsonWriter& json) {
    json.open_array();
    for (const Cap* cap : budget.caps()) {
        json.open();
        json.text("name", cap->name());
        json.text("value", spell_memcap(cap->limit()));
        json.close();
    }
    json.close_array();
}

void show_memcap(MemoryBudget& budget, const CommandArguments& arguments, JsonWriter& json) {
    json.open();
    json.text("value", spell_memcap(cap_named(budget, arguments).limit()));
    json.close();
}

// A slip of the unit must not end every flow.
void set_memcap(MemoryBudget& budget, const CommandArguments& arguments, JsonWriter& json) {
    Cap& cap = cap_named(budget, arguments);
    const std::string text = arguments.text("memcap");
    const std::optional<std::uint64_t> size = text == "unlimited" ? 0 : parse_size(text);
    if (!size) throw Error{"memcap is not a size, such as 512mb"};
    const std::uint64_t limit = *size == 0 ? no_memcap : std::min(*size, no_memcap);
    if (const std::uint64_t use = cap.use(); limit < use)
        throw Error{"memcap value specified for '{}' is less than the memory in use: {}",
                    cap.name(), spell_memcap(use)};
    cap.set_limit(limit);
    json.text(fmt::format("memcap value for '{}' updated: {}", cap.name(), spell_memcap(limit)));
}

}  // namespace

void add_traffic_commands(ControlCommands& commands, Service& service) {
    commands["add-hostbit"] = std::bind_front(add_host_bit, std::ref(service));
    commands["remove-hostbit"] = std::bind_front(remove_host_bit, std::ref(service));
    commands["list-hostbit"] = std::bind_front(list_host_bits, std::ref(service));
    commands["get-flow-stats-by-id"] = std::bind_front(describe_flow, std::ref(service));
    const auto add = [&](const char* name, auto act) {
        commands[name] = [&service, act](const CommandArguments& arguments, JsonWriter& json) {
            service.with_budget([&](MemoryBudget& budget) { act(budget, arguments, json); });
        };
    };
    add("memcap-list", list_memcaps);
    add("memcap-show", show_memcap);
    add("memcap-set", set_memcap);
}

}  // namespace hornbill
