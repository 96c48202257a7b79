// Keywords that read a number from a buffer.
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

constexpr std::int64_t longest_text_number = 23;  // 2^64 in octal, with its leading zero

std::uint8_t text_base(std::string_view word) {
    return one_of<std::uint8_t>(word, {{"hex", 16}, {"dec", 10}, {"oct", 8}});
}

// Takes the options that all of these keywords share.
NumberField number_field(RuleBuilder& builder, std::string_view size, std::string_view offset,
                         Arguments& arguments, LeadingZero zero) {
    NumberField field;
    field.relative = arguments.flag("relative");
    field.is_text = arguments.flag("string");
    for (const std::string_view base : {"hex", "dec", "oct"})
        if (arguments.flag(base)) field.text_base = text_base(base);
    if (const auto base = arguments.value("string")) {
        field.is_text = true;
        field.text_base = text_base(*base);
    }
    if (field.text_base != 0 && !field.is_text) throw Error{"hex, dec and oct need 'string'"};

    const auto endian = arguments.value("endian");
    field.in_own_order = arguments.flag("dce") || endian == "dce";
    const bool big = arguments.flag("big");
    field.little_endian =
        arguments.flag("little") ||
        (endian && one_of<bool>(*endian, {{"little", true}, {"big", false}, {"dce", false}}));
    if (field.in_own_order) {
        if (big || field.little_endian || field.is_text)
            throw Error{"dce cannot go with big, little or string"};
        builder.restrict_protocols(builder.context.protocols.matched_by("dcerpc"));
    }
    field.size =
        builder.operand(size, 0, field.is_text ? longest_text_number : 8, LeadingZero::decimal);
    field.offset = builder.operand(offset, INT32_MIN, INT32_MAX, zero);
    return field;
}

// Values use all 64 bits, which `operand` would not take. A negative one wraps round.
Operand wide_operand(RuleBuilder& builder, std::string_view text, LeadingZero zero) {
    const bool wide = text.starts_with("0x") || (text.size() > 18 && is_digit(text.front()));
    return wide ? Operand{static_cast<std::int64_t>(parse_number(text, UINT64_MAX))}
                : builder.operand(text, -INT64_MAX, INT64_MAX, zero);
}

std::uint64_t field_mask(Arguments& arguments) {
    return static_cast<std::uint64_t>(
        parse_signed(arguments.value("bitmask").value_or("0"), 0, UINT32_MAX));
}

// That of `byte_math` is hexadecimal, with its prefix or without.
std::uint64_t result_mask(Arguments& arguments) {
    const std::string_view text = arguments.value("bitmask").value_or("0");
    return parse_number(fmt::format("{}{}", starts_with_nocase(text, "0x") ? "" : "0x", text),
                        UINT32_MAX);
}

template <typename Kind>
void add_byte_step(RuleBuilder& builder, const Kind& step, const Arguments& arguments) {
    arguments.finish();
    const NumberField& field = step.field;
    bool uses_variable = field.size.is_variable || field.offset.is_variable;
    if constexpr (std::is_same_v<Kind, ByteTest>)
        uses_variable = uses_variable || step.value.is_variable;
    builder.add_step(step, field.relative || uses_variable);
    builder.require_same_buffer(field.size);
}

void parse_byte_test(RuleBuilder& builder, std::string_view text) {
    using enum ByteTest::Operator;
    Arguments arguments{text};
    const std::string_view size = arguments.next("the number of bytes");
    std::string_view sign = arguments.next("the operator");
    ByteTest step;
    step.negated = consume(sign, "!");
    step.test = one_of<ByteTest::Operator>(sign.empty() ? "=" : sign, {{"<", less},
                                                                       {"<=", at_most},
                                                                       {"=", equal},
                                                                       {">=", at_least},
                                                                       {">", greater},
                                                                       {"&", bit_and},
                                                                       {"^", bit_xor}});
    step.value =
        wide_operand(builder, builder.number_in(arguments.next("the value")), LeadingZero::octal);
    const std::string_view offset = builder.number_in(arguments.next("the offset"));
    step.field = number_field(builder, size, offset, arguments, LeadingZero::octal);
    step.field.mask = field_mask(arguments);
    add_byte_step(builder, step, arguments);
}

void parse_byte_jump(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    const std::string_view size = arguments.next("the number of bytes");
    const std::string_view offset = arguments.next("the offset");
    ByteJump step{number_field(builder, size, offset, arguments, LeadingZero::octal)};
    step.field.mask = field_mask(arguments);
    step.multiplier = arguments.number("multiplier", 1, UINT16_MAX);
    step.post_offset = parse_signed(arguments.value("post_offset").value_or("0"), INT32_MIN,
                                    INT32_MAX, LeadingZero::decimal);
    step.align = arguments.flag("align");
    if (arguments.flag("from_beginning")) {
        step.from = ByteJump::From::beginning;
    } else if (arguments.flag("from_end")) {
        step.from = ByteJump::From::end;
    }
    add_byte_step(builder, step, arguments);
}

void parse_byte_extract(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    const std::string_view size = arguments.next("the number of bytes");
    const std::string_view offset = arguments.next("the offset");
    const std::string_view name = arguments.next("the variable's name");
    ByteMath step{number_field(builder, size, offset, arguments, LeadingZero::decimal)};
    step.operand = {static_cast<std::int64_t>(arguments.number("multiplier", 1, UINT16_MAX))};
    if (const auto align = arguments.value("align"))
        step.align = one_of<std::uint64_t>(*align, {{"2", 2}, {"4", 4}});
    step.slot = builder.define_byte_variable(name);
    add_byte_step(builder, step, arguments);
}

void parse_byte_math(RuleBuilder& builder, std::string_view text) {
    using enum ByteMath::Operator;
    Arguments arguments{text};
    const std::string_view size = arguments.required("bytes");
    const std::string_view offset = arguments.required("offset");
    ByteMath step{number_field(builder, size, offset, arguments, LeadingZero::decimal)};
    step.operation = one_of<ByteMath::Operator>(arguments.required("oper"), {{"+", add},
                                                                             {"-", subtract},
                                                                             {"*", multiply},
                                                                             {"/", divide},
                                                                             {"<<", shift_left},
                                                                             {">>", shift_right}});
    step.operand = wide_operand(builder, arguments.required("rvalue"), LeadingZero::decimal);
    step.result_mask = result_mask(arguments);
    step.slot = builder.define_byte_variable(arguments.required("result"));
    add_byte_step(builder, step, arguments);
}

constexpr auto byte_keywords = std::to_array<Keyword>({
    {"byte_test", Argument::required, parse_byte_test, "Compare a number in the buffer"},
    {"byte_jump", Argument::required, parse_byte_jump, "Move on by a number in the buffer"},
    {"byte_extract", Argument::required, parse_byte_extract,
     "Keep a number from the buffer in a variable"},
    {"byte_math", Argument::required, parse_byte_math,
     "Calculate with a number from the buffer, into a variable"},
});

}  // namespace

void add_byte_keywords(Vocabulary& vocabulary) { vocabulary.add(byte_keywords, "Payload"); }

}  // namespace hornbill
