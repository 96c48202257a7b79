#include "config/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

constexpr std::size_t deepest_list = 64;

Address address_from(std::string_view text) {
    const auto address = parse_address(trim(text));
    if (!address) throw Error{"'{}' is not an IP address", text};
    return *address;
}

AddressSet parse_network(std::string_view text) {
    if (const auto [from, to, is_range] = cut(text, '-'); is_range) {
        const Address lowest = address_from(from);
        const Address highest = address_from(to);
        if (lowest > highest || lowest.version != highest.version)
            throw Error{"'{}' is not a rising range of addresses", text};
        return {lowest, highest};
    }
    if (const std::optional<Prefix> network = parse_prefix(text))
        return {network->first, network->last()};
    const Halves halves = cut(text, '/');
    address_from(halves.before);
    throw Error{"'/{}' is not a valid network size", halves.after};
}

NumberSet parse_port_range(std::string_view text) {
    const auto [from, to, is_range] = cut(text, ':');
    const auto port = [&, may_be_open = is_range](std::string_view digits, std::uint16_t if_open) {
        digits = trim(digits);
        if (digits.empty() && may_be_open) return if_open;
        consume(digits, "+");
        const auto number = parse_integer<std::uint16_t>(digits);
        if (!number) throw Error{"'{}' is not a port or a range of ports", text};
        return *number;
    };
    const std::uint16_t lowest = port(from, 0);
    const std::uint16_t highest = is_range ? port(to, UINT16_MAX) : lowest;
    if (lowest > highest) throw Error{"the port range '{}' runs backwards", text};
    return {lowest, highest};
}

// What a list has besides its plain items, before the negated ones are taken away.
NumberSet implied_by_negation(const NumberSet& included, const NumberSet& /*excluded*/) {
    return included.empty() ? NumberSet::everything() : NumberSet{};
}

// Each IP version counts by itself, as in Suricata: `!10.0.0.0/8` holds no IPv6 address, and a rule
// that drops or passes it must leave IPv6 alone.
AddressSet implied_by_negation(const AddressSet& included, const AddressSet& excluded) {
    AddressSet implied;
    for (const std::string_view network : {"0.0.0.0/0", "::/0"})
        if (const AddressSet all = parse_network(network);
            (included & all).empty() && !(excluded & all).empty())
            implied = implied | all;
    return implied;
}

// Splits at the commas outside brackets.
std::vector<std::string_view> list_items(std::string_view text) {
    std::vector<std::string_view> items;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= text.size() && depth >= 0; ++at) {
        const char c = at < text.size() ? text[at] : ',';
        depth += (c == '[' ? 1 : 0) - (c == ']' ? 1 : 0);
        if (c != ',' || depth != 0) continue;
        if (const auto item = trim(text.substr(start, at - start)); !item.empty())
            items.push_back(item);
        start = at + 1;
    }
    if (depth != 0) throw Error{"the brackets in '{}' do not pair up", text};
    if (items.empty()) throw Error{"a list of addresses or ports is empty"};
    return items;
}

// YAML makes a list of what was written without quotes.
std::string list_text(const Setting& setting, std::string_view fallback) {
    if (!setting.is_list() || setting.has_value()) return setting.text(fallback);
    std::vector<std::string> items;
    for (const Setting& item : setting.children()) items.push_back(list_text(item, ""));
    return fmt::format("[{}]", fmt::join(items, ","));
}

}  // namespace

template <typename T>
std::shared_ptr<const SharedSet<T>> Variables::Lists<T>::share(Set set) {
    constexpr std::size_t large = 256, most_tried = 32;
    const std::size_t size = set.edges().size();
    if (size < large) return std::make_shared<const SharedSet<T>>(std::move(set));
    const T sample = set.edges()[size / 4 * 2];  // a base must not be its opposite
    for (std::size_t age = 1; age <= std::min(bases.size(), most_tried); ++age) {
        const auto base = bases.end() - static_cast<std::ptrdiff_t>(age);
        if (!(*base)->contains(sample) || (*base)->edges().size() > 2 * size) continue;
        Set difference = set ^ **base;
        if (difference.edges().size() > size / 8) continue;
        std::rotate(base, base + 1, bases.end());
        return std::make_shared<const SharedSet<T>>(bases.back(), std::move(difference));
    }
    const auto shared = std::make_shared<const SharedSet<T>>(std::move(set));
    bases.emplace_back(shared, &shared->own());
    return shared;
}

template <typename T>
auto Variables::Lists<T>::parse_item(std::string_view item, std::size_t depth) -> Parsed {
    if (item.starts_with('[') && item.ends_with(']'))
        return parse(item.substr(1, item.size() - 2), depth + 1);
    if (item.starts_with('$')) {
        const auto definition = definitions.find(item.substr(1));
        if (definition == definitions.end())
            throw Error{"the variable {} is not defined under 'vars'", item};
        return parse(definition->second, depth + 1);
    }
    if (equals_nocase(item, "any")) return {share(Set::everything())};
    if constexpr (std::is_same_v<Set, AddressSet>) {
        return {share(parse_network(item))};
    } else {
        return {share(parse_port_range(item))};
    }
}

// A list is the union of its plain items, or everything if it has none, less its negated items.
template <typename T>
auto Variables::Lists<T>::parse_list(std::string_view items, std::size_t depth) -> Parsed {
    std::vector<Set> included;
    std::vector<Set> excluded;
    bool negates = false;
    const std::vector<std::string_view> all = list_items(items);
    if (all.size() == 1 && !all[0].starts_with('!')) return parse_item(all[0], depth);
    for (std::string_view item : all) {
        const bool negated = item.starts_with('!');  // `!!` says no more than `!`
        item.remove_prefix(std::min(item.find_first_not_of('!'), item.size()));
        const Parsed parsed = parse_item(trim(item), depth);
        negates = negates || negated || parsed.negates;
        (negated ? excluded : included).push_back(parsed.set->whole());
    }
    Set set = Set::union_of(included);
    if (const Set removed = Set::union_of(excluded); !excluded.empty())
        set = (set | implied_by_negation(set, removed)) & ~removed;
    return {share(std::move(set)), negates};
}

template <typename T>
auto Variables::Lists<T>::parse(std::string_view text, std::size_t depth) -> const Parsed& {
    if (const auto found = known.find(text); found != known.end()) return found->second;
    if (depth > deepest_list)
        throw Error{"'{}' refers to itself, or is nested more than {} deep", text, deepest_list};
    Parsed parsed = parse_list(text, depth);
    return known.emplace(text, std::move(parsed)).first->second;
}

Variables::Variables(const Setting& vars) {
    for (const Setting& group : vars["address-groups"].children())
        addresses_.definitions.emplace(group.name(), list_text(group, ""));
    for (const Setting& group : vars["port-groups"].children())
        ports_.definitions.emplace(group.name(), list_text(group, ""));
    // A faulty variable is one error here, not one for each rule that uses it.
    for (const Setting& group : vars["address-groups"].children()) addresses(group, "");
    for (const Setting& group : vars["port-groups"].children()) ports(group, "");
}

std::shared_ptr<const SharedSet<Address>> Variables::addresses(std::string_view text) {
    const auto& set = addresses_.parse(text, 0).set;
    if (set->is_empty()) throw Error{"'{}' leaves no address", text};
    return set;
}

std::shared_ptr<const SharedSet<std::uint64_t>> Variables::ports(std::string_view text) {
    const auto& set = ports_.parse(text, 0).set;
    if (!set->has_base() && (set->own().empty() || set->own().edges().front() > UINT16_MAX))
        throw Error{"'{}' leaves no port", text};
    return set;
}

bool Variables::negates_addresses(std::string_view text) {
    return addresses_.parse(text, 0).negates;
}

AddressSet Variables::addresses(const Setting& setting, std::string_view fallback) try {
    return addresses(list_text(setting, fallback))->whole();
} catch (const Error& error) {
    setting.refuse(error.what());
}

NumberSet Variables::ports(const Setting& setting, std::string_view fallback) try {
    return ports(list_text(setting, fallback))->whole();
} catch (const Error& error) {
    setting.refuse(error.what());
}

}  // namespace hornbill
