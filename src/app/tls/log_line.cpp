#include "app/tls/log_line.h"

#include "app/tls/date.h"
#include "app/tls/session.h"
#include "base/text.h"

namespace hornbill::tls {
namespace {

// NAME='value', where `write` appends the value.
template <typename Write>
void append_labelled(ByteBuffer& out, Bytes label, Write write) {
    out.append(label);
    out.append("='");
    write();
    out.append('\'');
}

void append_labelled_text(ByteBuffer& out, Bytes label, Bytes text) {
    append_labelled(out, label, [&] { append_printable(out, text); });
}

void append_labelled_date(ByteBuffer& out, Bytes label, std::int64_t date) {
    append_labelled(out, label, [&] { append_date(out, date); });
}

void append_labelled_version(ByteBuffer& out, Bytes label, const Session& session) {
    append_labelled(out, label, [&] { append_version(out, session.version()); });
}

void append_usual_fields(ByteBuffer& out, const Session& session) {
    if (const std::optional<Certificate>& certificate = session.server().certificate) {
        append_labelled_text(out, " Subject", certificate->subject.view());
        append_labelled_text(out, " Issuerdn", certificate->issuer.view());
    }
    if (session.is_resumed()) append_labelled_text(out, " Session", "resumed");
}

void append_extended_fields(ByteBuffer& out, const Session& session) {
    const std::optional<Certificate>& certificate = session.server().certificate;
    const Bytes server_name = session.client().hello.server_name.view();
    if (certificate) append_labelled_text(out, " SHA1", certificate->fingerprint.view());
    if (!server_name.empty()) append_labelled_text(out, " SNI", server_name);
    if (certificate) append_labelled_text(out, " SERIAL", certificate->serial.view());
    append_labelled_version(out, " VERSION", session);
    if (!certificate) return;
    append_labelled_date(out, " NOTBEFORE", certificate->not_before);
    append_labelled_date(out, " NOTAFTER", certificate->not_after);
}

class TlsLineWriter final : public LineWriter {
public:
    explicit TlsLineWriter(const Setting& entry)
        : logs_resumed_{entry["session-resumption"].boolean(false)} {}

    std::string_view usual_format(bool extended) const override {
        return extended ? "%T %a:%p -> %A:%P  TLS:%U%E" : "%T %a:%p -> %A:%P  TLS:%U";
    }
    std::string_view letters() const override { return "UEvndDfsi"; }

    bool due(const Transaction& transaction) const override {
        return as_session(transaction).has_reached(handshake_done);
    }
    bool has_line(const Transaction& transaction) const override {
        return as_session(transaction).is_worth_logging(logs_resumed_);
    }

    void append(ByteBuffer& out, const Transaction& transaction,
                const Conversion& conversion) const override {
        const Session& session = as_session(transaction);
        const auto append_text = [&](Bytes text) {
            append_printable(out, text.empty() ? "-" : first(text, conversion.most_bytes));
        };
        switch (conversion.letter) {
            case 'U': return append_usual_fields(out, session);
            case 'E': return append_extended_fields(out, session);
            case 'v': return append_labelled_version(out, "VERSION", session);
            case 'n': return append_text(session.client().hello.server_name.view());
            default: break;
        }
        const std::optional<Certificate>& certificate = session.server().certificate;
        if (!certificate) return append_text("");
        switch (conversion.letter) {
            case 'd': return append_labelled_date(out, "NOTBEFORE", certificate->not_before);
            case 'D': return append_labelled_date(out, "NOTAFTER", certificate->not_after);
            case 'f': return append_text(certificate->fingerprint.view());
            case 's': return append_text(certificate->subject.view());
            default: return append_text(certificate->issuer.view());
        }
    }

private:
    bool logs_resumed_;
};

}  // namespace

std::unique_ptr<LineWriter> make_line_writer(const Setting& entry) {
    return std::make_unique<TlsLineWriter>(entry);
}

}  // namespace hornbill::tls
