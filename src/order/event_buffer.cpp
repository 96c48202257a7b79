#include "order/event_buffer.h"

#include "order/merge.h"

namespace hornbill {

void EventBuffer::place_text(Position position) {
    for (Lane& lane : lanes_)
        if (lane.text.size() > (lane.stretches.empty() ? 0 : lane.stretches.back().end))
            lane.stretches.push_back({position, lane.text.size()});
}

void EventBuffer::begin_condition(std::size_t question, bool answer) {
    for (Lane& lane : lanes_) lane.conditionals.push_back({lane.text.size(), 0, question, answer});
}

void EventBuffer::end_condition() {
    for (Lane& lane : lanes_) {
        ConditionalText& last = lane.conditionals.back();
        last.end = lane.text.size();
        if (last.begin == last.end) lane.conditionals.pop_back();
    }
}

void EventBuffer::merge(std::span<const EventBuffer> workers) {
    Merge merge;
    for (std::size_t lane = 0; lane < question_lane(); ++lane) {
        ByteBuffer& text = text_for(lane);
        std::size_t size = text.size();
        for (const EventBuffer& worker : workers) size += worker.lane(lane).text.size();
        text.reserve(size);
        for (merge.start(workers, lane); !merge.is_done();) text.append(merge.take().text);
    }
    place({});
}

void EventBuffer::strike_out() {
    if (!has_questions()) return;
    for (Lane& lane : lanes_) {
        std::erase_if(lane.conditionals, [&](const ConditionalText& conditional) {
            return answers_[conditional.question] == conditional.answer;
        });
        const std::span<char> text = lane.text.writable();
        auto stretch = lane.stretches.begin();
        std::size_t removed = 0;
        for (auto cut = lane.conditionals.begin(); cut != lane.conditionals.end(); ++cut) {
            for (; stretch->end < cut->end; ++stretch) stretch->end -= removed;
            removed += cut->end - cut->begin;
            const std::size_t next =
                std::next(cut) != lane.conditionals.end() ? std::next(cut)->begin : text.size();
            std::ranges::copy(text.subspan(cut->end, next - cut->end),
                              text.subspan(cut->end - removed).begin());
        }
        for (; stretch != lane.stretches.end(); ++stretch) stretch->end -= removed;
        lane.text.truncate(text.size() - removed);
        lane.conditionals.clear();
    }
}

void EventBuffer::clear() {
    // Room that a burst has needed, as when many flows time out at once, is not kept for ever.
    for (Lane& lane : lanes_) {
        if (lane.text.capacity() > std::max(usual_room_, 8 * lane.text.size())) lane.text.release();
        lane.text.clear();
        lane.stretches.clear();
        lane.conditionals.clear();
    }
    questions_ = 0;
    answers_.clear();
}

}  // namespace hornbill
