#include "app/tls/certificate.h"

#include "app/tls/date.h"
#include "app/tls/x509_name.h"
#include "base/encoding.h"
#include "codec/digests.h"

namespace hornbill::tls {
namespace {

constexpr Bytes subject_alt_name = "\x55\x1d\x11";  // 2.5.29.17

// For a fault in the structures that hold the fields.
Fault encoding_fault(const ber::Reader& reader) {
    switch (reader.fault()) {
        case ber::Fault::none: return std::nullopt;
        case ber::Fault::truncated_header: return Event{"CERTIFICATE_INVALID_LENGTH"};
        case ber::Fault::truncated_content: return Event{"INVALID_CERTIFICATE"};
        default: return Event{"CERTIFICATE_INVALID_DER"};
    }
}

Fault read_version(ber::Reader& in) {
    const std::optional<Bytes> wrapper = in.take_if(ber::context(0));
    if (!wrapper) return std::nullopt;
    const Bytes number = ber::Reader{*wrapper}.take(ber::integer);
    if (number.empty() || number.size() > 4) return Event{"CERTIFICATE_INVALID_VERSION"};
    return std::nullopt;
}

Fault read_serial(ber::Reader& in, ByteBuffer& serial) {
    append_upper_hex(serial, in.take(ber::integer), ':');
    return in.failed() ? Event{"CERTIFICATE_INVALID_SERIAL"} : Fault{};
}

Fault read_algorithm(ber::Reader& in) {
    ber::Reader algorithm = in.enter(ber::sequence);
    if (in.failed()) return encoding_fault(in);
    algorithm.take(ber::object_identifier);
    if (algorithm.fault() == ber::Fault::truncated_content)
        return Event{"CERTIFICATE_INVALID_LENGTH"};
    return algorithm.failed() ? Event{"CERTIFICATE_INVALID_ALGORITHMIDENTIFIER"} : Fault{};
}

Fault read_name(ber::Reader& in, ByteBuffer& text) {
    append_distinguished_name(text, in.take(ber::sequence));
    return in.failed() ? Event{"CERTIFICATE_INVALID_DER"} : Fault{};
}

Fault read_validity(ber::Reader& in, Certificate& certificate) {
    ber::Reader validity = in.enter(ber::sequence);
    if (in.failed()) return encoding_fault(in);
    const std::optional<std::int64_t> not_before = read_date(validity.next());
    const std::optional<std::int64_t> not_after = read_date(validity.next());
    if (!not_before || !not_after) return Event{"CERTIFICATE_INVALID_DATE"};
    certificate.not_before = *not_before;
    certificate.not_after = *not_after;
    return std::nullopt;
}

// The shape of both a public key and a signature.
Fault read_algorithm_and_bits(ber::Reader& in) {
    if (const Fault fault = read_algorithm(in)) return fault;
    in.take(ber::bit_string);
    return in.failed() ? Event{"INVALID_CERTIFICATE"} : Fault{};
}

// A faulty list gives no names, but leaves the rest of the certificate usable.
void read_alternative_names(Bytes value, ByteList& names) {
    ber::Reader list = ber::Reader{value}.enter(ber::sequence);
    names.reserve(value.size());
    bool sound = true;
    while (sound && !list.empty())
        names.compose([&](ByteBuffer& out) { sound = append_general_name(out, list.next()); });
    if (!sound) names.clear();
}

Fault read_certificate_extensions(ber::Reader& in, Certificate& certificate) {
    in.take_if(ber::context(1));  // the issuer's and the subject's unique identifiers
    in.take_if(ber::context(2));
    if (in.empty()) return encoding_fault(in);
    ber::Reader list = in.enter(ber::context(3)).enter(ber::sequence);
    if (in.fault() == ber::Fault::unexpected_tag) return Event{"CERTIFICATE_INVALID_EXTENSIONS"};
    while (!list.empty()) {
        ber::Reader extension = list.enter(ber::sequence);
        const Bytes identifier = extension.take(ber::object_identifier);
        extension.take_if(ber::boolean);
        const Bytes value = extension.take(ber::octet_string);
        if (extension.failed()) return Event{"INVALID_CERTIFICATE"};
        if (identifier == subject_alt_name && certificate.alternative_names.empty())
            read_alternative_names(value, certificate.alternative_names);
    }
    return encoding_fault(list);
}

// TBSCertificate (RFC 5280, section 4.1)
Fault read_signed_part(ber::Reader in, Certificate& certificate) {
    Fault fault = encoding_fault(in);
    if (!fault) fault = read_version(in);
    if (!fault) fault = read_serial(in, certificate.serial);
    if (!fault) fault = read_algorithm(in);
    if (!fault) fault = read_name(in, certificate.issuer);
    if (!fault) fault = read_validity(in, certificate);
    if (!fault) fault = read_name(in, certificate.subject);
    if (fault) return fault;
    ber::Reader key = in.enter(ber::sequence);
    fault = read_algorithm_and_bits(key);
    return fault ? fault : read_certificate_extensions(in, certificate);
}

}  // namespace

Fault Certificate::read(Bytes der) {
    ber::Reader in = ber::Reader{der}.enter(ber::sequence);
    Fault fault = read_signed_part(in.enter(ber::sequence), *this);
    if (!fault) fault = read_algorithm_and_bits(in);
    if (!fault) append_hex(fingerprint, sha1(der).view(), ':');
    return fault;
}

}  // namespace hornbill::tls
