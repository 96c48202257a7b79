#include "app/krb5/ticket.h"

namespace hornbill::krb5 {
namespace {

using ber::context;
using ber::Reader;

// RFC 2743, section 3.1. A token's kind, in two bytes, follows the mechanism (RFC 4121, 4.1).
Bytes without_gss_framing(Bytes token) {
    const std::optional<Bytes> framed = Reader{token}.take_if(ber::application(0));
    if (!framed) return token;
    Reader in{*framed};
    in.take(ber::object_identifier);
    return after(in.rest(), 2);
}

}  // namespace

PrincipalName PrincipalName::read(Reader& in) {
    PrincipalName name;
    in.within(ber::sequence, [&](Reader& fields) {
        fields.take(context(0));  // name-type
        fields.within(context(1),
                      [&](Reader& field) { name.components_ = field.take(ber::sequence); });
    });
    Reader components{name.components_};
    while (!components.empty()) components.take(ber::general_string);
    if (components.failed()) in.fail(components.fault());
    return name;
}

std::optional<Bytes> PrincipalName::component(std::size_t index) const {
    if (index >= most_components) return std::nullopt;
    Reader in{components_};
    for (; index > 0; --index) in.next();
    return in.take_if(ber::general_string);
}

std::int64_t read_encryption_type(Reader& in) {
    std::int64_t type = 0;
    in.within(ber::sequence, [&](Reader& fields) {
        fields.within(context(0), [&](Reader& field) { type = field.take_integer(); });
    });
    return type;
}

Ticket read_ticket(Reader& in) {
    Ticket ticket;
    Reader fields = in.enter(ber::application(1)).enter(ber::sequence);
    fields.take(context(0));  // tkt-vno
    fields.within(context(1),
                  [&](Reader& field) { ticket.realm = field.take(ber::general_string); });
    fields.within(context(2), [&](Reader& field) { ticket.service = PrincipalName::read(field); });
    fields.within(context(3),
                  [&](Reader& field) { ticket.encryption = read_encryption_type(field); });
    if (fields.failed()) in.fail(fields.fault());
    return ticket;
}

// RFC 4120, section 5.5.1.
std::optional<Ticket> ticket_of_ap_request(Bytes token) {
    Reader fields =
        Reader{without_gss_framing(token)}.enter(ber::application(14)).enter(ber::sequence);
    fields.take(context(0));  // pvno
    fields.take(context(1));  // msg-type
    fields.take(context(2));  // ap-options
    Reader field = fields.enter(context(3));
    const Ticket ticket = read_ticket(field);
    return field.failed() ? std::nullopt : std::optional{ticket};
}

}  // namespace hornbill::krb5
