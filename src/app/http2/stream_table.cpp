#include "app/http2/stream_table.h"

#include <algorithm>

namespace hornbill::http2 {
namespace {

// Nothing tells when a remnant's last frame has come.
constexpr std::size_t most_remnants = 16;

}  // namespace

Stream* StreamTable::find(Conversation& conversation, std::uint32_t number) {
    const Ids& ids = ids_[number % 2];
    const auto found = ids.find(number);
    return found != ids.end() ? conversation.find<Stream>(found->second) : nullptr;
}

Stream& StreamTable::find_or_open(Conversation& conversation, std::uint32_t number, FrameType type,
                                  Direction direction) {
    const bool begins =
        type == (direction == Direction::to_server ? FrameType::headers : FrameType::push_promise);
    std::uint32_t& highest = highest_begun_[number % 2];
    if (begins) highest = std::max(highest, number);
    if (Stream* const known = find(conversation, number)) return *known;

    if (ids_[0].size() + ids_[1].size() > 2 * conversation.transactions.size())
        forget_freed(conversation);
    Stream& stream = conversation.open<Stream>(number);
    const bool is_late = !begins && number <= highest;
    if (number == 0 || (is_late && may_come_late(type))) {
        stream.reach(stage::closed);
        return stream;
    }
    if (is_late) {
        stream.end(opposite(direction));
        add_remnant(conversation, stream);
    } else {
        if (open_.size() >= most_streams_)
            if (Stream* const oldest = close_oldest(conversation, open_)) {
                oldest->raise("too_many_streams");
                conversation.hit(Limit{"max_streams"});
            }
        open_.insert(stream.id);
    }
    ids_[number % 2][number] = stream.id;
    return stream;
}

void StreamTable::end(Stream& stream, Direction direction) {
    content_.end(stream, direction);
    stream.end(direction);
    if (stream.state == stage::closed) close(stream);
}

void StreamTable::reset(Conversation& conversation, Stream& stream, Direction sender) {
    // The response may be on its way, and belongs in the same record.
    if (sender == Direction::to_server && !stream.sides.to_client.has_fields &&
        open_.erase(stream.id) != 0) {
        content_.abandon(stream, sender);
        stream.end(sender);
        add_remnant(conversation, stream);
    } else {
        drop(stream);
    }
}

void StreamTable::refuse_after(Conversation& conversation, Direction sender, std::uint32_t last) {
    Ids& ids = ids_[sender == Direction::to_client ? 1 : 0];
    for (auto each = ids.upper_bound(last); each != ids.end(); each = ids.erase(each))
        if (auto* const stream = conversation.find<Stream>(each->second)) close(*stream);
}

void StreamTable::skip_gap(Conversation& conversation, Direction direction) {
    for (const IdSet* const ids : {&open_, &remnants_})
        for (const std::uint64_t id : *ids)
            if (auto* const stream = conversation.find<Stream>(id))
                content_.skip(*stream, direction, 0);
}

bool StreamTable::is_likely(std::uint32_t number) const {
    constexpr std::uint32_t reach = 1U << 16U;
    return number < highest_begun_[number % 2] + reach;
}

void StreamTable::close(Stream& stream) {
    for (const Direction direction : both_directions) content_.abandon(stream, direction);
    stream.reach(stage::closed);
    open_.erase(stream.id);
    remnants_.erase(stream.id);
}

// Later frames with its number get a transaction of their own.
void StreamTable::drop(Stream& stream) {
    close(stream);
    ids_[stream.number % 2].erase(stream.number);
}

void StreamTable::add_remnant(Conversation& conversation, const Stream& stream) {
    if (remnants_.size() >= most_remnants) close_oldest(conversation, remnants_);
    remnants_.insert(stream.id);
}

// Null if the engine has already freed it.
Stream* StreamTable::close_oldest(Conversation& conversation, IdSet& ids) {
    auto* const oldest = conversation.find<Stream>(ids.extract(ids.begin()).value());
    if (oldest != nullptr) drop(*oldest);
    return oldest;
}

void StreamTable::forget_freed(const Conversation& conversation) {
    for (Ids& ids : ids_) {
        std::erase_if(ids, [&](const auto& entry) {
            return conversation.transactions.find(entry.second) == nullptr;
        });
    }
}

}  // namespace hornbill::http2
