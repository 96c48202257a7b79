#include "app/ike/protocol.h"

#include "app/common/fields.h"
#include "app/common/rows.h"
#include "app/ike/version1.h"
#include "app/ike/version2.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::ike {
namespace {

Recognition recognise(const Sample& sample) {
    if (!sample.likely || sample.bytes.size() < Header::size) return Recognition::no;
    const Header header = Header::read(Cursor{sample.bytes});
    // Version 2 has the exchanges from IKE_SA_INIT to INFORMATIONAL.
    const bool is_version_2 = header.version == 0x20 && header.exchange_type >= 34 &&
                              header.exchange_type <= 37 && header.length == sample.bytes.size();
    if (header.major_version() != 1 && !is_version_2) return Recognition::no;
    const bool is_first_message = Cursor{header.responder_spi}.be64() == 0;
    return is_first_message && sample.direction == Direction::to_client ? Recognition::reversed
                                                                        : Recognition::yes;
}

class DatagramParser final : public Parser {
public:
    explicit DatagramParser(Memory& memory) : negotiation_{memory} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        const unsigned version = Header::read(Cursor{bytes}).major_version();
        if (bytes.size() < Header::size || (version != 1 && version != 2)) return Parsed::failure();
        auto& message = conversation.open<Message>(direction, bytes);
        if (version == 1) {
            version1::read(message, negotiation_);
        } else {
            version2::read(message, algorithms_);
        }
        return {.used = bytes.size()};
    }

private:
    Negotiation negotiation_;
    Algorithms algorithms_;
};

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<DatagramParser>(memory, memory);
    };
}

template <Bytes Header::* spi>
std::optional<Bytes> read_spi(const Transaction& transaction, const BufferRequest& request) {
    append_hex(request.scratch, as_message(transaction).header.*spi);
    return request.scratch.view();
}

std::optional<Bytes> read_vendor(const Transaction& transaction, const BufferRequest& request) {
    const std::optional<Bytes> id = read_field<&Message::vendor_ids>(transaction, request);
    if (!id) return std::nullopt;
    append_hex(request.scratch, *id);
    return request.scratch.view();
}

TransactionTest compile_exchange_type(std::string_view argument) {
    return [test = Comparison{argument, UINT8_MAX}](const Transaction& transaction, Direction,
                                                    Witness seen) {
        return test.holds(seen(as_message(transaction).header.exchange_type));
    };
}

template <std::optional<Bytes> Message::* payload>
TransactionTest compile_length(std::string_view argument) {
    return [test = Comparison{argument, UINT32_MAX}](const Transaction& transaction, Direction,
                                                     Witness seen) {
        const std::optional<Bytes>& bytes = as_message(transaction).*payload;
        return bytes && test.holds(seen(bytes->size()));
    };
}

TransactionTest compile_chosen_attribute(std::string_view argument) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"alg_enc", "alg_hash", "alg_auth", "alg_dh", "alg_prf", "sa_group_type", "sa_life_type",
         "sa_life_duration", "sa_key_length", "sa_field_size"});
    const auto [before, number, found] = cut(argument, '=');
    const auto* name = std::ranges::find(names, trim(before));
    if (!found || name == names.end())
        throw Error{"'{}' is not an attribute with a number, such as alg_hash=2", argument};
    return [name, value = parse_number(trim(number), UINT32_MAX)](const Transaction& transaction,
                                                                  Direction, Witness seen) {
        const Message& message = as_message(transaction);
        const auto chosen = message.header.major_version() == 1
                                ? version1::chosen_attribute(message, *name)
                                : version2::chosen_attribute(message, *name);
        return chosen && seen(*chosen) == value;
    };
}

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"ike.init_spi", "The initiator's SPI, in hexadecimal", in_request(message_complete),
     read_spi<&Header::initiator_spi>},
    {"ike.resp_spi", "The responder's SPI, in hexadecimal", in_response(message_complete),
     read_spi<&Header::responder_spi>},
    {"ike.vendor", "Each vendor ID in version 1, in hexadecimal", in_request(message_complete),
     read_vendor, StickyBuffer::Shape::multiple},
    {"ike.key_exchange_payload", "The key exchange data in version 1", in_any_message,
     read_field<&Message::key_exchange>},
    {"ike.nonce_payload", "The nonce in version 1", in_any_message, read_field<&Message::nonce>},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"ike.exchtype", "The type of the exchange", in_any_message, compile_exchange_type},
    {"ike.chosen_sa_attribute", "An attribute that the responder chooses, such as alg_hash=2",
     in_response(message_complete), compile_chosen_attribute},
    {"ike.key_exchange_payload_length", "The size of the key exchange data in version 1",
     in_any_message, compile_length<&Message::key_exchange>},
    {"ike.nonce_payload_length", "The size of the nonce in version 1", in_any_message,
     compile_length<&Message::nonce>},
});

void write_message(JsonWriter& json, const Transaction& transaction, bool extended) {
    const Message& message = as_message(transaction);
    json.open("ike");
    json.number("version_major", message.header.major_version());
    json.number("version_minor", message.header.minor_version());
    json.hex("init_spi", message.header.initiator_spi);
    json.hex("resp_spi", message.header.responder_spi);
    json.number("message_id", message.header.message_id);
    json.number("exchange_type", message.header.exchange_type);
    if (message.header.major_version() == 1) {
        version1::write(json, message, extended);
    } else {
        version2::write(json, message);
    }
    json.close();
}

class MessageRecorder final : public Recorder {
public:
    explicit MessageRecorder(bool extended) : extended_{extended} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        write_message(sink.begin(sink.packet_direction()), transaction, extended_);
        sink.end();
    }

private:
    bool extended_;
};

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<MessageRecorder>(extended_rows.read(options).extended);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        write_message(json, transaction, true);
    };
}

}  // namespace

constinit const Protocol protocol{
    .name = "ike",
    .rule_alias = "ikev2",
    .over_udp = true,
    .ports = "500",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .record_settings = extended_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::ike
