#include "output/sinks/artefact_sink.h"

#include <array>
#include <exception>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"

namespace hornbill {
namespace {

bool have_same_bytes(const OpenFile& one, const OpenFile& other) {
    std::array<std::array<char, 16384>, 2> pieces;
    for (std::uint64_t offset = 0;; offset += pieces[0].size()) {
        const Bytes piece{pieces[0].data(), one.read_at(offset, pieces[0])};
        if (piece != Bytes{pieces[1].data(), other.read_at(offset, pieces[1])}) return false;
        if (piece.size() < pieces[0].size()) return true;
    }
}

// A file that is stored again need only be marked as new, for pruning. Replacing it would have ext4
// write to the disk at once.
bool renews_twin(const std::string& spool, const std::filesystem::path& stored) try {
    namespace fs = std::filesystem;
    std::error_code error;
    if (!fs::is_regular_file(fs::symlink_status(stored, error)) ||
        !have_same_bytes({spool, OpenFile::Mode::read}, {stored, OpenFile::Mode::read}))
        return false;
    fs::last_write_time(stored, fs::file_time_type::clock::now(), error);
    return !error;
} catch (const Error&) {
    return false;  // one that cannot be read is replaced
}

}  // namespace

ArtefactSink::ArtefactSink(const OutputSettings& settings, std::size_t workers)
    : stores_files_{settings.file_store.has_value()} {
    for (const std::string& path : settings.directories) {
        std::error_code error;
        std::filesystem::create_directories(path, error);
        if (error) throw Error{"cannot make the directory {}: {}", path, error.message()};
    }
    if (settings.packet_log) packets_.emplace(*settings.packet_log, workers);
}

std::size_t ArtefactSink::offer(Bytes orders) try {
    std::exception_ptr failure;
    for (Cursor in{orders}; !in.empty();) {
        const Artefact artefact = Artefact::read(in);
        try {
            carry_out(artefact);
        } catch (const Error&) {
            if (artefact.order == Artefact::Order::append) spoil(artefact.path);
            if (!failure) failure = std::current_exception();
        }
    }
    if (packets_) packets_->flush();
    if (failure) std::rethrow_exception(failure);
    return orders.size();
} catch (const Error&) {
    ++failures_;
    throw;
}

void ArtefactSink::carry_out(const Artefact& artefact) {
    using enum Artefact::Order;
    if (artefact.order == packet) {
        Cursor in{artefact.path};
        const Time time{Microseconds{in.be64()}};
        const auto link = static_cast<LinkType>(in.be16());
        packets_->add(in.rest(), time, link, artefact.bytes);
        return;
    }
    const std::string path{artefact.path};
    std::error_code error;
    if (artefact.order == append) {
        OpenFile file{path, OpenFile::Mode::append};
        file.write(artefact.bytes);
        file.close();
    } else if (artefact.order == replace) {
        replace_file(path, artefact.bytes);
    } else if (forget_if_spoilt(path) || artefact.order == remove ||
               renews_twin(path, artefact.bytes)) {
        std::filesystem::remove(path, error);
    } else {
        std::filesystem::rename(path, artefact.bytes, error);
    }
    if (error) throw Error{"cannot move or remove {}: {}", path, error.message()};
}

std::uint64_t ArtefactSink::give_up(Bytes orders) {
    using enum Artefact::Order;
    std::uint64_t count = 0;
    for (Cursor in{orders}; !in.empty(); ++count) {
        const Artefact artefact = Artefact::read(in);
        if (artefact.order == append) spoil(artefact.path);
        if (artefact.order == rename || artefact.order == remove) forget_if_spoilt(artefact.path);
    }
    return count;
}

void ArtefactSink::spoil(Bytes path) {
    const std::scoped_lock lock{mutex_};
    spoilt_.emplace(path);
}

bool ArtefactSink::forget_if_spoilt(Bytes path) {
    const std::scoped_lock lock{mutex_};
    return spoilt_.erase(std::string{path}) > 0;
}

}  // namespace hornbill
