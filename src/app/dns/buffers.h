// Readers for the sticky buffers of DNS and mDNS.
#pragma once

#include "app/dns/transaction.h"
#include "protocol/keyword.h"

namespace hornbill::dns {

enum class Messages : std::uint8_t { all, requests, responses };

// The owners in a section. The root has no name to match, and ends the list.
template <Section section, Messages messages = Messages::all>
std::optional<Bytes> read_owner(const Transaction& transaction, const BufferRequest& request) {
    const MessageTransaction& own = as_message(transaction);
    if (messages == (own.is_response ? Messages::requests : Messages::responses))
        return std::nullopt;
    const std::span<const Record> records = own.message[section];
    if (request.index >= records.size() || records[request.index].name.size == 0)
        return std::nullopt;
    return own.message[records[request.index].name];
}

inline std::optional<Bytes> read_answer_address(const Transaction& transaction,
                                                const BufferRequest& request) {
    const Message& message = as_message(transaction).message;
    const std::span<const Record> answers = message[Section::answers];
    if (request.index >= answers.size()) return std::nullopt;
    const Record& answer = answers[request.index];
    return answer.type == Type::a || answer.type == Type::aaaa ? message[answer.data] : Bytes{};
}

inline std::optional<Bytes> read_host_name(const Transaction& transaction,
                                           const BufferRequest& request) {
    const MessageTransaction& own = as_message(transaction);
    if (request.index >= own.host_names.size()) return std::nullopt;
    return own.message[own.host_names[request.index]];
}

}  // namespace hornbill::dns
