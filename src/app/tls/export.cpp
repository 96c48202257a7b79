#include "app/tls/export.h"

#include "app/tls/session.h"
#include "base/text.h"
#include "codec/base64.h"

namespace hornbill::tls {
namespace {

// RFC 7468, section 2
void append_pem(ByteBuffer& out, Bytes der) {
    constexpr std::size_t bytes_per_line = 48;
    out.append("-----BEGIN CERTIFICATE-----\n");
    for (; !der.empty(); der = after(der, bytes_per_line)) {
        append_base64(out, first(der, bytes_per_line));
        out.append('\n');
    }
    out.append("-----END CERTIFICATE-----\n");
}

void append_line(ByteBuffer& out, Bytes label, const ByteBuffer& value) {
    out.append(label);
    append_printable(out, value.view());
    out.append('\n');
}

}  // namespace

bool export_certificates(const Transaction& transaction, Direction direction, ByteBuffer& pem,
                         ByteBuffer& summary) {
    const Peer& peer = as_session(transaction).peers[direction];
    if (!peer.certificate) return false;
    for (std::size_t index = 0; index < peer.chain.size(); ++index)
        append_pem(pem, peer.chain[index]);
    append_line(summary, "TLS SUBJECT:       ", peer.certificate->subject);
    append_line(summary, "TLS ISSUERDN:      ", peer.certificate->issuer);
    append_line(summary, "TLS FINGERPRINT:   ", peer.certificate->fingerprint);
    return true;
}

}  // namespace hornbill::tls
