#pragma once

#include <map>

#include "app/http2/stream.h"
#include "inspect/parser.h"

namespace hornbill::http2 {

// Finds the transaction of a stream by the stream's number.
class StreamTable {
public:
    StreamTable(Memory& memory, std::size_t most_streams)
        : ids_{&memory}, most_streams_{most_streams} {}

    // Number 0 always gets a new one. Null if there are too many, which are then all closed.
    Stream* find_or_open(Conversation& conversation, std::uint32_t number) {
        if (const auto found = ids_.find(number); found != ids_.end())
            if (auto* const stream = conversation.find<Stream>(found->second)) return stream;
        if (conversation.transactions.size() >= most_streams_) {
            for (const Owned<Transaction>& each : conversation.transactions) {
                static_cast<Stream&>(*each).raise("too_many_streams");
                static_cast<Stream&>(*each).reach(stage::closed);
            }
            return nullptr;
        }
        if (ids_.size() > 2 * conversation.transactions.size()) forget_freed(conversation);
        Stream& stream = conversation.open<Stream>(number);
        if (number != 0) ids_[number] = stream.id;
        return &stream;
    }

private:
    void forget_freed(const Conversation& conversation) {
        ids_.clear();
        for (const Owned<Transaction>& each : conversation.transactions)
            if (const Stream& stream = Stream::of(*each); stream.number != 0)
                ids_[stream.number] = stream.id;
    }

    std::pmr::map<std::uint32_t, std::uint64_t> ids_;
    std::size_t most_streams_;
};

}  // namespace hornbill::http2
