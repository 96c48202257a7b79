#include "output/sinks/artefact_writer.h"

#include <filesystem>

#include "base/error.h"
#include "base/file.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

void make_directory(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) throw Error{"cannot make the directory {}: {}", path.native(), error.message()};
}

}  // namespace

ArtefactWriter::ArtefactWriter(const OutputSettings& settings) {
    for (const std::string& directory : settings.directories) make_directory(directory);
    if (settings.packet_log) packets_.emplace(*settings.packet_log);
}

void ArtefactWriter::write(Bytes orders) {
    std::exception_ptr failure;
    for (Cursor in{orders}; !in.empty();) {
        const Artefact artefact = Artefact::read(in);
        try {
            carry_out(artefact);
        } catch (const Error&) {
            if (artefact.order == Artefact::Order::append) spoilt_.emplace(artefact.path);
            if (!failure) failure = std::current_exception();
        }
    }
    if (packets_) packets_->flush();
    if (failure) std::rethrow_exception(failure);
}

void ArtefactWriter::carry_out(const Artefact& artefact) {
    using enum Artefact::Order;
    if (artefact.order == packet) {
        Cursor in{artefact.path};
        const Time time{Microseconds{in.be64()}};
        packets_->add(time, static_cast<LinkType>(in.be16()), artefact.bytes);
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
    } else if (spoilt_.erase(path) > 0 || artefact.order == remove) {
        fs::remove(path, error);
    } else {
        fs::rename(path, artefact.bytes, error);
    }
    if (error) throw Error{"cannot move or remove {}: {}", path, error.message()};
}

void ArtefactWriter::close() {
    if (packets_) packets_->close();
}

}  // namespace hornbill
