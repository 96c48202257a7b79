#include "app/http2/content.h"

#include <nettle/base64.h>

#include "app/common/mime_parameter.h"
#include "base/text.h"

namespace hornbill::http2 {
namespace {

constexpr Bytes dns_media_type = "application/dns-message";
constexpr std::size_t longest_dns_message = 65535;
constexpr PerDirection<Event> dns_too_long{"dns_request_too_long", "dns_response_too_long"};

constexpr std::size_t decoding_step = 8192;
constexpr std::uint64_t bomb_ratio = 2048;
// The frames of one call are all in memory at once, and may give this many times what one may.
constexpr std::uint64_t bombs_in_call = 16;
constexpr std::size_t most_codecs = 128;
// Codecs may claim this much, and more for each byte that has gone into them or come out.
constexpr std::uint64_t free_claims = 4U << 20U, claims_per_input = 512, claims_per_output = 4;

// No client of HTTP/2 takes LZMA.
http::Coding coding_of(Bytes name) {
    const http::Coding coding = http::coding_named(trim(name)).value_or(http::Coding::identity);
    return coding == http::Coding::lzma ? http::Coding::identity : coding;
}

bool is_compressed(const Side& side) {
    return side.coding.value_or(http::Coding::identity) != http::Coding::identity;
}

Bytes without_port(Bytes authority) {
    return authority.ends_with(']') ? authority : first(authority, authority.rfind(':'));
}

// Empty if there is none.
Bytes dns_parameter(Bytes path) {
    for (Bytes query = cut(path, '?').after; !query.empty(); query = cut(query, '&').after)
        if (Bytes parameter = cut(query, '&').before; consume(parameter, "dns=")) return parameter;
    return {};
}

}  // namespace

void ContentReader::read_fields(Stream& stream, Direction direction, std::size_t first_new) {
    Side& side = stream.sides[direction];
    std::optional<Bytes> authority;
    std::optional<Bytes> host;
    Bytes path;
    bool accepts_dns = false;
    const auto note = [&](const FieldList::Field& field) {
        if (field.name == ":path") {
            path = field.value;
        } else if (field.name == "accept") {
            accepts_dns = accepts_dns || field.value == dns_media_type;
        } else if (field.name == "content-encoding") {
            if (!side.coding) side.coding = coding_of(field.value);
        } else if (field.name == "content-type") {
            if (field.value == dns_media_type && !side.dns_bytes)
                side.dns_bytes.emplace(stream.memory());
        } else if (equals_nocase(field.name, ":authority")) {
            authority = field.value;
            if (cut(field.value, '@').found) stream.raise("userinfo_in_uri");  // RFC 9113, 8.3.1
        } else if (equals_nocase(field.name, "host")) {
            host = field.value;
        }
    };
    side.fields.for_each(note, first_new);
    if (authority && host && !equals_nocase(*authority, *host))
        stream.raise("authority_host_mismatch");
    if (ByteBuffer wire{stream.memory()};
        accepts_dns && append_decoded_base64(wire, dns_parameter(path)))
        read_dns(stream, Direction::to_server, wire.view());
}

void ContentReader::read_data(Stream& stream, Direction direction, Bytes data) {
    Side& side = stream.sides[direction];
    if (side.file == nullptr) open_file(stream, direction);
    if (side.file->closed() || data.empty()) return;
    if (is_compressed(side)) {
        decode(stream, direction, data);
    } else {
        store(stream, direction, data);
    }
}

void ContentReader::skip(Stream& stream, Direction direction, std::uint64_t size) {
    Side& side = stream.sides[direction];
    if (side.file == nullptr && size == 0) {
        side.may_lack_data = side.has_fields;
        return;
    }
    if (side.file == nullptr) open_file(stream, direction);
    side.file->skip(is_compressed(side) ? 0 : size);
    side.dns_bytes.reset();
    if (direction == Direction::to_client) ranges_.discard(stream);
    if (side.codec) abandon(stream, direction);  // compressed bytes make no sense after a gap
}

void ContentReader::end(Stream& stream, Direction direction) {
    Side& side = stream.sides[direction];
    stop_decoding(side);
    if (side.file != nullptr) side.file->close();
    if (direction == Direction::to_client) ranges_.end(stream);
    if (side.dns_bytes) read_dns(stream, direction, side.dns_bytes->view());
    side.dns_bytes.reset();
}

void ContentReader::abandon(Stream& stream, Direction direction) {
    if (File* const file = stream.sides[direction].file) file->truncate();
    end(stream, direction);
}

void ContentReader::open_file(Stream& stream, Direction direction) {
    Side& side = stream.sides[direction];
    ByteBuffer name{stream.memory()};
    mime::append_file_name(name, side.fields.first_value("content-disposition").value_or(""),
                           "filename");
    side.file = &stream.open_file(direction, name.view(), settings_.file);
    if (side.may_lack_data) skip(stream, direction, 0);
    if (direction == Direction::to_server || side.may_lack_data) return;
    if (const std::optional<Bytes> field = side.fields.first_value("content-range"))
        begin_range(stream, *field);
}

// The joined file is named by the last segment of the path.
void ContentReader::begin_range(Stream& stream, Bytes field) {
    const http::BodyRange range{field};
    if (range.kind == http::BodyRange::Kind::invalid) stream.raise("invalid_range");
    const FieldList& request = stream.sides.to_server.fields;
    const std::optional<Bytes> authority = request.first_value(":authority");
    const std::optional<Bytes> target = request.first_value(":path");
    if (range.kind != http::BodyRange::Kind::partial || !authority || !target) return;
    const Bytes path = cut(*target, '?').before;
    const std::size_t slash = path.rfind('/');
    ranges_.begin(stream, without_port(*authority),
                  slash == Bytes::npos ? path : after(path, slash), range);
}

void ContentReader::decode(Stream& stream, Direction direction, Bytes data) {
    using Status = http::Codec::Status;
    Side& side = stream.sides[direction];
    compressed_ += data.size();
    ByteBuffer start{stream.memory()};
    if (!side.codec) {
        side.undecoded.append(data);
        if (side.undecoded.size() < 2) return;
        std::swap(start, side.undecoded);
        data = start.view();
        if (codecs_ < most_codecs)
            side.codec = http::make_codec(stream.memory(), *side.coding, data, {});
        if (side.codec) ++codecs_;
    }

    ByteBuffer output{stream.memory()};
    Bytes input = data;
    Status status = side.codec ? Status::full : Status::corrupt;
    for (std::size_t produced = 0; status == Status::full; output.clear()) {
        if (is_bomb(produced)) {
            defuse(stream, direction);
            return;
        }
        claimed_ -= side.codec->claimed_memory();
        status = side.codec->decode(input, output, decoding_step);
        claimed_ += side.codec->claimed_memory();
        produced += output.size();
        decompressed_ += output.size();
        decompressed_in_call_ += output.size();
        store(stream, direction, output.view());
    }
    if (status != Status::corrupt) {
        if (claims_too_much()) defuse(stream, direction);
        return;
    }
    // From here on rules see the bytes as they are, in case they only claim to be compressed.
    if (!side.codec || side.file->size() > 0) stream.hit(Limit{"decompression"});
    if (side.file->size() > 0) side.file->fall_short();
    stream.raise("failed_decompression");
    stop_decoding(side);
    if (side.file->size() == 0) store(stream, direction, data);
}

bool ContentReader::is_bomb(std::size_t produced_by_frame) const {
    return produced_by_frame > settings_.bomb_size ||
           decompressed_in_call_ / bombs_in_call > settings_.bomb_size ||
           (decompressed_ > settings_.bomb_size && decompressed_ / bomb_ratio > compressed_);
}

bool ContentReader::claims_too_much() const {
    return claimed_ >
           free_claims + claims_per_input * compressed_ + claims_per_output * decompressed_;
}

void ContentReader::defuse(Stream& stream, Direction direction) {
    stream.hit(Limit{"compression_bomb"});
    stream.raise("compression_bomb");
    abandon(stream, direction);
}

void ContentReader::stop_decoding(Side& side) {
    if (side.codec) {
        --codecs_;
        claimed_ -= side.codec->claimed_memory();
    }
    side.codec.reset();
    side.coding = http::Coding::identity;
}

void ContentReader::store(Stream& stream, Direction direction, Bytes bytes) {
    Side& side = stream.sides[direction];
    side.file->append(bytes);
    if (direction == Direction::to_client) ranges_.append(stream, bytes);
    if (!side.dns_bytes) return;
    if (side.dns_bytes->size() + bytes.size() <= longest_dns_message) {
        side.dns_bytes->append(bytes);
    } else {
        stream.hit(Limit{"dns_length"});
        stream.raise(dns_too_long[direction]);
        side.dns_bytes.reset();
    }
}

void ContentReader::read_dns(Stream& stream, Direction direction, Bytes wire) {
    Owned<Transaction> message =
        dns::read_carried_message(stream.memory(), settings_.dns, direction, wire);
    if (!message) return;
    stream.sides[direction].dns_message = std::move(message);
    stream.reopen(direction, stage::idle);
    has_seen_dns_ = true;
}

bool append_decoded_base64(ByteBuffer& out, Bytes text) {
    base64_decode_ctx decoder{};
    base64_decode_init(&decoder);
    for (const char c : cut(text, '=').before) {
        char byte = 0;
        const char standard = c == '-' ? '+' : (c == '_' ? '/' : c);
        const int count = base64_decode_single(&decoder, as_octets(&byte), standard);
        if (count < 0) return false;
        if (count > 0) out.append(byte);
    }
    return true;
}

}  // namespace hornbill::http2
