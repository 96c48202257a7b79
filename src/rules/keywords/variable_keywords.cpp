// Keywords that keep state between packets: bits and integers of a flow, and bits of hosts.
#include <algorithm>

#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

using BitCommand = HostBit::Command;

BitCommand bit_command(std::string_view word) {
    using enum BitCommand;
    return one_of<BitCommand>(word, {{"isset", is_set},
                                     {"isnotset", is_not_set},
                                     {"set", set},
                                     {"unset", unset},
                                     {"toggle", toggle}});
}

bool reads_bit(BitCommand command) {
    return command == BitCommand::is_set || command == BitCommand::is_not_set;
}

void note_use(Rule::Use& use, BitCommand command) {
    (reads_bit(command) ? use.reads : use.writes) = true;
}

FlowBitNames& flow_bit_names(Rule& rule) {
    if (!rule.flow_bit_names) rule.flow_bit_names = std::make_unique<FlowBitNames>();
    return *rule.flow_bit_names;
}

bool is_set(const VariableName* name, const PacketContext& context, Witness seen) {
    const bool found = context.variables->find(name) != nullptr;
    seen.tell("{}", found ? "set" : "not set");
    return found;
}

// With several names, one that fits is enough.
void add_flow_bit_test(RuleBuilder& builder, bool wanted, std::string_view list) {
    std::vector<const VariableName*> names;
    for (const std::string_view name : split(list, '|'))
        if (!name.empty())
            names.push_back(builder.context.name(VariableName::Kind::flow_bit, name));
    if (names.empty()) throw Error{"the bit's name is missing"};
    if (wanted) flow_bit_names(builder.rule).awaited.push_back(names);
    builder.rule.needs_flow = true;
    builder.add_test([names, wanted](const PacketContext& context, Witness seen) {
        return std::ranges::any_of(
            names, [&](const VariableName* name) { return is_set(name, context, seen) == wanted; });
    });
}

// All that follows the first comma is the name, further commas too.
void parse_flow_bits(RuleBuilder& builder, std::string_view text) {
    const auto [word, rest, has_comma] = cut(text, ',');
    const std::string_view list = trim(rest);
    if (std::string_view stray = word; list.empty() && consume(stray, "noalert")) {
        builder.ignore(stray);
        builder.rule.alerts = false;
        return;
    }
    const BitCommand command = bit_command(word);
    const bool has_choices = list.find('|') != std::string_view::npos;
    if (!has_choices && std::ranges::any_of(list, is_space))
        throw Error{"a bit's name has no spaces"};
    note_use(builder.rule.uses.flow_bits, command);
    if (reads_bit(command)) {
        add_flow_bit_test(builder, command == BitCommand::is_set, list);
        return;
    }
    if (has_choices) builder.warn("no bit is changed: | goes only with isset and isnotset");
    if (command != BitCommand::set) builder.traits.tests_more_than_addresses = true;
    const VariableName* name = builder.context.name(VariableName::Kind::flow_bit, list);
    if (command != BitCommand::unset) flow_bit_names(builder.rule).set.push_back(name);
    builder.add_effect([command, name](Consequences& on) {
        FlowVariables* variables = on.context.variables;
        if (variables == nullptr) return;
        if (command == BitCommand::set ||
            (command == BitCommand::toggle && variables->find(name) == nullptr)) {
            variables->set(name);
        } else {
            variables->unset(name);
        }
    });
}

// A number, or another of the flow's integers, which counts as 0 while it is not set.
struct IntegerOperand {
    IntegerOperand(RuleBuilder& builder, std::string_view text) {
        if (is_digit(text.front())) {
            number = parse_number(text, UINT32_MAX);
        } else {
            name = builder.context.name(VariableName::Kind::flow_integer, text);
        }
    }

    std::uint64_t operator()(const FlowVariables& variables) const {
        const auto* variable = name != nullptr ? variables.find(name) : nullptr;
        return variable != nullptr ? variable->number : number;
    }

    const VariableName* name = nullptr;
    std::uint64_t number = 0;
};

void parse_flow_integer(RuleBuilder& builder, std::string_view text) {
    using Operation = std::uint64_t (*)(std::uint64_t, std::uint64_t);
    using N = std::uint64_t;
    const auto [label, rest, has_rest] = cut(text, ',');
    const VariableName* name = builder.context.name(VariableName::Kind::flow_integer, trim(label));
    // The comma after an operator is optional.
    const std::string_view test = trim(rest);
    const std::size_t symbols = test.find_first_not_of("+-=!<>");
    const std::string_view sign = symbols > 0 ? first(test, symbols) : trim(cut(test, ',').before);
    if (sign.empty()) throw Error{"the operator is missing"};
    std::string_view value = trim(after(test, sign.size()));
    consume(value, ",");
    const bool writes = sign == "=" || sign == "+" || sign == "-";
    (writes ? builder.rule.uses.flow_integers.writes : builder.rule.uses.flow_integers.reads) =
        true;
    builder.rule.needs_flow = builder.rule.needs_flow || !writes;
    builder.traits.tests_more_than_addresses = true;
    if (is_letter(sign.front())) {
        const bool wanted =
            one_of<bool>(sign, {{"isset", true}, {"notset", false}, {"isnotset", false}});
        builder.add_variable_test([=](const PacketContext& context, Witness seen) {
            return is_set(name, context, seen) == wanted;
        });
        return;
    }
    const auto operation = one_of<Operation>(sign, {
                                                       {"=", [](N, N b) { return b; }},
                                                       {"+", [](N a, N b) { return a + b; }},
                                                       {"-", [](N a, N b) { return a - b; }},
                                                       {"<", [](N a, N b) -> N { return a < b; }},
                                                       {"<=", [](N a, N b) -> N { return a <= b; }},
                                                       {"==", [](N a, N b) -> N { return a == b; }},
                                                       {"!=", [](N a, N b) -> N { return a != b; }},
                                                       {">=", [](N a, N b) -> N { return a >= b; }},
                                                       {">", [](N a, N b) -> N { return a > b; }},
                                                   });
    Arguments arguments{value};
    const IntegerOperand operand{builder, arguments.next("the value")};
    arguments.finish();
    if (writes) {
        builder.add_effect([=](Consequences& on) {
            if (on.context.variables == nullptr) return;
            const std::uint64_t amount = operand(*on.context.variables);
            std::uint64_t& number = on.context.variables->set(name).number;
            number = operation(number, amount) & UINT32_MAX;
        });
        return;
    }
    builder.add_variable_test([=](const PacketContext& context, Witness seen) {
        const auto* variable = context.variables->find(name);
        if (variable == nullptr) return is_set(name, context, seen);
        const std::uint64_t other = operand(*context.variables);
        if (operand.name != nullptr)
            seen.tell("{}, and {} is {}", variable->number, operand.name->text, other);
        if (operand.name == nullptr) seen(variable->number);
        return operation(variable->number, other) != 0;
    });
}

WantedText wanted_text(RuleBuilder& builder, VariableName::Kind kind, std::string_view text) {
    const auto [label, value, has_value] = cut(text, ',');
    if (!has_value) throw Error{"expected NAME, TEXT"};
    builder.rule.uses.flow_texts.reads = builder.traits.tests_more_than_addresses = true;
    return {builder.context.name(kind, trim(label)),
            read_content(trim(value), Quotes::optional).pattern, builder.origin()};
}

void parse_flow_text(RuleBuilder& builder, std::string_view text) {
    builder.rule.needs_flow = true;
    builder.add_variable_test([wanted = wanted_text(builder, VariableName::Kind::flow_text, text)](
                                  const PacketContext& context, Witness seen) {
        return wanted.is_in(*context.variables, seen);
    });
}

void parse_packet_text(RuleBuilder& builder, std::string_view text) {
    builder.rule.packet_texts.push_back(
        wanted_text(builder, VariableName::Kind::packet_text, text));
}

void add_host_bit(RuleBuilder& builder, BitCommand command, std::string_view name, Tracked tracked,
                  Seconds lifetime) {
    Rule& rule = builder.rule;
    note_use(tracked == Tracked::pair ? rule.uses.pair_bits : rule.uses.host_bits, command);
    rule.host_bits.push_back({command, builder.context.name(VariableName::Kind::host_bit, name),
                              tracked, lifetime, builder.origin()});
}

void add_transaction_bit(RuleBuilder& builder, BitCommand command, std::string_view name) {
    const std::uint64_t bit = std::uint64_t{1} << builder.context.transaction_bit(name);
    note_use(builder.rule.uses.flow_bits, command);
    if (command == BitCommand::set) {
        builder.add_effect([bit](Consequences& on) {
            if (on.transaction != nullptr) on.transaction->notes.bits |= bit;
        });
        return;
    }
    if (command != BitCommand::is_set) throw Error{"track tx goes only with set and isset"};
    std::vector<Place> places;
    for (const ProtocolList::Entry& entry : builder.context.protocols)
        places.push_back(
            {entry.id, {0, 0}, nullptr, [bit](const Transaction& transaction, Direction) {
                 return (transaction.notes.bits & bit) != 0;
             }});
    builder.add_test(std::move(places));
}

void parse_xbits(RuleBuilder& builder, std::string_view text) {
    if (text == "noalert") {
        builder.rule.alerts = false;
        return;
    }
    using enum Tracked;
    Arguments arguments{text};
    const BitCommand command = bit_command(arguments.next("the command"));
    const std::string_view name = arguments.next("the bit's name");
    const std::string_view track = arguments.value("track").value_or("ip_src");
    const Seconds lifetime{arguments.number("expire", 30)};
    // Suricata passes over an unknown option that has a value, such as `expire: 10`.
    while (!arguments.empty() && cut(arguments.rest().front(), ' ').found)
        builder.ignore(arguments.next("an option"));
    arguments.finish();
    if (lifetime == Seconds{0}) throw Error{"expire must not be 0"};
    if (track == "tx") {
        add_transaction_bit(builder, command, name);
    } else {
        add_host_bit(builder, command, name,
                     one_of<Tracked>(
                         track, {{"ip_src", source}, {"ip_dst", destination}, {"ip_pair", pair}}),
                     lifetime);
    }
}

void parse_host_bits(RuleBuilder& builder, std::string_view text) {
    if (text == "noalert") {
        builder.rule.alerts = false;
        return;
    }
    Arguments arguments{text};
    const BitCommand command = bit_command(arguments.next("the command"));
    const std::string_view name = arguments.next("the bit's name");
    const bool of_destination = arguments.flag("dst");
    if (!of_destination) arguments.flag("src");
    arguments.finish();
    add_host_bit(builder, command, name, of_destination ? Tracked::destination : Tracked::source,
                 Seconds{300});
}

constexpr auto variable_keywords = std::to_array<Keyword>({
    {"flowbits", Argument::required, parse_flow_bits,
     "Set, unset, toggle or test a named bit of the flow"},
    {"flowint", Argument::required, parse_flow_integer,
     "Set, change or compare a named integer of the flow"},
    {"flowvar", Argument::required, parse_flow_text,
     "Text that a pcre captured for the flow contains this"},
    {"pktvar", Argument::required, parse_packet_text,
     "Text that a pcre captured for the packet contains this"},
    {"xbits", Argument::required, parse_xbits,
     "A named bit of a host, a pair of hosts or a transaction; it expires after 30 s unless told"},
    {"hostbits", Argument::required, parse_host_bits,
     "A named bit of the source or destination host, for 300 s"},
});

}  // namespace

void add_variable_keywords(Vocabulary& vocabulary) { vocabulary.add(variable_keywords, "State"); }

}  // namespace hornbill
