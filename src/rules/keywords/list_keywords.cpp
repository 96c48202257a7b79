// Keywords that look a value up in a list from a file.
#include <filesystem>

#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

DatasetSpec dataset_spec(RuleBuilder& builder, Arguments& arguments) {
    const Datasets& datasets = builder.context.datasets;
    DatasetSpec spec;
    if (const auto type = arguments.value("type")) spec.type = DatasetSpec::type_named(*type);
    if (const auto state = arguments.value("state")) {
        spec.load = spec.save = datasets.path_for_writing(*state);
        spec.may_be_missing = true;
    } else {
        if (const auto load = arguments.value("load"))
            spec.load = datasets.path_for_reading(*load, builder.directory);
        if (const auto save = arguments.value("save")) spec.save = datasets.path_for_writing(*save);
    }
    if (const auto memcap = arguments.value("memcap")) {
        const auto size = parse_size(*memcap);
        if (!size) builder.warn(fmt::format("'{}' is not a size, so the default applies", *memcap));
        spec.memcap = size.value_or(0);
    }
    arguments.value("hashsize");  // the table grows by itself
    return spec;
}

void parse_dataset(RuleBuilder& builder, std::string_view text) {
    using enum DatasetLookup::Command;
    using Format = DatasetSpec::Format;
    builder.selected_check();
    Arguments arguments{text};
    const auto command = one_of<DatasetLookup::Command>(
        arguments.next("the command"),
        {{"isset", is_set}, {"isnotset", is_not_set}, {"set", set}, {"unset", unset}});
    const bool writes = command == set || command == unset;
    const std::string_view name = arguments.next("the set's name");
    DatasetSpec spec = dataset_spec(builder, arguments);
    spec.format =
        one_of<Format>(arguments.value("format").value_or("csv"),
                       {{"csv", Format::csv}, {"json", Format::json}, {"ndjson", Format::ndjson}});
    const VariableName* context = nullptr;
    if (spec.format != Format::csv) {
        if (writes || !spec.save.empty()) throw Error{"a set in JSON can only be read"};
        context =
            builder.context.name(VariableName::Kind::alert_text, arguments.required("context_key"));
        spec.value_key = arguments.required("value_key");
        spec.array_key = arguments.value("array_key").value_or("");
        spec.remove_key = arguments.flag("remove_key");
    } else if (arguments.value("context_key") || arguments.value("value_key")) {
        throw Error{"context_key and value_key need the format json or ndjson"};
    }
    for (const std::string_view unknown : arguments.rest()) builder.ignore(unknown);
    Dataset& dataset = builder.context.datasets.declare(name, std::move(spec));
    if (writes) dataset.written_by_rules = true;
    builder.add_step(DatasetLookup{&dataset, command, std::nullopt, context});
}

void parse_data_reputation(RuleBuilder& builder, std::string_view text) {
    builder.selected_check();
    Arguments arguments{text};
    const std::string_view name = arguments.next("the set's name");
    std::string comparison{one_of<std::string_view>(arguments.next("the operator"),
                                                    {{"<", "<"}, {">", ">"}, {"==", "="}})};
    comparison += arguments.next("the reputation");
    DatasetSpec spec = dataset_spec(builder, arguments);
    spec.format = DatasetSpec::Format::reputation;
    arguments.finish();
    if (!spec.save.empty()) throw Error{"a set of reputations can only be read"};
    builder.add_step(DatasetLookup{&builder.context.datasets.declare(name, std::move(spec)),
                                   DatasetLookup::Command::is_set,
                                   Comparison{comparison, UINT16_MAX}});
}

enum class Side : std::uint8_t { source, destination, any, both };

// `holds` tests one address, and `side` says of which it must hold.
template <typename Holds>
Rule::PacketTest address_test(std::string_view side, const Holds& holds) {
    using enum Side;
    const auto which = one_of<Side>(side, {{"src", source},
                                           {"dst", destination},
                                           {"dest", destination},
                                           {"any", any},
                                           {"both", both}});
    return [which, holds](const PacketContext& context, Witness seen) {
        const Endpoints& ends = context.packet.ends;
        if (context.packet.ip_version() == 0) return false;
        if (which == both) return holds(ends.source, seen) && holds(ends.destination, seen);
        return (which != destination && holds(ends.source, seen)) ||
               (which != source && holds(ends.destination, seen));
    };
}

void parse_ip_reputation(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    const std::string_view side = arguments.next("the side");
    const Scores& scores = builder.context.reputation.category(arguments.next("the category"));
    const bool unlisted = arguments.flag("isnotset");
    std::string comparison = ">=0";
    if (!unlisted && !arguments.flag("isset")) {
        comparison = arguments.next("the operator");
        comparison += arguments.next("the score");
    }
    arguments.finish();
    builder.add_flow_wide_test(address_test(side, [unlisted, &scores,
                                                   wanted = Comparison{comparison, 127}](
                                                      const Address& address, Witness seen) {
        const auto score = scores.find(address);
        if (seen)
            seen.tell("{} for {}", score ? std::to_string(*score) : "unlisted", to_string(address));
        return score ? !unlisted && wanted.holds(*score) : unlisted;
    }));
}

void parse_country(RuleBuilder& builder, std::string_view text) {
    const auto [head, tail, has_tail] = cut(text, ',');
    const bool names_side = trim(head).size() > 2 && !trim(head).starts_with('!');
    std::string_view list = trim(names_side ? tail : text);
    const bool negated = consume(list, "!");
    const std::vector<std::string_view> codes = split(list, ',');
    if (codes.empty() ||
        std::ranges::any_of(codes, [](std::string_view code) { return code.size() != 2; }))
        throw Error{"expected [SIDE,][!]CODE,... with codes of two letters"};
    builder.add_test(address_test(
        names_side ? head : "any",
        [=, &countries = builder.context.countries()](const Address& address, Witness seen) {
            const std::string_view country = countries.of(address);
            if (seen)
                seen.tell("{} for {}", country.empty() ? "unlisted" : country, to_string(address));
            return !country.empty() &&
                   (std::ranges::find(codes, country) == codes.end()) == negated;
        }));
    builder.traits.needs_packet = true;
}

constexpr auto list_keywords = std::to_array<Keyword>({
    {"dataset", Argument::required, parse_dataset,
     "The sticky buffer is in a set, or is added to it or removed"},
    {"datarep", Argument::required, parse_data_reputation,
     "The sticky buffer's reputation in a list"},
    {"geoip", Argument::required, parse_country, "An address's country, from geoip-database"},
    {"iprep", Argument::required, parse_ip_reputation,
     "An address's score in a category of the reputation files"},
});

}  // namespace

void add_list_keywords(Vocabulary& vocabulary) { vocabulary.add(list_keywords, "Lists"); }

}  // namespace hornbill
