#include "app/ldap/message.h"

#include "app/common/names.h"

namespace hornbill::ldap {
namespace {

using ber::context;
using ber::Reader;

bool is_true(Bytes boolean) { return Cursor{boolean}.u8() != 0; }

// The content of a list, once each of its items has been found sound.
template <typename Item>
Bytes take_list(Reader& in, ber::Tag tag, Item (*read_item)(Reader&)) {
    const Bytes content = Reader{in}.take(tag);
    in.each_within(tag, read_item);
    return content;
}

// Section 4.1.9.
void read_result(Reader& in, Message& message) {
    const std::uint32_t code = in.take_unsigned(ber::enumerated);
    message.name = read_string(in);
    message.result = {code, read_string(in)};
    in.take_if(context(3));  // referral
}

// Section 4.2. The password of a simple bind is not read.
void read_bind(Reader& in, Message& message) {
    Bind bind{.version = in.take_unsigned()};
    message.name = read_string(in);
    bind.is_simple = in.next_is(context(0));
    in.within_if(context(3), [&](Reader& sasl) {
        bind.sasl_mechanism = read_string(sasl);
        bind.sasl_credentials = sasl.take_if(ber::octet_string);
    });
    message.details = bind;
}

// Section 4.5.1.
Search read_search(Reader& in) {
    Search search{.scope = in.take_unsigned(ber::enumerated),
                  .dereference = in.take_unsigned(ber::enumerated),
                  .size_limit = in.take_unsigned(),
                  .time_limit = in.take_unsigned(),
                  .types_only = is_true(in.take(ber::boolean))};
    if (const ber::Element filter = in.next(); filter.tag == context(7))
        search.present = filter.content;
    search.selectors = take_list(in, ber::sequence, read_string);
    return search;
}

// Section 4.10.
Assertion read_assertion(Reader& in) {
    Assertion assertion;
    in.within(ber::sequence,
              [&](Reader& pair) { assertion = {read_string(pair), read_string(pair)}; });
    return assertion;
}

void read_operation(Reader& in, Message& message) {
    using enum Operation;
    switch (message.operation) {
        case bind_request: read_bind(in, message); break;
        case bind_response:
            read_result(in, message);
            message.details = BindOutcome{in.take_if(context(7))};
            break;
        case search_request:
            message.name = read_string(in);
            message.details = read_search(in);
            break;
        case search_result_entry:
        case add_request:
            message.name = read_string(in);
            message.details = Entry{take_list(in, ber::sequence, read_attribute)};
            break;
        case modify_request:
            message.name = read_string(in);
            message.details = Modification{take_list(in, ber::sequence, read_change)};
            break;
        case del_request: message.name = in.rest(); break;
        case mod_dn_request:
            message.name = read_string(in);
            message.details =
                Renaming{read_string(in), is_true(in.take(ber::boolean)), in.take_if(context(0))};
            break;
        case compare_request:
            message.name = read_string(in);
            message.details = read_assertion(in);
            break;
        case extended_request:
            message.details = Extension{in.take(context(0)), in.take_if(context(1))};
            break;
        case extended_response:
            read_result(in, message);
            message.details = Extension{in.take_if(context(10)), in.take_if(context(11))};
            break;
        case intermediate_response:
            message.details = Extension{in.take_if(context(0)), in.take_if(context(1))};
            break;
        case search_result_done:
        case modify_response:
        case add_response:
        case del_response:
        case mod_dn_response:
        case compare_response: read_result(in, message); break;
        case unbind_request:
        case abandon_request:
        case search_result_reference: break;
    }
}

std::optional<Operation> operation_of(ber::Tag tag) {
    if (tag.type != ber::Class::application || name_in(operation_names, tag.number).empty())
        return std::nullopt;
    return Operation{tag.number};
}

}  // namespace

std::optional<Message> Message::read(Memory& memory, Bytes bytes) {
    Message message{.wire = {memory, bytes}};
    Reader in = Reader{message.wire.view()}.enter(ber::sequence);
    message.id = in.take_unsigned();
    const ber::Element body = in.next();
    const std::optional<Operation> operation = operation_of(body.tag);
    if (!operation) return std::nullopt;
    message.operation = *operation;
    Reader fields{body.content};
    read_operation(fields, message);
    if (in.next_is(context(0))) message.controls = take_list(in, context(0), read_control);
    if (in.failed() || fields.failed()) return std::nullopt;
    return message;
}

void Message::list_attribute_types(PoolVector<Bytes>& types) const {
    if (const auto* search = std::get_if<Search>(&details))
        for_each(search->selectors, read_string, [&](Bytes type) { types.push_back(type); });
    if (const auto* entry = std::get_if<Entry>(&details))
        for_each(entry->attributes, read_attribute,
                 [&](const Attribute& attribute) { types.push_back(attribute.type); });
    if (const auto* modification = std::get_if<Modification>(&details))
        for_each(modification->changes, read_change,
                 [&](const Change& change) { types.push_back(change.attribute.type); });
    if (const auto* assertion = std::get_if<Assertion>(&details))
        types.push_back(assertion->attribute);
}

bool is_request(Operation operation) {
    return name_in(operation_names, static_cast<unsigned>(operation)).ends_with("_request");
}

std::optional<Operation> peek_operation(Cursor& in) {
    constexpr std::uint32_t longest_id = 8;
    const auto message = ber::read_header(in);
    if (!message || message->tag != ber::sequence || !message->constructed) return std::nullopt;
    const auto id = ber::read_header(in);
    if (!id || id->tag != ber::integer || id->length > longest_id) return std::nullopt;
    in.skip(id->length.value_or(0));
    const auto body = ber::read_header(in);
    return body && !in.overrun() ? operation_of(body->tag) : std::nullopt;
}

Bytes read_string(Reader& list) { return list.take(ber::octet_string); }

// Section 4.1.7.
Attribute read_attribute(Reader& list) {
    Attribute attribute;
    list.within(ber::sequence, [&](Reader& in) {
        attribute = {read_string(in), take_list(in, ber::set, read_string)};
    });
    return attribute;
}

// Section 4.6.
Change read_change(Reader& list) {
    Change change;
    list.within(ber::sequence, [&](Reader& in) {
        change = {in.take_unsigned(ber::enumerated), read_attribute(in)};
    });
    return change;
}

// Section 4.1.11.
Control read_control(Reader& list) {
    Control control;
    list.within(ber::sequence, [&](Reader& in) {
        control = {read_string(in), is_true(in.take_if(ber::boolean).value_or("")),
                   in.take_if(ber::octet_string)};
    });
    return control;
}

}  // namespace hornbill::ldap
