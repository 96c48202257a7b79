#include "app/http/range_collector.h"

#include <algorithm>

#include "app/http/limits.h"

namespace hornbill::http {

namespace {

constexpr std::size_t most_parts = 256;

}  // namespace

BodyRange::BodyRange(Bytes field) {
    const std::optional<ContentRange> range = parse_content_range(field);
    if (range) {
        first = range->start.value_or(0);
        last = range->end.value_or(0);
        file_size = range->size.value_or(0);
        if (last == 0 || file_size == 0) return;
    }
    if (!range || first > last || last >= file_size) {
        kind = Kind::invalid;
    } else if (size() != file_size) {
        kind = Kind::partial;
    }
}

FileRange::Terms range_terms(const Demand& demand, const File::Settings& file) {
    const CounterRow& loss = Limit{"ranges"};
    return {demand.ranges, file, &loss};
}

void RangeCollector::begin(Transaction& transaction, Bytes host, Bytes name,
                           const BodyRange& range) {
    if (range.file_size > terms_.limits.memcap)
        return transaction.hit(EngineLimit{"large_files_in_ranges"});
    if (parts_.size() == most_parts) return transaction.hit(*terms_.loss);
    Memory& memory = *parts_.get_allocator().resource();
    parts_.push_back({{.terms = &terms_,
                       .transaction = transaction.id,
                       .host{memory, host},
                       .name{memory, name},
                       .offset = range.first,
                       .file_size = range.file_size,
                       .content = ByteBuffer{memory}},
                      range.size()});
    has_news_ = true;
}

void RangeCollector::append(Transaction& transaction, Bytes bytes) {
    const auto part = find_open(transaction);
    if (part == parts_.end()) return;
    bytes = first(bytes, part->size - part->range.content.size());
    if (held_ + bytes.size() > terms_.limits.memcap) {
        transaction.hit(*terms_.loss);
        return discard(transaction);
    }
    part->range.content.append(bytes);
    held_ += bytes.size();
}

void RangeCollector::hide(const Transaction& transaction) {
    if (const auto part = find_open(transaction); part != parts_.end())
        part->range.is_past_limit = true;
}

void RangeCollector::end(const Transaction& transaction) {
    const auto part = find_open(transaction);
    if (part == parts_.end()) return;
    has_news_ = part->has_ended = true;
    std::rotate(part, std::next(part), parts_.end());  // they are joined in the order of their ends
}

void RangeCollector::discard(const Transaction& transaction) {
    const auto part = find_open(transaction);
    if (part == parts_.end()) return;
    held_ -= part->range.content.size();
    parts_.erase(part);
}

PoolVector<RangeCollector::Part>::iterator RangeCollector::find_open(
    const Transaction& transaction) {
    return std::ranges::find_if(parts_, [&](const Part& part) {
        return part.range.transaction == transaction.id && !part.has_ended;
    });
}

void RangeCollector::move_ended(Conversation& conversation) {
    for (Part& part : parts_) {
        if (part.range.began == Time{}) part.range.began = conversation.now;
        if (!part.has_ended || part.range.content.empty()) continue;
        held_ -= part.range.content.size();
        conversation.requests.join.push_back(std::move(part.range));
    }
    std::erase_if(parts_, [](const Part& part) { return part.has_ended; });
}

}  // namespace hornbill::http
