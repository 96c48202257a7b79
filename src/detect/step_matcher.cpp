// The steps that search, and may have to search again.
#include "detect/step_matcher.h"

#include <algorithm>

#include "codec/base64.h"
#include "codec/json.h"
#include "detect/match_observer.h"
#include "search/find.h"

namespace hornbill {

bool StepMatcher::matches(const Steps& steps, const Window& window) {
    tries_ = 0;
    return run(steps, window, 0) == Outcome::match;
}

bool StepMatcher::passes_scripts(const PacketContext& context, const Transaction* transaction) {
    const ScriptCall call{*rule_, context, transaction, variables_, *this};
    return std::ranges::all_of(rule_->scripts->tests, [&](const auto& test) { return test(call); });
}

StepMatcher::Outcome StepMatcher::run(Rest steps, const Window& window, std::size_t cursor) {
    if (steps.empty()) return Outcome::match;
    if (++tries_ >= first_pause_ && !pause(steps.front(), window, cursor)) return Outcome::hopeless;
    return std::visit(
        [&](const auto& front) { return step(front, steps.subspan(1), window, cursor); },
        steps.front().base());
}

bool StepMatcher::pause(const Step& next, const Window& window, std::size_t cursor) {
    if (observer_ != nullptr) {
        MatchObserver::Arrival arrival{next, window, cursor, regex};
        std::visit(
            [&]<typename Kind>(const Kind& kind) {
                if constexpr (std::is_same_v<Kind, Content>) {
                    const Range range = range_of(kind, window, cursor);
                    arrival.from = range.from;
                    arrival.to = range.to;
                } else if constexpr (requires { kind.field; }) {
                    if (const auto number = read(kind.field, window.bytes, cursor))
                        arrival.number = number->value;
                }
                if constexpr (std::is_same_v<Kind, ByteTest>)
                    if (kind.value.is_variable) arrival.operand = value_of(kind.value);
            },
            next.base());
        observer_->arrives(arrival);
    }
    if (tries_ != most_tries_) return true;
    give_up("unseen.recursion_limit");
    return false;
}

void StepMatcher::give_up(Counter limit) { counters_.count_for_rule(limit, rule_->label.sid); }

StepMatcher::Range StepMatcher::range_of(const Content& content, const Window& window,
                                         std::size_t cursor) const {
    const std::int64_t size = std::ssize(window.bytes);
    std::int64_t from = content.is_relative() ? static_cast<std::int64_t>(cursor) : 0;
    std::int64_t to = size;
    if (content.distance) from += distance_of(*content.distance);
    if (content.offset) from += distance_of(*content.offset);
    if (const auto& length = content.within ? content.within : content.depth) {
        to = from + distance_of(*length);
        // A limit from the start of a body counts from there, not from this window's.
        if (!content.within || cursor == 0) to -= static_cast<std::int64_t>(window.offset);
    }
    return {static_cast<std::size_t>(std::clamp<std::int64_t>(from, 0, size)),
            static_cast<std::size_t>(std::clamp<std::int64_t>(to, 0, size))};
}

StepMatcher::Outcome StepMatcher::step(const Content& content, Rest rest, const Window& window,
                                       std::size_t cursor) {
    auto [from, to] = range_of(content, window, cursor);
    const std::size_t size = content.pattern.size();
    if (content.ends_with)
        from = std::max(from, window.bytes.size() - std::min(size, window.bytes.size()));
    // Another occurrence of an earlier step may bring another value for a variable.
    const Outcome failure = content.is_relative() || content.has_variable_place()
                                ? Outcome::no_match
                                : Outcome::hopeless;
    // What is said of the start of a body, even that it lacks something, is not said of later
    // windows.
    if (content.depth && window.offset > 0 && to == 0) return failure;
    while (true) {
        const std::size_t at =
            find_pattern(after(first(window.bytes, to), from), content.pattern, content.nocase);
        if (content.negated) return at == Bytes::npos ? run(rest, window, cursor) : failure;
        if (at == Bytes::npos) return failure;
        const Outcome outcome = run(rest, window, from + at + size);
        if (outcome == Outcome::match && content.replacement != 0)
            replaced_at[content.replacement - 1U] = from + at;
        if (outcome != Outcome::no_match) return outcome;
        if (!content.retry) return content.amid_variable ? Outcome::no_match : Outcome::hopeless;
        from += at + 1;
    }
}

StepMatcher::Outcome StepMatcher::step(const Pcre& pcre, Rest rest, const Window& window,
                                       std::size_t cursor) {
    const std::size_t base = pcre.relative ? cursor : 0;
    const Bytes context = after(window.bytes, base);
    for (std::size_t start = 0; start <= context.size();) {
        const RegexMatcher::Outcome result = regex.match(*pcre.regex, context, start);
        if (result == RegexMatcher::Outcome::gave_up) give_up("unseen.pcre_limit");
        if (pcre.negated && result == RegexMatcher::Outcome::no_match)
            return run(rest, window, cursor);
        if (pcre.negated || result != RegexMatcher::Outcome::match) break;
        const RegexMatcher::Span whole = regex.group(0).value_or(RegexMatcher::Span{start, start});
        capture(pcre, context);
        const Outcome outcome = run(rest, window, base + whole.end);
        if (outcome != Outcome::no_match || !pcre.retry) return outcome;
        start = std::max(start, whole.start) + 1;
    }
    return Outcome::no_match;
}

void StepMatcher::capture(const Pcre& pcre, Bytes context) {
    for (const auto& [group, name] : pcre.captures) {
        const auto span = regex.group(group);
        if (!span) continue;
        const Bytes text = first(context.substr(span->start, span->end - span->start), UINT16_MAX);
        ByteBuffer& kept = captures.set(name).text;
        kept.clear();
        if (name->kind == VariableName::Kind::alert_text) {
            JsonWriter{kept}.text(text);
            kept.truncate(kept.size() - 1);
        } else {
            kept.append(text);
        }
    }
}

StepMatcher::Outcome StepMatcher::step(const Base64Decode& decode, Rest rest, const Window& window,
                                       std::size_t cursor) {
    ByteBuffer decoded{pool_};
    const Bytes text =
        first(after(window.bytes, (decode.relative ? cursor : 0) + decode.offset), decode.size);
    append_lenient_base64(decoded, text, Base64Mode::rfc4648);
    if (!decoded.empty() && run(decode.steps, {decoded.view()}, 0) == Outcome::match)
        return run(rest, window, cursor);
    return tries_ >= most_tries_ ? Outcome::hopeless : Outcome::no_match;
}

}  // namespace hornbill
