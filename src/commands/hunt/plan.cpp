// Plays the reader's part for the whole archive, from the surveys: it numbers the packets, runs the
// clock and joins the fragments.
#include "commands/hunt/plan.h"

#include <algorithm>
#include <list>
#include <set>

#include "commands/hunt/extent.h"
#include "commands/hunt/leg_reader.h"
#include "commands/hunt/opener.h"

namespace hornbill::hunt {
namespace {

struct Listing {
    std::size_t file;
    Extent extent;
    double cost;  // of inspecting one of its packets, in bytes
};

// A file of which legs are being made.
struct Supply {
    const Listing& listing;
    Survey survey;
    std::size_t run = listing.extent.first_run;  // the next
    std::uint64_t packet = listing.extent.skipped;
};

// What one leg takes of it.
struct Portion {
    const Supply* supply;
    std::span<const Survey::Run> runs;
    Leg::Part part;
    Time order{};
};

class Planner {
public:
    explicit Planner(const Hunt& hunt) : hunt_{hunt} {}

    void run() {
        Time begin, end;  // of the files that are being merged
        for (const Listing& listing : list_files()) {
            const Extent& extent = listing.extent;
            const bool overlaps = !supplies_.empty() && extent.overlaps(begin, end);
            add_leg(overlaps ? Time{Seconds{epoch_seconds(extent.first)}} : Time::max());
            begin = overlaps ? std::min(begin, extent.begin) : extent.begin;
            end = overlaps ? std::max(end, extent.end) : extent.end;
            supplies_.push_back({listing, survey_again(listing)});
        }
        add_leg(Time::max());
        finish();
    }

private:
    const std::vector<Listing>& list_files() {
        constexpr double cost_of_any_packet = 400;
        std::set<AnnouncingPair> pairs;
        plan_.files.resize(hunt_.manifest.files.size());
        for (std::size_t file = 0; file < plan_.files.size(); ++file) {
            const Survey survey = surveyor_.survey(file);
            const std::optional<Extent> extent = Extent::of(survey.runs, hunt_.from, hunt_.to);
            // What is lost with the rest of an earlier file may well be of the time in question.
            if (extent || survey.runs.empty() || survey.runs.front().first < hunt_.to)
                std::ranges::copy(survey.warnings, std::back_inserter(plan_.warnings));
            if (survey.has_secrets) plan_.files_with_secrets.push_back(file);
            if (!extent) continue;
            plan_.files[file] = {
                survey.packets,   survey.checksum, extent->skipped + extent->packets,
                extent->earliest, extent->latest,  extent->latest_sane};
            pairs.insert(survey.pairs.begin(), survey.pairs.end());
            const double cost = cost_of_any_packet + (static_cast<double>(survey.bytes) /
                                                      static_cast<double>(survey.packets));
            listings_.push_back({file, *extent, cost});
            all_cost_ += cost * static_cast<double>(extent->packets);
        }
        plan_.pairs.assign(pairs.begin(), pairs.end());
        std::ranges::stable_sort(listings_, {},
                                 [](const Listing& each) { return each.extent.first; });
        return listings_;
    }

    // All surveys together would not fit in memory. A file may have grown in between.
    Survey survey_again(const Listing& listing) const {
        Survey survey = surveyor_.survey(listing.file);
        if (survey.runs.size() < listing.extent.end_run)
            throw Error{"{} has changed since the hunt began; hunt again in another folder",
                        hunt_.manifest.files[listing.file].path};
        std::uint64_t left = plan_.files[listing.file].end;
        for (Survey::Run& run : survey.runs) left -= run.count = std::min(run.count, left);
        return survey;
    }

    std::vector<Portion> take_portions(Time before) {
        std::vector<Portion> portions;
        for (Supply& supply : supplies_) {
            const Extent& extent = supply.listing.extent;
            const std::span runs = std::span{supply.survey.runs}.first(extent.end_run);
            const std::size_t first_run = supply.run;
            const std::uint64_t begin = supply.packet;
            for (; supply.run < runs.size() &&
                   (runs[supply.run].first < before || runs[supply.run].first > extent.latest_sane);
                 ++supply.run)
                supply.packet += runs[supply.run].count;
            if (supply.packet > begin)
                portions.push_back({&supply,
                                    runs.subspan(first_run, supply.run - first_run),
                                    {supply.listing.file, begin, supply.packet}});
        }
        return portions;
    }

    void add_leg(Time before) {
        std::vector<Portion> portions = take_portions(before);
        if (portions.empty()) return;
        Leg leg{.first_packet = number_, .elapsed_before = tick_.elapsed};
        double cost = 0;
        Time start = Time::max();
        for (const Portion& portion : portions) {
            const std::uint64_t packets = portion.part.end - portion.part.begin;
            leg.parts.push_back(portion.part);
            leg.packets += packets;
            cost += portion.supply->listing.cost * static_cast<double>(packets);
            start = std::min(start, portion.supply->listing.extent.begin);
        }
        place_in_slice(cost, start);
        join_fragments(leg, portions);
        run_clock(leg, portions);
        leg.stamp_after = tick_.stamp();
        plan_.legs.push_back(std::move(leg));
        supplies_.remove_if(
            [](const Supply& each) { return each.run == each.listing.extent.end_run; });
    }

    void place_in_slice(double cost, Time start) {
        const std::size_t tasks = hunt_.manifest.tasks;
        const auto slice =
            std::min(tasks - 1, static_cast<std::size_t>((cost_ + (cost / 2)) / all_cost_ *
                                                         static_cast<double>(tasks)));
        cost_ += cost;
        if (slice >= plan_.slices.size()) {
            ByteBuffer fragments;
            opener_.splitter.defragmenter().save(fragments, start - CaptureClock::longest_jitter);
            plan_.slices.resize(slice);
            plan_.slices.push_back(
                {plan_.legs.size(), 0, latest_tick_, annex_.add_bytes(fragments.view())});
        }
        plan_.slices.back().end_leg = plan_.legs.size() + 1;
    }

    void join_fragments(Leg& leg, std::span<const Portion> portions) {
        KeySet keys;
        const auto open = [&](const CapturedPacket& packet) {
            const std::span layers = opener_.open(packet, leg.first_packet);
            if (opener_.is_unusual())
                for (const SteeredLayer& each : layers.subspan(1))
                    keys.insert(each.steering.flow_hash);
            opener_.release();
        };
        const auto lacks_any = [](const Portion& each) {
            return each.supply->survey.lacks_fragments;
        };
        if (std::ranges::any_of(portions, lacks_any)) {
            LegReader reader{hunt_.manifest, plan_, {&leg, 1}};
            for (std::span some = reader.next(); !some.empty(); some = reader.next())
                for (const LegReader::Packet& packet : some) open(*packet.captured);
        } else {
            for (const auto& [order, fragment] : fragments_of(portions))
                open({fragment->bytes, fragment->time, 0, fragment->link});
        }
        if (!keys.keys().empty()) leg.joined_keys = annex_.add(keys.keys());
    }

    using Fragments = std::multimap<std::pair<Time, std::size_t>, const Survey::Fragment*>;
    Fragments fragments_of(std::span<const Portion> portions) const {
        Fragments fragments;
        for (const Portion& portion : portions) {
            const Leg::Part& part = portion.part;
            Time order;
            for (const Survey::Fragment& each : portion.supply->survey.fragments) {
                if (each.index < part.begin || each.index >= part.end) continue;
                order = plan_.files[part.file].order_after(order, each.time);
                fragments.emplace(std::pair{order, part.file}, &each);
            }
        }
        return fragments;
    }

    void run_clock(const Leg& leg, std::vector<Portion>& portions) {
        const auto order_of = [&](const Portion& each) {
            return plan_.files[each.part.file].order_after(each.order, each.runs.front().first);
        };
        LegReader reader{hunt_.manifest, plan_, {&leg, 1}};
        std::span<const LegReader::Packet> read;
        const auto time_of = [&](std::uint64_t number) {
            while (read.empty() || read.back().number < number) read = reader.next();
            return read[number - read.front().number].captured->time;
        };
        while (!portions.empty()) {
            const auto next = std::ranges::min_element(portions, {}, order_of);
            const Survey::Run& run = next->runs.front();
            const bool is_new_second = epoch_seconds(run.first) != epoch_seconds(latest_time_);
            // Only while a pause is in doubt does the clock count packets.
            for (std::uint64_t index = 0;
                 index < run.count && (index == 0 || tick_.doubtful != Seconds{}); ++index) {
                std::optional<Tick> tick = clock_.advance(run.first);
                if (!tick) continue;
                if (index > 0 || (leg.parts.size() > 1 && !is_new_second))
                    tick->time = time_of(number_ + index);
                tick_ = *tick;
                latest_tick_ = ticks_.add(tick_, serial_of(number_ + index));
            }
            number_ += run.count;
            latest_time_ = leg.parts.size() > 1 && !is_new_second ? std::max(latest_time_, run.last)
                                                                  : run.last;
            next->order = order_of(*next);
            next->runs = next->runs.subspan(1);
            if (next->runs.empty()) portions.erase(next);
        }
    }

    void finish() {
        if (plan_.legs.empty()) {
            const bool has_bounds = hunt_.from != Time{} || hunt_.to != Time::max();
            if (!has_bounds && !plan_.warnings.empty())
                throw Error{"there is nothing to hunt: {}", plan_.warnings.front()};
            plan_.warnings.emplace_back(has_bounds ? "no packet of the archive is of that time"
                                                   : "the archive has no packet to inspect");
        }
        // A flow's stamp falls back with the clock's, when a pause turns out to have been none.
        for (std::size_t leg = plan_.legs.size(); leg-- > 1;)
            plan_.legs[leg - 1].stamp_after =
                std::min(plan_.legs[leg - 1].stamp_after, plan_.legs[leg].stamp_after);
        plan_.slices.resize(hunt_.manifest.tasks);
        plan_.closing = {{latest_time_, tick_.elapsed}, serial_of(number_), true};
        ticks_.commit();
        annex_.commit();
        save(hunt_.folder.plan(), plan_);
    }

    const Hunt& hunt_;
    const Surveyor surveyor_{hunt_};
    RecordWriter ticks_{Plan::ticks_in(hunt_.folder)}, annex_{Plan::annex_in(hunt_.folder)};
    Plan plan_;
    std::vector<Listing> listings_;
    std::list<Supply> supplies_;
    double all_cost_ = 0, cost_ = 0;

    Opener opener_{hunt_.settings};
    CaptureClock clock_;
    Tick tick_;
    std::uint64_t latest_tick_ = 0;  // its offset
    Time latest_time_;
    std::uint64_t number_ = 1;  // of the next packet
};

}  // namespace

void make_plan(const Hunt& hunt) { Planner{hunt}.run(); }

}  // namespace hornbill::hunt
