#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/byte_buffer.h"
#include "base/packing.h"
#include "order/gate.h"

namespace hornbill {

// What one worker has written for one batch: the text for each log, and where in the one total
// order each stretch of it belongs.
class alignas(64) EventBuffer {
public:
    struct Stretch {
        Position position;
        std::size_t end;
    };
    // Text that stays only if a question gets this answer.
    struct ConditionalText {
        std::size_t begin, end, question;
        bool answer;
    };
    struct Lane {
        ByteBuffer text;
        std::vector<Stretch> stretches;
        std::vector<ConditionalText> conditionals;
    };

    // A batch has one for each of its `workers`, and those share the room that is kept for later.
    explicit EventBuffer(std::size_t logs, std::size_t workers = 1)
        : lanes_(logs + 1),
          usual_room_{(std::size_t{4} << 20U) / std::max<std::size_t>(workers, 4)} {}

    ByteBuffer& text_for(std::size_t log) {
        has_unplaced_text_ = true;
        return lanes_[log].text;
    }

    // Gives this position to all that has been written since the last call.
    void place(Position position) {
        if (std::exchange(has_unplaced_text_, false)) place_text(position);
    }

    // Leaves the writer a question, which it answers in the one total order. Returns its number.
    template <typename Question>
    std::size_t ask(const Question& question) {
        append_object(text_for(question_lane()), question);
        return questions_++;
    }
    // With a question, all that `write` adds stays only if that gets this answer.
    template <typename Write>
    void provided(std::optional<std::size_t> question, bool answer, Write write) {
        if (question) begin_condition(*question, answer);
        write();
        if (question) end_condition();
    }
    bool has_questions() const { return questions_ > 0; }
    std::size_t question_lane() const { return lanes_.size() - 1; }
    // To the next question.
    void answer(bool answer) { answers_.push_back(answer); }
    // Once all have been answered.
    void strike_out();
    // Appends the text of several workers, in the one total order.
    void merge(std::span<const EventBuffer> workers);

    const Lane& lane(std::size_t log) const { return lanes_[log]; }

    bool empty() const {
        return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.text.empty(); });
    }

    void clear();

private:
    void place_text(Position position);
    void begin_condition(std::size_t question, bool answer);
    void end_condition();

    std::vector<Lane> lanes_;
    std::size_t usual_room_;
    std::size_t questions_ = 0;
    std::vector<bool> answers_;
    bool has_unplaced_text_ = false;
};

}  // namespace hornbill
