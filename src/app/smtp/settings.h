#pragma once

#include <string>
#include <vector>

#include "protocol/protocol.h"

namespace hornbill::smtp {

// `app-layer.protocols.smtp`
struct Settings {
    std::size_t most_transactions;
    bool decode_mime;
    bool raw_extraction;  // the whole mail is one file; decoding MIME overrides this
    bool decode_base64;
    bool decode_quoted_printable;
    std::size_t long_header_value;
    bool finds_urls;
    std::vector<std::string> url_prefixes;  // such as `http://`
    bool keep_url_prefix;
    bool body_md5;
    std::uint32_t content_limit, minimal_inspect_size, inspect_window;
    File::Settings files;
    bool rules_test_events;
    bool keeps_all_fields;
};

std::vector<std::string> read_url_prefixes(const Setting& schemes);

inline constexpr auto setting_rows = table_of<Settings>({
    {"max-tx", as::size<&Settings::most_transactions>, "256", "Open transactions in a flow"},
    {"raw-extraction", as::flag<&Settings::raw_extraction>, "no",
     "Treat a whole mail as one file, unless MIME is decoded"},
    {"mime.decode-mime", as::flag<&Settings::decode_mime>, "yes",
     "Read a mail's header and attachments"},
    {"mime.decode-base64", as::flag<&Settings::decode_base64>, "yes", "Decode parts in base64"},
    {"mime.decode-quoted-printable", as::flag<&Settings::decode_quoted_printable>, "yes",
     "Decode parts in quoted-printable"},
    {"mime.header-value-depth", as::size<&Settings::long_header_value>, "2000",
     "A longer header value raises an event"},
    {"mime.extract-urls", as::flag<&Settings::finds_urls>, "yes", "Find the URLs in a mail's text"},
    {"mime.extract-urls-schemes", as::parsed<&Settings::url_prefixes, read_url_prefixes>("a list"),
     "http", "The schemes of those URLs"},
    {"mime.log-url-scheme", as::flag<&Settings::keep_url_prefix>, "no",
     "Keep the scheme in those URLs"},
    {"mime.body-md5", as::flag<&Settings::body_md5>, "no", "Compute the MD5 of a mail's body"},
    {"inspected-tracker.content-limit", as::size<&Settings::content_limit>, "100000",
     "Rules first see an attachment at this size at the latest"},
    {"inspected-tracker.content-inspect-min-size", as::size<&Settings::minimal_inspect_size>,
     "32768", "The size at which rules first see an attachment"},
    {"inspected-tracker.content-inspect-window", as::size<&Settings::inspect_window>, "4096",
     "How much of it they see at a time afterwards"},
});

Settings read_settings(const Setting& section, const Demand& demand);

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.smtp.max_tx", "SMTP flows had too many open transactions, and parsing ended",
              "raise app-layer.protocols.smtp.max-tx"),
    limit_row("unseen.smtp.unanswered_commands",
              "SMTP flows had over 65,535 unanswered commands, and parsing ended",
              "only raw payload rules see the rest"),
    limit_row("unseen.smtp.line_length",
              "SMTP flows had a line of over 4,096 bytes, or a header field of over 32 KiB",
              "only raw payload rules see the rest"),
    limit_row("unseen.smtp.mime_parts",
              "SMTP flows had mails with parts over 32 deep, or with over 1,024 files",
              "only raw payload rules see the rest"),
    limit_row("unseen.smtp.list_size",
              "SMTP flows had over 4,096, or 256 KiB of, recipients, URLs or the like in a mail",
              "only raw payload rules see the rest"),
});
using Limit = LimitIn<limit_rows>;

}  // namespace hornbill::smtp
