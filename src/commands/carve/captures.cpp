#include "commands/carve/captures.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "capture/file/directory.h"
#include "capture/file/input.h"

namespace hornbill::carve {
namespace {

namespace fs = std::filesystem;

bool opens_only_once(const std::string& path) {
    std::error_code left_to_open;
    return is_stream(path) || fs::is_other(path, left_to_open);
}

OpenFile spool_of(const std::string& path, Messages& messages) {
    const std::shared_ptr<Input> input = open_input(path);
    std::string name = fs::temp_directory_path() / "hornbill-carve.XXXXXX";
    const int made = ::mkstemp(name.data());
    if (made < 0) throw Error{"cannot write {}: {}", name, last_error()};
    ::close(made);
    OpenFile draft{name, OpenFile::Mode::append};
    OpenFile spool{name, OpenFile::Mode::read};
    fs::remove(name);
    std::vector<char> block(std::size_t{1} << 20U);
    while (const std::size_t count = input->read(block)) draft.write({block.data(), count});
    draft.close();
    if (const std::string damage = input->damage(); !damage.empty())
        messages.warning("{} is damaged, and the rest of it is not inspected: {}",
                         path == "-" ? "standard input" : path, damage);
    return spool;
}

}  // namespace

Captures::Captures(FileSourceOptions options, Messages& messages) : options_{std::move(options)} {
    const auto keep = [&](std::string& path) {
        if (!opens_only_once(path)) return;
        const std::string name = path == "-" ? "standard input" : path;
        path =
            fmt::format("/dev/fd/{}", spools_.emplace_back(spool_of(path, messages)).descriptor());
        try {
            Messages unheard;
            open_file_source({.path = path}, unheard);
        } catch (const Error& error) {
            std::string text = error.what();
            if (text.starts_with(path)) text.replace(0, path.size(), name);
            throw Error{"{}", text};
        }
    };
    keep(options_.path);
    std::ranges::for_each(options_.further_paths, keep);
}

std::unique_ptr<Source> Captures::open(Messages& messages) {
    for (OpenFile& spool : spools_) spool.seek(0);
    return open_file_source(options_, messages);
}

void Captures::copy(const Picks& picks, PcapngWriter& writer) {
    Messages unheard;  // what is wrong with the captures has been said
    const std::unique_ptr<Source> source = open(unheard);
    auto next = picks.packets.begin();
    Time latest{};
    Block block;
    for (std::uint64_t first = 1; next != picks.packets.end() && source->fill(block);
         first += block.packets.size()) {
        for (; next != picks.packets.end() && *next - first < block.packets.size(); ++next) {
            const CapturedPacket& packet = block.packets[*next - first];
            writer.add_packet(packet, picks.comments_on(*next));
            latest = packet.time;
        }
    }
    if (next != picks.packets.end() || latest != picks.time_of_last)
        throw Error{"the captures have changed while they were read"};
}

bool is_among(const std::string& path, const FileSourceOptions& captures) {
    std::error_code absent;
    if (!fs::is_regular_file(path, absent)) return false;
    const auto is_same = [&](const std::string& other) {
        return fs::equivalent(path, other == "-" ? "/dev/stdin" : other, absent);
    };
    const auto holds = [&](const std::string& named) {
        if (named == "-" || !fs::is_directory(named, absent)) return is_same(named);
        Messages unheard;
        return std::ranges::any_of(
            CaptureDirectory{named, captures.recursive, unheard}.take_new_files(Seconds{0}),
            is_same);
    };
    return holds(captures.path) || std::ranges::any_of(captures.further_paths, holds);
}

}  // namespace hornbill::carve
