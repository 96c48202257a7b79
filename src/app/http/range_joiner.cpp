#include "app/http/range_joiner.h"
#include "app/http/limits.h"

#include <algorithm>

namespace hornbill::http {

namespace {

constexpr std::size_t most_wholes = 8;
constexpr std::size_t most_parts = 32;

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

void RangeJoiner::begin(Transaction& transaction, Bytes host, Bytes name, const BodyRange& range) {
    if (range.file_size > limit_ || parts_.size() == most_parts) transaction.hit(Limit{"ranges"});
    if (range.file_size > limit_) return;
    if (parts_.size() == most_parts) parts_.pop_front();
    Memory& memory = *parts_.get_allocator().resource();
    parts_.push_back({transaction.id, {memory, host}, {memory, name}, range, ByteBuffer{memory}});
}

void RangeJoiner::append(Transaction& transaction, Bytes bytes) {
    const auto part = find_part(transaction);
    if (part == parts_.end()) return;
    bytes = first(bytes, part->range.size() - part->content.size());
    if (held() + bytes.size() > limit_) transaction.hit(Limit{"ranges"});
    while (held() + bytes.size() > limit_ && !wholes_.empty()) wholes_.pop_front();
    if (held() + bytes.size() > limit_) {
        parts_.erase(part);
    } else {
        part->content.append(bytes);
    }
}

void RangeJoiner::end(Transaction& transaction, const File::Settings& settings) {
    const auto part = find_part(transaction);
    if (part == parts_.end()) return;
    const auto whole = whole_for(*part, transaction);
    whole->size = std::max(whole->size, part->range.file_size);
    whole->content.add(part->range.first, part->content.view());
    parts_.erase(part);
    if (whole->content.front().size() < whole->size) return;

    File& file = transaction.open_file(Direction::to_client, whole->name.view(), settings);
    file.append(whole->content.front());
    file.close();
    wholes_.erase(whole);
}

std::pmr::list<RangeJoiner::Part>::iterator RangeJoiner::find_part(const Transaction& transaction) {
    return std::ranges::find(parts_, transaction.id, &Part::transaction);
}

std::pmr::list<RangeJoiner::Whole>::iterator RangeJoiner::whole_for(Part& part,
                                                                    Transaction& transaction) {
    const auto found = std::ranges::find_if(wholes_, [&](const Whole& whole) {
        return whole.host.view() == part.host.view() && whole.name.view() == part.name.view();
    });
    if (found != wholes_.end()) return found;
    if (wholes_.size() == most_wholes) {
        transaction.hit(Limit{"ranges"});
        wholes_.pop_front();
    }
    return wholes_.insert(wholes_.end(), {std::move(part.host), std::move(part.name), 0,
                                          ScatteredBytes{part.content.memory()}});
}

std::size_t RangeJoiner::held() const {
    std::size_t size = 0;
    for (const Whole& whole : wholes_) size += whole.content.held();
    for (const Part& part : parts_) size += part.content.size();
    return size;
}

}  // namespace hornbill::http
