#include "app/smtp/protocol.h"

#include "app/common/fields.h"
#include "app/common/message.h"
#include "app/common/openings.h"
#include "app/smtp/eve.h"
#include "app/smtp/parser.h"
#include "app/smtp/settings.h"
#include "app/smtp/transaction.h"

namespace hornbill::smtp {
namespace {

Recognition recognise(const Sample& sample) {
    const bool is_ftp = sample.bytes.starts_with("220 (");
    // Most text protocols have QUIT.
    const Recognition as_client = sample.likely
                                      ? opens_with_verb(sample.bytes, {"EHLO", "HELO", "QUIT"})
                                      : opens_with_verb(sample.bytes, {"EHLO", "HELO"});
    return by_role(sample, as_client, is_ftp ? Recognition::no : greets_with_220(sample));
}

std::optional<Bytes> read_recipient(const Transaction& transaction, const BufferRequest& request) {
    return Delivery::of(transaction).recipients.find(request.index);
}

template <std::size_t name>
std::optional<Bytes> read_header(const Transaction& transaction, const BufferRequest& /*request*/) {
    const std::optional<Mail>& mail = Delivery::of(transaction).mail;
    return mail ? mail->header.field_at(name) : std::nullopt;
}

consteval std::size_t field(FieldName name) { return name.index(); }

std::optional<Bytes> read_received(const Transaction& transaction, const BufferRequest& request) {
    const std::optional<Mail>& mail = Delivery::of(transaction).mail;
    return mail ? mail->header.received.find(request.index) : std::nullopt;
}

std::optional<Bytes> read_url(const Transaction& transaction, const BufferRequest& request) {
    const std::optional<Mail>& mail = Delivery::of(transaction).mail;
    return mail ? mail->urls.find(request.index) : std::nullopt;
}

// A delivery has no stages before its end, so each buffer is matched as soon as it is there.
constexpr Readiness at_once = in_request(0);
constexpr auto several = StickyBuffer::Shape::multiple;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"smtp.helo", "The name in the connection's first HELO or EHLO", at_once,
     read_field<&Delivery::helo>},
    {"smtp.mail_from", "The address in MAIL FROM", at_once, read_field<&Delivery::sender>},
    {"smtp.rcpt_to", "The address in each RCPT TO", at_once, read_recipient, several},
    {"email.from", "The mail's From field", at_once, read_header<field("from")>},
    {"email.to", "The mail's To field", at_once, read_header<field("to")>},
    {"email.cc", "The mail's Cc field", at_once, read_header<field("cc")>},
    {"email.subject", "The mail's Subject field", at_once, read_header<field("subject")>},
    {"email.date", "The mail's Date field", at_once, read_header<field("date")>},
    {"email.message_id", "The mail's Message-ID field", at_once, read_header<field("message-id")>},
    {"email.x_mailer", "The mail's X-Mailer field", at_once, read_header<field("x-mailer")>},
    {"email.received", "Each of the mail's Received fields", at_once, read_received, several},
    {"email.url", "Each URL in the mail's text and attachments", at_once, read_url, several},
});

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "smtp",
#include "app/smtp/library.lua.inc"
    },
});

}  // namespace

constinit const Protocol protocol{
    .name = "smtp",
    .over_tcp = true,
    .ports = "[25,465,587]",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .files_ready = at_once,
    .scripts = {.libraries = script_libraries,
                .describe_details = describe_fields,
                .shows_newest = true},
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = record_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::smtp
