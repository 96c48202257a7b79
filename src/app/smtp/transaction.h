#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "app/common/byte_list.h"
#include "app/smtp/settings.h"
#include "codec/digests.h"
#include "protocol/transaction.h"

namespace hornbill::smtp {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "INVALID_REPLY",
    "UNABLE_TO_MATCH_REPLY_WITH_REQUEST",
    "MAX_COMMAND_LINE_LEN_EXCEEDED",
    "MAX_REPLY_LINE_LEN_EXCEEDED",
    "INVALID_PIPELINED_SEQUENCE",
    "BDAT_CHUNK_LEN_EXCEEDED",
    "NO_SERVER_WELCOME_MESSAGE",
    "TLS_REJECTED",
    "DATA_COMMAND_REJECTED",
    "FAILED_PROTOCOL_CHANGE",
    "MIME_PARSE_FAILED",
    "MIME_INVALID_BASE64",
    "MIME_INVALID_QP",
    "MIME_LONG_LINE",
    "MIME_LONG_ENC_LINE",
    "MIME_LONG_HEADER_NAME",
    "MIME_LONG_HEADER_VALUE",
    "MIME_LONG_BOUNDARY",
    "MIME_LONG_FILENAME",
    "DUPLICATE_FIELDS",
    "UNPARSABLE_CONTENT",
    "TRUNCATED_LINE",
});

inline constexpr auto frame_names =
    std::to_array<std::string_view>({"command_line", "data", "response_line"});

// The header fields that rules or logs can ask for. No others are kept.
inline constexpr auto field_names = std::to_array<std::string_view>({
    "from",
    "to",
    "cc",
    "reply-to",
    "bcc",
    "message-id",
    "subject",
    "x-mailer",
    "user-agent",
    "received",
    "x-originating-ip",
    "in-reply-to",
    "references",
    "importance",
    "priority",
    "sensitivity",
    "organization",
    "content-md5",
    "date",
});
using FieldName = Named<field_names>;

// The fields at the top of a mail (RFC 5322, 2.2).
class Header {
public:
    explicit Header(Memory& memory) : received{memory}, values_{memory} {}

    // `name` is an index into `field_names`.
    std::optional<Bytes> field_at(std::size_t name) const {
        return places_[name] ? values_.find(*places_[name]) : std::nullopt;
    }
    std::optional<Bytes> field(FieldName name) const { return field_at(name.index()); }
    // Of several fields with one name, the first counts.
    void set_field(std::size_t name, Bytes value) {
        if (places_[name]) return;
        places_[name] = static_cast<std::uint8_t>(values_.size());
        values_.add(value);
    }

    ByteList received;  // every field of this name

private:
    ByteList values_;
    std::array<std::optional<std::uint8_t>, field_names.size()> places_;
};

struct Mail {
    explicit Mail(Memory& memory)
        : header{memory}, attachments{memory}, urls{memory}, fields{memory}, part_fields{memory} {}

    Header header;  // empty until it is whole
    ByteList attachments;
    ByteList urls;
    // Only for scripts: every `name: value` at its top, and of the part that is being read.
    ByteList fields, part_fields;
    std::optional<Digest<16>> body_md5;
};

// One mail, with the commands that lead up to it.
struct Delivery final : Transaction {
    explicit Delivery(Memory& memory) : Transaction{memory}, recipients{memory} {}

    static const Delivery& of(const Transaction& transaction) {
        return static_cast<const Delivery&>(transaction);
    }
    void raise(Named<event_names> event) { Transaction::raise(event); }

    Transaction& holder_of_files() { return fetcher != nullptr ? *fetcher : *this; }

    // A list that is full takes no more, and that is an event.
    void add_to(ByteList& list, Bytes item) {
        constexpr std::size_t most_items = 4096;
        constexpr std::size_t most_bytes = std::size_t{256} * 1024;
        if (list.size() < most_items && list.total_size() + item.size() <= most_bytes) {
            list.add(item);
        } else {
            hit(Limit{"list_size"});
            raise("UNPARSABLE_CONTENT");
        }
    }

    std::optional<ByteBuffer> helo;  // the connection's
    std::optional<ByteBuffer> sender;
    ByteList recipients;
    std::optional<Mail> mail;  // if it has been announced, and MIME is decoded
    // If a client fetches the mail by another protocol: the transaction of that, which gets its
    // files.
    Transaction* fetcher = nullptr;
};

}  // namespace hornbill::smtp
