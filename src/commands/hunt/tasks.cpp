#include "commands/hunt/tasks.h"

#include <algorithm>
#include <set>

#include "capture/volume.h"
#include "commands/hunt/leg_reader.h"
#include "commands/hunt/opener.h"
#include "commands/hunt/set_aside.h"

namespace hornbill::hunt {
namespace {

Seconds longest_timeout(const Hunt& hunt) { return std::ranges::max(hunt.settings.flows.timeouts); }

// The keys that a slice shares with legs that are so near that a flow may have lasted in between.
KeySet crossing_keys(const Hunt& hunt, const Plan& plan, const Plan::Slice& slice) {
    const std::vector<Leg>& legs = plan.legs;
    const auto is_near = [&, timeout = longest_timeout(hunt)](std::size_t early, std::size_t late) {
        return early < late && late < legs.size() &&
               legs[late].elapsed_before - legs[early].stamp_after <= timeout;
    };
    const Surveyor surveyor{hunt};
    const auto for_keys_of_legs = [&](const auto& is_wanted, const auto& use) {
        std::set<std::size_t> files;
        for (std::size_t leg = 0; leg < legs.size(); ++leg) {
            if (!is_wanted(leg)) continue;
            for (const Leg::Part& part : legs[leg].parts) files.insert(part.file);
            if (const auto offset = legs[leg].joined_keys)
                std::ranges::for_each(load<std::vector<Key>>(Plan::annex_in(hunt.folder), *offset),
                                      use);
        }
        for (const std::size_t file : files) {
            const Survey survey = surveyor.survey(file);
            if (survey.packets < plan.files[file].packets)
                throw Error{"{} has changed since the hunt began, or cannot be read",
                            hunt.manifest.files[file].path};
            std::ranges::for_each(survey.keys, use);
        }
    };
    const std::size_t first = slice.first_leg, end = slice.end_leg;
    const auto is_at_edge = [&](std::size_t leg) {
        return leg >= first && leg < end &&
               ((first > 0 && is_near(first - 1, leg)) || is_near(leg, end));
    };
    const auto is_neighbour = [&](std::size_t leg) {
        return is_near(leg, first) || is_near(end - 1, leg);
    };
    KeySet own, crossing;
    if (first == end) return crossing;
    for_keys_of_legs(is_at_edge, [&](Key key) { own.insert(key); });
    for_keys_of_legs(is_neighbour, [&](Key key) {
        if (own.contains(key)) crossing.insert(key);
    });
    return crossing;
}

// Reads a slice, and says whose each layer is.
class SliceWalk {
public:
    struct Stop {
        const Parcel& parcel;
        std::optional<std::size_t> seam;  // or it is the slice's own
        Key key;
        const OuterHeaders* outer;
    };

    SliceWalk(const Hunt& hunt, const Plan& plan, const Plan::Slice& slice, const KeySet& crossing)
        : seams_{hunt.seams()},
          recogniser_{*hunt.recogniser},
          crossing_{crossing},
          reader_{hunt.manifest, plan, plan.legs_of(slice)},
          opener_{hunt.settings} {
        if (seams_ > 0)
            for (const AnnouncingPair& pair : plan.pairs) pairs_.insert(pair.key);
        if (slice.first_leg == slice.end_leg) return;
        ByteBuffer fragments;
        opener_.splitter.defragmenter().restore(
            read_record(Plan::annex_in(hunt.folder), slice.fragments, fragments));
    }

    // Visits some more. What they point to lasts until the next call. False at the end.
    template <typename Visit>
    bool advance(const Visit& visit) {
        opener_.release();
        const std::span packets = reader_.next();
        for (const LegReader::Packet& packet : packets) {
            volume_.add(*packet.captured);
            Parcel parcel{
                .serial = serial_of(packet.number), .file = packet.file, .frame = packet.frame};
            const std::span layers = opener_.open(*packet.captured, packet.number);
            const OuterHeaders* outer = opener_.outer() ? &*opener_.outer() : nullptr;
            for (const auto& [layer, steering] : layers) {
                parcel.layer = layer;
                ++parcel.serial;
                parcel.hint = hint_in(steering);
                visit(Stop{parcel, seam_of(steering), steering.flow_hash,
                           std::exchange(outer, nullptr)});
            }
        }
        return !packets.empty();
    }

    std::uint64_t packets() const { return volume_.packets; }
    Stats counters() const {
        Stats stats;
        volume_.report(stats);
        opener_.splitter.report(stats);
        return stats;
    }

private:
    std::optional<std::uint16_t> hint_in(const Steering& steering) const {
        if (steering.segment.empty()) return std::nullopt;
        const std::int32_t port =
            recogniser_.foresee(steering.segment, steering.source_port, steering.destination_port);
        return port == Protocol::no_port ? std::nullopt
                                         : std::optional{static_cast<std::uint16_t>(port)};
    }

    // The flows of two hosts that announce connections stay together, and need no journal.
    std::optional<std::size_t> seam_of(const Steering& steering) const {
        const auto seat = [&](std::uint64_t key) { return key * seams_ >> 32U; };
        if (pairs_.contains(steering.pair_hash)) return seat(steering.pair_hash);
        if (crossing_.contains(steering.flow_hash)) return seat(steering.flow_hash);
        return std::nullopt;
    }

    std::size_t seams_;
    const Recogniser& recogniser_;
    const KeySet& crossing_;
    KeySet pairs_;
    LegReader reader_;
    Opener opener_;
    Volume volume_;
};

// Returns false if the counts of a tunnel's outer packets will not do.
bool try_seam(const Hunt& hunt, const Step& seam, std::uint32_t round, Meter& meter,
              bool trusts_counts) {
    const auto plan = load<Plan>(hunt.folder.plan());
    Inspector inspector{hunt, plan, seam, round, 0};
    for (std::size_t slice = 0; slice < plan.slices.size(); ++slice) {
        const auto report = [&] {
            meter.report(static_cast<double>(slice) / static_cast<double>(plan.slices.size()),
                         inspector.alerts());
        };
        report();
        const AsideReader aside{hunt.folder, {Step::Kind::slice, slice}};
        Bundle bundle = aside.bundle(seam.index);
        if (bundle.has_counts && !trusts_counts) bundle = {.cut_at = 0};
        if (!aside.deliver(bundle, inspector)) return false;
        if (!bundle.cut_at) continue;

        const KeySet crossing = aside.crossing();
        SliceWalk walk{hunt, plan, plan.slices[slice], crossing};
        while (walk.advance([&](const SliceWalk::Stop& stop) {
            if (stop.seam == seam.index && stop.parcel.serial >= *bundle.cut_at)
                inspector.add(stop.parcel);
        })) {
            inspector.flush();
            report();
        }
    }
    inspector.commit(Seconds::max(), {});
    meter.finish(inspector.alerts());
    return true;
}

}  // namespace

void run_slice(const Hunt& hunt, const Step& step, std::uint32_t round, Meter& meter) {
    const auto plan = load<Plan>(hunt.folder.plan());
    const Plan::Slice& slice = plan.slices.at(step.index);
    Inspector inspector{hunt, plan, step, round, slice.tick};
    // What has been set aside stays the same in every round.
    std::optional<AsideWriter> aside;
    if (!AsideReader::is_there(hunt.folder, step)) aside.emplace(hunt, step, inspector.worker());
    const KeySet crossing =
        aside ? crossing_keys(hunt, plan, slice) : AsideReader{hunt.folder, step}.crossing();

    std::uint64_t packets = 0;
    Seconds latest_end{-1};
    for (const Leg& leg : plan.legs_of(slice)) {
        packets += leg.packets;
        latest_end = leg.stamp_after + longest_timeout(hunt);
    }
    SliceWalk walk{hunt, plan, slice, crossing};
    while (walk.advance([&](const SliceWalk::Stop& stop) {
        if (inspector.advance_to(stop.parcel.serial) && aside) aside->write_counts();
        if (!stop.seam) {
            inspector.add(stop.parcel);
        } else if (aside) {
            aside->add(*stop.seam, stop.key, stop.parcel, stop.outer);
        }
    })) {
        inspector.flush();
        meter.report(static_cast<double>(walk.packets()) / static_cast<double>(packets),
                     inspector.alerts());
    }
    if (aside) aside->commit(crossing);
    inspector.commit(latest_end, walk.counters());
    meter.finish(inspector.alerts());
}

void run_seam(const Hunt& hunt, const Step& seam, std::uint32_t round, Meter& meter) {
    if (!try_seam(hunt, seam, round, meter, true)) try_seam(hunt, seam, round, meter, false);
}

}  // namespace hornbill::hunt
