#include "commands/explain/attempt.h"

#include "search/find.h"

namespace hornbill::explain {
namespace {

// What a step has matched, now that it has left the cursor where the next one arrives.
Stretch matched_by(const Step& step, const MatchObserver::Arrival& next) {
    std::size_t size = 0;
    if (const auto* content = std::get_if<Content>(&step); content != nullptr && !content->negated)
        size = content->pattern.size();
    if (const auto* pcre = std::get_if<Pcre>(&step); pcre != nullptr && !pcre->negated)
        if (const auto whole = next.regex.group(0)) size = whole->end - whole->start;
    return {next.cursor - std::min(size, next.cursor), next.cursor};
}

// For a negated content, this is the occurrence that makes it fail.
Stretch likeness_of(const MatchObserver::Arrival& arrival) {
    const auto* content = std::get_if<Content>(&arrival.step);
    if (content == nullptr) return {};
    const Bytes bytes = arrival.window.bytes;
    if (content->negated) {
        const std::size_t size = content->pattern.size();
        const std::size_t from = std::max(
            arrival.from, content->ends_with ? bytes.size() - last(bytes, size).size() : 0);
        const std::size_t at =
            find_pattern(after(first(bytes, arrival.to), from), content->pattern, content->nocase);
        return at == Bytes::npos ? Stretch{} : Stretch{from + at, from + at + size};
    }
    constexpr std::size_t shortest = 3;  // fewer bytes are alike by chance
    const std::string pattern = lowercase(content->pattern);
    Stretch found;
    for (std::size_t size = std::min(shortest, pattern.size()); size <= pattern.size(); ++size) {
        const std::size_t at = find_pattern(after(bytes, found.from), first(pattern, size), true);
        if (at == Bytes::npos) break;
        found = {found.from + at, found.from + at + size};
    }
    return found;
}

bool are_alike(const Attempt& kept, const Attempt& other) {
    return kept.scene.flow != 0 && other.scene.flow == kept.scene.flow &&
           other.obstacle() >= kept.obstacle();
}

}  // namespace

void Trail::follow(const MatchObserver::Arrival& arrival, const Steps& steps, std::size_t index) {
    path_.resize(index);
    if (index > 0) path_.back().matched = matched_by(steps[index - 1], arrival);
    path_.push_back({.searched = {arrival.from, arrival.to},
                     .cursor = arrival.cursor,
                     .number = arrival.number,
                     .operand = arrival.operand});
    if (index > 0 && index <= deepest_) return;
    deepest_ = index;
    if (path_.size() < best_.steps.size()) return;
    const Stretch likeness = likeness_of(arrival);
    if (path_.size() > best_.steps.size() ||
        likeness.to - likeness.from > best_.likeness.to - best_.likeness.from)
        best_ = {std::string{arrival.window.bytes}, arrival.window.offset, path_, likeness};
}

Scene::Scene(const PacketContext& context)
    : ends{context.packet.ends},
      flow{context.flow != nullptr ? context.flow->id : 0},
      packet{context.packet.layer->number},
      time{context.packet.time()},
      protocol{context.protocol()},
      direction{context.direction},
      established{context.established},
      has_payload{!context.packet.payload.empty()},
      payload_hidden{context.payload_hidden},
      is_decrypted{context.is_decrypted} {}

void Attempt::grade(const Outline& outline, std::size_t checks_passed, bool reached_end) {
    const auto has_passed = [&](const Condition& condition) {
        if (reached_end || (condition.check && *condition.check < checks_passed)) return true;
        if (condition.decoded) return sightings[*condition.decoded].is_seen();
        if (!condition.buffer || !sightings[*condition.buffer].is_seen()) return false;
        return condition.kind == Condition::Kind::check ||
               condition.index < sightings[*condition.buffer].passed();
    };
    was_tried = true;
    for (std::size_t index = 0; index < statuses.size(); ++index) {
        if (outline.conditions[index].is_of_packet()) continue;
        statuses[index] = has_passed(outline.conditions[index]) ? Status::passed : Status::failed;
        if (statuses[index] == Status::failed) return;
    }
}

void Reading::add(std::vector<std::string>& kept, const std::string& value) {
    if (std::ranges::count(kept, value) > 0) return;
    if (kept.size() == most_values) {
        kept.pop_back();
        kept.back() = "...";
    }
    kept.push_back(value);
}

void Attempt::note_values(std::size_t condition, const std::vector<std::string>& values) {
    for (const std::string& value : values) Reading::add(readings[condition].values, value);
    readings[condition].in_flow = readings[condition].values;
}

void Attempt::note_earlier(const Attempt& earlier) {
    if (!are_alike(*this, earlier)) return;
    for (std::size_t index = 0; index < readings.size(); ++index) {
        Reading& own = readings[index];
        own.in_flow = earlier.readings[index].in_flow;
        for (const std::string& value : own.values) Reading::add(own.in_flow, value);
    }
}

void Attempt::note_later(const Attempt& later) {
    if (!are_alike(*this, later)) return;
    for (std::size_t index = 0; index < readings.size(); ++index)
        for (const std::string& value : later.readings[index].values)
            Reading::add(readings[index].in_flow, value);
}

Attempt::Rank Attempt::rank(const Outline& outline) const {
    Rank rank{.was_tried = was_tried,
              .has_protocol = is_protocol(scene.protocol),
              .has_payload = scene.has_payload};
    bool lacks_content = false;
    for (std::size_t index = 0; index < statuses.size(); ++index) {
        const bool passed = statuses[index] == Status::passed;
        rank.passed += passed ? 1 : 0;
        rank.values_seen += readings[index].values.empty() ? 0U : 1U;
        const Condition& condition = outline.conditions[index];
        lacks_content = lacks_content || (!passed && (condition.check || condition.buffer));
    }
    rank.found_all_content = !lacks_content;
    for (const Sighting& sighting : sightings) {
        rank.buffers_seen += sighting.is_seen() ? 1U : 0U;
        rank.likeness += sighting.likeness.to - sighting.likeness.from;
    }
    return rank;
}

std::size_t Attempt::obstacle() const {
    const auto found =
        std::ranges::find_if(statuses, [](Status status) { return status != Status::passed; });
    return static_cast<std::size_t>(found - statuses.begin());
}

}  // namespace hornbill::explain
