#include "rules/steps.h"

#include <span>

namespace hornbill {
namespace {

// Whether a step's outcome can change for the better when the cursor is further on. If it is
// silent on that, because it neither reads nor moves the cursor, the next step decides.
struct GainsFromLaterCursor {
    using Answer = std::optional<bool>;

    static Answer if_relative(bool relative, bool moves_cursor) {
        return relative || moves_cursor ? Answer{relative} : std::nullopt;
    }

    Answer operator()(const Content& content) const {
        // With `distance` alone, the search has already covered every later start.
        const bool bounded = content.within || (content.distance && content.negated);
        return if_relative(bounded, !content.negated);
    }
    Answer operator()(const Pcre& pcre) const { return if_relative(pcre.relative, !pcre.negated); }
    Answer operator()(const ByteTest& test) const {
        return if_relative(test.field.relative, false);
    }
    Answer operator()(const ByteJump& jump) const { return jump.field.relative; }
    Answer operator()(const ByteMath& math) const { return math.field.relative; }
    Answer operator()(const IsDataAt& at) const { return if_relative(at.relative, false); }
    Answer operator()(const Base64Decode& decode) const {
        return if_relative(decode.relative, false);
    }
    Answer operator()(const Asn1& asn1) const { return if_relative(asn1.relative, false); }
    Answer operator()(const auto& /*step*/) const { return std::nullopt; }
};

// Going backwards through the steps: the variables that the later ones need.
struct NeededVariables {
    void add(const std::optional<Operand>& operand) {
        if (operand && operand->is_variable) slots.set(static_cast<std::size_t>(operand->value));
    }
    void add(const NumberField& field) {
        add(field.size);
        add(field.offset);
    }

    void operator()(Content& content) {
        for (const auto& bound : {content.offset, content.depth, content.distance, content.within})
            add(bound);
        content.amid_variable = slots.any();
    }
    void operator()(ByteTest& test) {
        add(test.field);
        add(test.value);
    }
    void operator()(ByteJump& jump) { add(jump.field); }
    void operator()(ByteMath& math) {
        slots.reset(math.slot);
        add(math.field);
        add(math.operand);
    }
    void operator()(IsDataAt& at) { add(at.position); }
    void operator()(Base64Decode& decode) { slots = plan_retries(decode.steps, slots); }
    void operator()(auto& /*step*/) {}

    ByteVariables slots;
};

}  // namespace

ByteVariables plan_retries(Steps& steps, ByteVariables read_later) {
    bool retry = false;
    NeededVariables needed{read_later};
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        if (auto* content = std::get_if<Content>(&*step)) content->retry = retry;
        if (auto* pcre = std::get_if<Pcre>(&*step)) pcre->retry = retry;
        retry = std::visit(GainsFromLaterCursor{}, step->base()).value_or(retry);
        std::visit(needed, step->base());
    }
    return needed.slots;
}

}  // namespace hornbill
