#include "commands/hunt/survey.h"

#include <unistd.h>

#include <deque>
#include <filesystem>
#include <random>
#include <set>

#include "base/encoding.h"
#include "capture/file/secrets.h"
#include "codec/digests.h"
#include "commands/hunt/opener.h"

namespace hornbill::hunt {
namespace {

class SurveyPass {
public:
    SurveyPass(const Settings& settings, const Recogniser& recogniser, Survey& survey)
        : settings_{settings}, recogniser_{recogniser}, survey_{survey}, opener_{settings} {}

    void read(Source& source) {
        for (Block block; source.fill(block); opener_.release()) {
            survey_.has_secrets = survey_.has_secrets || !block.secrets.empty();
            for (const CapturedPacket& packet : block.packets) note(packet);
        }
        survey_.keys = keys_.keys();
        survey_.pairs.assign(pairs_.begin(), pairs_.end());
    }

private:
    void note(const CapturedPacket& packet) {
        note_time(packet.time);
        const std::span layers = opener_.open(packet, survey_.packets + 1);
        for (const SteeredLayer& each : layers) {
            keys_.insert(each.steering.flow_hash);
            if (may_announce(each.steering))
                pairs_.insert(
                    {AnnouncingPair::identity_of(opener_.splitter.endpoints_of(each.layer)),
                     each.steering.pair_hash});
        }
        const auto is_fragment = [&](const SteeredLayer& each) {
            return decode(each.layer, settings_.decoder).ip.is_fragment;
        };
        if (opener_.is_unusual() && std::ranges::any_of(layers, is_fragment)) keep_fragment(packet);
        ++survey_.packets;
        survey_.bytes += packet.bytes.size();
        survey_.checksum += Survey::checksum_of(packet);
    }

    // After a jump the clock may tick within a second. A run starts there, to tell the exact time.
    void note_time(Time time) {
        std::vector<Survey::Run>& runs = survey_.runs;
        const bool may_tick = !ticks_.empty() && ticks_.front() == survey_.packets;
        if (may_tick) ticks_.pop_front();
        if (runs.empty() || time - runs.back().last > CaptureClock::longest_jitter - Seconds{1})
            ticks_.push_back(survey_.packets + CaptureClock::packets_to_believe);
        if (runs.empty() || may_tick || epoch_seconds(time) != epoch_seconds(runs.back().last))
            runs.push_back({time, time, 0});
        runs.back().last = time;
        ++runs.back().count;
    }

    // Any stray byte may give a hint for any port, so that counts only after a whole first word.
    // A task notices an announcement that this has missed.
    bool may_announce(const Steering& steering) const {
        constexpr std::size_t word = 4;
        const auto foresee = [&](Bytes bytes) {
            return recogniser_.foresee(bytes, steering.source_port, steering.destination_port);
        };
        if (steering.segment.size() < word) return false;
        const std::int32_t port = foresee(steering.segment);
        return port != Protocol::no_port &&
               (port != Protocol::any_port ||
                foresee(first(steering.segment, word)) != Protocol::no_port);
    }

    void keep_fragment(const CapturedPacket& packet) {
        constexpr std::uint64_t few = std::uint64_t{1} << 20U, most = std::uint64_t{64} << 20U;
        fragment_bytes_ += sizeof(Survey::Fragment) + packet.bytes.size();
        if (fragment_bytes_ > std::clamp(survey_.version.size / 32, few, most)) {
            survey_.lacks_fragments = true;
            survey_.fragments.clear();
            return;
        }
        survey_.fragments.push_back(
            {survey_.packets, packet.time, packet.link, std::string{packet.bytes}});
    }

    const Settings& settings_;
    const Recogniser& recogniser_;
    Survey& survey_;
    Opener opener_;
    KeySet keys_;
    std::set<AnnouncingPair> pairs_;
    std::deque<std::uint64_t> ticks_;  // the packets before which one may come
    std::uint64_t fragment_bytes_ = 0;
};

// An entry is not waited for on its way to the disk, so it may be torn. It starts with its hash.
std::optional<Survey> read_entry(const std::string& path) {
    const std::optional<FileVersion> entry = FileVersion::of(path);
    if (!entry) return std::nullopt;
    ByteBuffer content;
    try {
        content.commit(OpenFile{path, OpenFile::Mode::read}.read_at(0, content.room(entry->size)));
    } catch (const Error&) {
        return std::nullopt;  // the cache may be deleted at any time
    }
    Bytes rest = content.view();
    const auto hash = take_object<std::size_t>(rest);
    return hash == TextHash{}(rest) ? std::optional{unpacked<Survey>(rest)} : std::nullopt;
}

void write_entry(const std::filesystem::path& path, const Survey& survey) {
    ByteBuffer hash, content;
    pack(content, survey);
    pack(hash, TextHash{}(content.view()));
    // Other hunts, on other machines, may be writing the same entry.
    const std::string name = fmt::format("{}.{:08x}", path.string(), std::random_device{}());
    try {
        std::error_code failure;
        std::filesystem::create_directory(path.parent_path(), failure);
        if (failure == std::errc::no_such_file_or_directory) return;  // the cache was deleted
        if (failure)
            throw Error{"cannot make {}: {}", path.parent_path().string(), failure.message()};
        OpenFile draft{name, OpenFile::Mode::overwrite};
        draft.write(hash.view());
        draft.write(content.view());
        draft.close();
        std::filesystem::rename(name, path, failure);
    } catch (const Error& error) {
        ::unlink(name.c_str());
        throw Error{"{}; --cache names another folder for the cache", error.what()};
    }
}

}  // namespace

std::uint64_t AnnouncingPair::identity_of(const Endpoints& ends) {
    return Rendezvous{ends, Protocol::any_port}.hash();
}

Surveyor::Surveyor(const Hunt& hunt) : hunt_{hunt}, terms_{survey_terms(hunt)} {}

Survey Surveyor::survey(std::size_t file) const {
    const std::string path = hunt_.manifest.path_of(file);
    ByteBuffer name;
    append_hex(name,
               first(sha256(terms_ + std::filesystem::weakly_canonical(path).string()).view(), 16));
    const std::string entry =
        fmt::format("{}/{}/{}", hunt_.manifest.cache, first(name.view(), 2), after(name.view(), 2));
    Survey survey{.version = FileVersion::of(path).value_or(FileVersion{})};
    if (std::optional<Survey> known = read_entry(entry); known && known->version == survey.version)
        return std::move(*known);

    Messages damage;
    collect_warnings(damage, survey.warnings);
    std::unique_ptr<Source> source;
    try {
        source = hunt_.manifest.open(file, damage);
    } catch (const Error& error) {
        damage.warning("{}; skipping it", error.what());
        return survey;
    }
    SurveyPass{hunt_.settings, *hunt_.recogniser, survey}.read(*source);
    write_entry(entry, survey);
    return survey;
}

void run_survey(const Hunt& hunt, const Step& step, Meter& meter) {
    const Surveyor surveyor{hunt};
    const std::size_t files = hunt.manifest.files.size();
    RecordWriter secrets{hunt.folder.of(step, "done")};
    for (std::size_t file = step.index; file < files; file += hunt.manifest.tasks) {
        meter.report(static_cast<double>(file) / static_cast<double>(files));
        if (surveyor.survey(file).has_secrets)
            secrets.add_bytes(secrets_in(hunt.manifest.path_of(file)));
    }
    secrets.commit();
}

std::string captured_secrets(const Hunt& hunt) {
    std::string log;
    for (std::size_t index = 0; index < hunt.manifest.tasks; ++index)
        for (RecordReader files{hunt.folder.of({Step::Kind::survey, index}, "done")};
             const std::optional<Bytes> secrets = files.next();)
            log += *secrets;
    return log;
}

}  // namespace hornbill::hunt
