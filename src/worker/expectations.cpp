#include "worker/expectations.h"

#include "detect/journal.h"

namespace hornbill {
namespace {

Rendezvous pair_of(const Flow& flow) { return {flow.ends, Protocol::any_port}; }
Rendezvous place_of(const Flow& flow) { return {flow.ends, flow.ends.destination_port}; }

// Its tally counts the second of the clock up to which the hint holds.
TallyTable::Key voucher_of(const Rendezvous& pair) { return {0, pair.low, pair.high}; }

}  // namespace

void Expectations::advance(const Tick& tick) {
    now_ = tick;
    if (tick.elapsed < next_sweep_) return;
    std::erase_if(hints_, [&](const auto& hint) { return hint.second.until < tick.elapsed; });
    next_sweep_ = tick.elapsed + Seconds{60};
}

void Expectations::note(const Hint& hint) {
    if (!shared_.gate.is_ordered()) return;
    const Seconds until = now_.stamp() + hint_lifetime;
    if (hints_.size() < most_hints || hints_.contains(hint.place.hash())) {
        Lead& lead = hints_[hint.place.hash()];
        lead = {std::max(lead.until, until)};
    } else {
        all_hinted_until_ = std::max(all_hinted_until_, Deadline{until});
    }
    if (hint.place.server_port == Protocol::any_port) vague_serial_ = hint.serial;
}

void Expectations::vouch_for(const Flow& flow) {
    const Rendezvous pair = pair_of(flow);
    const auto hint = hints_.find(pair.hash());
    if (hint == hints_.end()) return;
    hint->second.is_dropped = false;
    shared_.gate.wait_for_turn(worker_);
    const Seconds until = hint->second.until;
    if (Tally* tally =
            shared_.vouchers.keep({voucher_of(pair), now_.elapsed, until - now_.elapsed}))
        tally->count = static_cast<std::uint64_t>(until.count());
}

Expectations::Deadline Expectations::hinted_until(const Rendezvous& place) const {
    if (hints_.empty()) return all_hinted_until_;
    const auto hint = hints_.find(place.hash());
    if (hint == hints_.end() || hint->second.is_dropped) return all_hinted_until_;
    return std::max(all_hinted_until_, Deadline{hint->second.until});
}

Expectations::Deadline Expectations::vouched_until(const Rendezvous& pair) {
    const Tally* tally = shared_.vouchers.find(voucher_of(pair), now_.elapsed);
    return tally != nullptr ? Deadline{tally->count} : std::nullopt;
}

void Expectations::add(const Flow& parent, ProtocolId protocol, Conversation& conversation,
                       const Requests::Expectation& request, bool is_decrypted) {
    const Rendezvous place{parent.ends, request.server_port, is_decrypted};
    Seconds until = now_.stamp() + lifetime;
    if (shared_.journal != nullptr) shared_.journal->note_announcement(parent.ends);
    shared_.gate.wait_for_turn(worker_);
    if (shared_.gate.is_ordered() && !is_decrypted) {
        const Deadline covered = std::max(hinted_until(place), vouched_until(pair_of(parent)));
        if (!covered || *covered < now_.elapsed + lifetime)
            return conversation.hit(CommonLimit{"unforeseen_connections"});
        until = std::min(until, *covered);
    }
    if (!shared_.announcements.add(
            place, {protocol, std::string{request.note.view()}, parent.id, parent.last_seen, until},
            now_.elapsed))
        conversation.hit(CommonLimit{"announced_connections"});
}

bool Expectations::may_await(const Flow& flow) const {
    if (!shared_.gate.is_ordered()) return shared_.announcements.may_have(place_of(flow));
    return std::max(hinted_until(place_of(flow)), hinted_until(pair_of(flow))) >= now_.elapsed;
}

std::optional<Expectations::Announcement> Expectations::take(const Flow& flow) {
    if (!may_await(flow)) [[likely]]
        return std::nullopt;
    shared_.gate.wait_for_turn(worker_);
    const Rendezvous pair = pair_of(flow);
    if (const auto hint = hints_.find(pair.hash()); hint != hints_.end())
        hint->second.is_dropped = vouched_until(pair) < now_.elapsed;
    return take_at(place_of(flow), flow);
}

std::optional<Expectations::Announcement> Expectations::take_decrypted(const Flow& flow) {
    const Rendezvous place{flow.ends, flow.ends.destination_port, true};
    if (!shared_.gate.is_ordered() && !shared_.announcements.may_have(place)) return std::nullopt;
    shared_.gate.wait_for_turn(worker_);
    return take_at(place, flow);
}

std::optional<Expectations::Announcement> Expectations::take_at(const Rendezvous& place,
                                                                const Flow& flow) {
    std::optional<Announcement> found = shared_.announcements.take(place, now_.elapsed);
    if (found && flow.start > found->time + lifetime) found.reset();
    return found;
}

}  // namespace hornbill
