#include "output/sinks/artefact_sink.h"

#include "base/error.h"

namespace hornbill {
namespace {

bool ends_a_file(const Artefact& artefact) {
    return artefact.order == Artefact::Order::rename || artefact.order == Artefact::Order::remove;
}

}  // namespace

std::size_t ArtefactSink::offer(Bytes orders) try {
    writer_.write(without_spoilt_files(orders));
    return orders.size();
} catch (const Error&) {
    ++failures_;
    throw;
}

std::uint64_t ArtefactSink::give_up(Bytes orders) {
    const std::scoped_lock lock{mutex_};
    std::uint64_t count = 0;
    for (Cursor in{orders}; !in.empty(); ++count) {
        const Artefact artefact = Artefact::read(in);
        if (artefact.order == Artefact::Order::append) spoilt_.emplace(artefact.path);
        if (ends_a_file(artefact)) spoilt_.erase(std::string{artefact.path});
    }
    return count;
}

Bytes ArtefactSink::without_spoilt_files(Bytes orders) {
    const std::scoped_lock lock{mutex_};
    if (spoilt_.empty()) return orders;
    amended_.clear();
    for (Cursor in{orders}; !in.empty();) {
        Artefact artefact = Artefact::read(in);
        if (ends_a_file(artefact) && spoilt_.erase(std::string{artefact.path}) > 0)
            artefact.order = Artefact::Order::remove;
        artefact.write(amended_);
    }
    return amended_.view();
}

}  // namespace hornbill
