#include "app/nfs/recognition.h"

#include "app/nfs/rpc.h"

namespace hornbill::nfs {
namespace {

// A record mark and the header of a reply without a verifier.
constexpr std::size_t signature_size = 28;
constexpr std::size_t shortest_reply = 24;
// A flow that has only the ping with which a client checks for a server is not NFS to Suricata.
constexpr PerDirection<std::size_t> shortest_datagram{48, 32};

// A call of NFS, or a reply that accepts a call of any program.
std::optional<Direction> sense_direction(Xdr in) {
    in.word();  // xid
    const MessageType type{in.word()};
    if (type == MessageType::reply) {
        const bool is_accepted = in.word() == 0 && Flavor{in.word()} <= Flavor::gss;
        // A verifier may go on beyond the bytes. If there is none, the status can be checked.
        const std::uint32_t verifier_size = in.word();
        const bool is_sound = verifier_size == 0 ? in.word() == 0 : verifier_size <= 400;
        return is_accepted && is_sound && !in.failed() ? std::optional{Direction::to_client}
                                                       : std::nullopt;
    }
    if (type != MessageType::call || in.word() != 2 || in.word() != nfs_program)
        return std::nullopt;
    const std::uint32_t version = in.word();
    return version >= 2 && version <= 4 ? std::optional{Direction::to_server} : std::nullopt;
}

bool is_sound(RecordMark mark) {
    return mark.length >= shortest_reply && mark.length <= longest_message;
}

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    Xdr in{sample.bytes};
    if (sample.transport == Transport::tcp) {
        if (!is_sound(RecordMark::read(in)) && !in.failed()) return Recognition::no;
        if (sample.bytes.size() < signature_size) return Recognition::undecided;
    }
    const std::optional<Direction> direction = sense_direction(in);
    if (!direction) return Recognition::no;
    if (sample.transport == Transport::udp &&
        sample.bytes.size() < shortest_datagram[sample.direction])
        return Recognition::undecided;
    return direction == sample.direction ? Recognition::yes : Recognition::reversed;
}

std::size_t find_record(Bytes bytes, Direction direction) {
    for (std::size_t at = 0; at + signature_size <= bytes.size(); ++at) {
        Xdr in{after(bytes, at)};
        const RecordMark mark = RecordMark::read(in);
        if (mark.is_last && is_sound(mark) && sense_direction(in) == direction) return at;
    }
    return bytes.size();
}

}  // namespace hornbill::nfs
