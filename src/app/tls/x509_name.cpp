#include "app/tls/x509_name.h"

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/text.h"
#include "codec/utf16.h"

namespace hornbill::tls {
namespace {

struct AttributeLabel {
    std::string_view identifier;
    std::string_view label;
};

constexpr auto attribute_labels = std::to_array<AttributeLabel>({
    {"2.5.4.3", "CN"},
    {"2.5.4.6", "C"},
    {"2.5.4.10", "O"},
    {"2.5.4.11", "OU"},
    {"2.5.4.7", "L"},
    {"2.5.4.8", "ST"},
    {"2.5.4.0", "objectClass"},
    {"2.5.4.1", "aliasedEntryName"},
    {"2.5.4.2", "knowledgeInformation"},
    {"2.5.4.4", "surname"},
    {"2.5.4.5", "serialNumber"},
    {"2.5.4.9", "streetAddress"},
    {"2.5.4.12", "title"},
    {"2.5.4.13", "description"},
    {"2.5.4.14", "searchGuide"},
    {"2.5.4.15", "businessCategory"},
    {"2.5.4.16", "postalAddress"},
    {"2.5.4.17", "postalCode"},
    {"2.5.4.41", "name"},
    {"2.5.4.42", "givenName"},
    {"2.5.4.43", "initials"},
    {"2.5.4.44", "generationQualifier"},
    {"2.5.4.45", "uniqueIdentifier"},
    {"2.5.4.46", "dnQualifier"},
    {"2.5.29.17", "subjectAltName"},
    {"0.9.2342.19200300.100.1.1", "uid"},
    {"0.9.2342.19200300.100.1.25", "DC"},
    {"1.2.840.113549.1.9.1", "Email"},
    {"1.2.840.113549.1.9.2", "unstructuredName"},
    {"1.2.840.113549.1.9.7", "challengePassword"},
    {"1.3.6.1.4.1.311.60.2.1.1", "msJurisdictionLocality"},
    {"1.3.6.1.4.1.311.60.2.1.2", "msJurisdictionStateOrProvince"},
    {"1.3.6.1.4.1.311.60.2.1.3", "msJurisdictionCountry"},
});

void append_attribute_type(ByteBuffer& out, Bytes identifier) {
    const std::size_t start = out.size();
    out.append("OID(");
    const std::size_t digits = out.size();
    ber::append_object_identifier(out, identifier);
    const auto* known =
        std::ranges::find(attribute_labels, after(out.view(), digits), &AttributeLabel::identifier);
    if (known == attribute_labels.end()) {
        out.append(')');
    } else {
        out.truncate(start);
        out.append(known->label);
    }
}

// ObjectDescriptor, UTF8String, and NumericString to GeneralString less the two kinds of time.
constexpr bool is_byte_string(std::uint32_t tag) {
    return tag == 7 || tag == 12 || (tag >= 18 && tag <= 22) || (tag >= 25 && tag <= 27);
}

bool is_utf8(Bytes text) {
    while (!text.empty()) {
        const std::size_t length = is_printable(text.front()) ? 1 : utf8_length(text);
        if (length == 0) return false;
        text.remove_prefix(length);
    }
    return true;
}

// Returns false for a string that is not what its type says.
bool append_attribute_value(ByteBuffer& out, const ber::Element& value) {
    if (value.tag.number == ber::bmp_string.number)
        return append_utf16(out, value.content, std::endian::big);
    if (!is_byte_string(value.tag.number)) {
        append_upper_hex(out, value.content);
        return true;
    }
    out.append(value.content);
    return is_utf8(value.content);
}

void append_address_list(ByteBuffer& out, Bytes address) {
    std::string_view separator;
    out.append('[');
    for (const char byte : address) {
        out.append(std::exchange(separator, ", "));
        append_decimal(out, octet(byte));
    }
    out.append(']');
}

enum class NameKind : std::uint32_t {
    other,
    email,
    dns,
    x400,
    directory,
    edi_party,
    uri,
    address,
    registered,
};

}  // namespace

void append_distinguished_name(ByteBuffer& out, Bytes name) {
    const std::size_t start = out.size();
    bool readable = true;
    for (ber::Reader parts{name}; !parts.empty();) {
        const std::size_t before = out.size();
        std::string_view separator = before == start ? "" : ", ";
        for (ber::Reader attributes = parts.enter(ber::set); !attributes.empty();) {
            ber::Reader attribute = attributes.enter(ber::sequence);
            const Bytes type = attribute.take(ber::object_identifier);
            const ber::Element value = attribute.next();
            if (attribute.failed()) break;
            out.append(std::exchange(separator, " + "));
            append_attribute_type(out, type);
            out.append('=');
            readable = append_attribute_value(out, value) && readable;
        }
        if (out.size() == before) break;
    }
    if (!readable) {
        out.truncate(start);
        out.append("<X509Error: Invalid X.509 name>");
    }
}

bool append_general_name(ByteBuffer& out, const ber::Element& name) {
    if (name.tag.type != ber::Class::context) return false;
    ber::Reader inner{name.content};
    bool sound = true;
    switch (NameKind{name.tag.number}) {
        case NameKind::dns:
        case NameKind::uri: out.append(name.content); return is_utf8(name.content);
        case NameKind::address: append_address_list(out, name.content); return true;
        case NameKind::other:
            out.append("OtherName(");
            ber::append_object_identifier(out, inner.take(ber::object_identifier));
            out.append(", [...]");
            break;
        case NameKind::email:
            out.append("RFC822Name(");
            out.append(name.content);
            sound = is_utf8(name.content);
            break;
        case NameKind::x400: out.append("X400Address(<unparsed>"); break;
        case NameKind::edi_party: out.append("EDIPartyName(<unparsed>"); break;
        case NameKind::directory:
            out.append("DirectoryName(");
            append_distinguished_name(out, inner.take(ber::sequence));
            break;
        case NameKind::registered:
            out.append("RegisteredID(");
            ber::append_object_identifier(out, name.content);
            break;
        default: return false;
    }
    out.append(')');
    return sound && !inner.failed();
}

void append_upper_hex(ByteBuffer& out, Bytes bytes, char separator) {
    const std::size_t start = out.size();
    append_hex(out, bytes, separator);
    for (char& digit : out.writable().subspan(start)) digit = to_upper(digit);
}

}  // namespace hornbill::tls
