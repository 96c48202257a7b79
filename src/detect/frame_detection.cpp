// Rules on frames.
#include "detect/detector.h"

namespace hornbill {
namespace {

// The stream position up to which a frame is due for inspection now, or 0. A frame waits for its
// end, or for a whole window of new bytes.
std::uint64_t due_until(const Frame& frame, const PacketContext& context, bool at_once) {
    const TcpSession& tcp = *context.tcp;
    const std::uint64_t seen = context.frames_edge();
    if (frame.ends_by(seen)) return frame.offset + *frame.size;
    const bool is_due = at_once || (context.ends_stream() && !frame.size) ||
                        (seen >= frame.inspected + Frame::window &&
                         seen >= tcp.stream(context.direction).bytes.start() + Frame::window);
    return is_due ? seen : 0;
}

}  // namespace

void Detector::inspect_frames(const PacketContext& context) {
    const auto& rules = ruleset_.plan(context.protocol(), context.direction).by_frame;
    for (Frame& frame : context.conversation->frames.marked[context.direction]) {
        if (frame.type >= rules.size() || !rules[frame.type]) continue;
        find_windows(frame, context);
        if (frame_windows_.empty()) continue;
        views_.forget();
        rules[frame.type]->others.find(context, candidates_);
        for (const Window& window : frame_windows_)
            scan(rules[frame.type]->by_literal, window.bytes, context);
        try_each(candidates_.in_order(), [&](RuleId id) { try_frame_rule(id, frame, context); });
        candidates_.clear();
    }
}

void Detector::find_windows(Frame& frame, const PacketContext& context) {
    frame_windows_.clear();
    if (context.tcp == nullptr) {
        const Bytes bytes = after(context.packet.payload, frame.offset);
        frame_windows_.push_back({first(bytes, frame.size.value_or(bytes.size()))});
        return;
    }
    const std::uint64_t end = due_until(frame, context, settings_.run.inline_inspection);
    context.tcp->stream(context.direction)
        .for_each_run(frame.offset + frame.inspected, end, [&](std::uint64_t offset, Bytes bytes) {
            frame_windows_.push_back(
                {bytes, offset - frame.offset, frame.ends_by(offset + bytes.size())});
        });
    if (frame_windows_.empty()) return;
    frame.inspected = frame_windows_.back().offset + frame_windows_.back().bytes.size();
    // Inline, each packet is seen together with what came before it.
    if (settings_.run.inline_inspection && !frame_windows_.back().is_last)
        frame.inspected -= std::min(frame.inspected, Frame::window);
}

void Detector::try_frame_rule(RuleId id, const Frame& frame, const PacketContext& context) {
    const Ruleset::Entry& entry = ruleset_[id];
    if (!passes_packet_tests(entry, context)) return;
    matcher_.begin_rule(*entry.rule, context.variables);
    for (const Check& check : entry.rule->checks)
        if (check.view->buffer->frame == frame.type &&
            !matches_any(check.steps, views_.of_frame(*check.view, frame_windows_)))
            return;
    Transaction* transaction =
        frame.transaction ? context.conversation->find<Transaction>(*frame.transaction) : nullptr;
    if (entry.rule->scripts && !matcher_.passes_scripts(context, transaction)) return;
    conclude(id, context, {transaction, &frame, true});
}

}  // namespace hornbill
