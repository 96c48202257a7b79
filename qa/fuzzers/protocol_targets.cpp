// Two targets for each protocol: NAME plays a conversation, and NAME.flood repeats a part of it.
#include <random>

#include "app/protocols.h"
#include "conversation.h"
#include "targets.h"

namespace hornbill::fuzz {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

void converse(ProtocolKit& kit, Bytes input) {
    const WorkMeter work;
    const std::vector<FuzzPiece> pieces = pieces_of(input);
    FuzzedFlow flow{kit, pieces.front()};
    for (const FuzzPiece& turn : std::span{pieces}.subspan(1)) flow.take_turn(turn);
    flow.close();

    work.require_proportion_to(input.size());
    if (flow.memory().peak() > 8 * mebibyte + 1024 * input.size())
        fail(fmt::format("{} bytes of memory for {} of input", flow.memory().peak(), input.size()));
    if (flow.logged_bytes() > 8 * mebibyte + 4096 * input.size())
        fail(fmt::format("{} bytes of records for {} of input", flow.logged_bytes(), input.size()));
}

// What a flood repeats: a few turns, or one line of a turn. The input's hash chooses them, and two
// bytes that count the repeats, since tables grow only with new keys.
class Refrain {
public:
    // Takes the turns that lead up to it.
    Refrain(std::span<const FuzzPiece> turns, std::size_t hash, FuzzedFlow& flow) : dice_{hash} {
        const std::size_t start = below(turns.size());
        for (const FuzzPiece& turn : turns.first(start)) flow.take_turn(turn);
        turns = turns.subspan(start);
        for (const FuzzPiece& turn : turns.first(std::min(turns.size(), 1 + below(2) * below(5))))
            turns_.emplace_back(turn.tag & (FuzzPiece::from_server | FuzzPiece::gap), turn.bytes);

        auto& [tag, bytes] = turns_.front();
        if (turns_.size() == 1 && flow.is_stream() && below(2) == 0) {
            const std::size_t at = below(bytes.size());
            const std::size_t line = bytes.rfind('\n', at) + 1, end = bytes.find('\n', at + 1);
            const std::size_t from = below(2) == 0 ? line : at;
            flow.take_turn({tag, first(bytes, from)});
            bytes = bytes.substr(from, from == line ? end - from + 1 : 1 + below(16));
        }
        // One acknowledgement can release many messages at once.
        if (turns_.size() == 1 && flow.is_stream() && !bytes.empty() && below(8) == 0)
            while (bytes.size() < 32768) bytes += bytes;
        if (bytes.size() >= 2 && below(2) == 0)
            counter_at_ = below(std::min<std::size_t>(bytes.size() - 1, 96));
    }

    bool is_long() const { return turns_.front().second.size() > 4096; }

    // Returns how many bytes it has sent.
    std::size_t play(FuzzedFlow& flow) {
        if (counter_at_) {
            const std::span counter = std::span{turns_.front().second}.subspan(*counter_at_, 2);
            counter[0] = static_cast<char>(octet(counter[0]) + 1);
            if (counter[0] == 0) counter[1] = static_cast<char>(octet(counter[1]) + 1);
        }
        // A packet has headers too, and the engine has work for each.
        constexpr std::size_t header_size = 40;
        std::size_t sent = 0;
        for (const auto& [tag, bytes] : turns_) {
            flow.take_turn({tag, bytes});
            sent += header_size + bytes.size();
        }
        return sent;
    }

private:
    std::size_t below(std::size_t limit) { return limit == 0 ? 0 : dice_() % limit; }

    std::mt19937_64 dice_;
    std::vector<std::pair<std::uint8_t, std::string>> turns_;
    std::optional<std::size_t> counter_at_;
};

// Doubles the flood for as long as memory or the work for each byte keeps growing. With every
// limit set low, both must soon level off.
void flood(ProtocolKit& kit, Bytes input) {
    std::vector<FuzzPiece> pieces = pieces_of(input);
    if (pieces.size() < 2) return;
    pieces.front().tag |= FuzzPiece::low_limits;
    FuzzedFlow flow{kit, pieces.front()};
    flow.trust_records();
    Refrain refrain{std::span{pieces}.subspan(1), std::hash<Bytes>{}(input), flow};

    const WorkMeter work;
    std::size_t sent = 0, earlier_memory = 0;
    std::chrono::nanoseconds earlier_work{};
    for (std::size_t repeats = refrain.is_long() ? 1 : 8; flow.is_running(); repeats *= 2) {
        const WorkMeter round;
        for (std::size_t i = 0; i < repeats && flow.is_running(); ++i) sent += refrain.play(flow);
        work.require_proportion_to(sent);
        const std::size_t memory = flow.memory().peak();
        // The largest fixed limits are 16 MiB, and a buffer that grows is briefly there twice.
        if (memory > 64 * mebibyte)
            fail(fmt::format("memory has grown to {} bytes after {} of input", memory, sent));
        const bool grows = memory > earlier_memory || round.elapsed() > 3 * earlier_work;
        if (!grows) break;
        earlier_memory = memory;
        earlier_work = round.elapsed();
    }
    flow.close();
    work.require_proportion_to(sent);
}

}  // namespace

void add_protocol_targets(Targets& targets) {
    for (const Protocol* protocol : all_protocols())
        for (const auto run : {converse, flood}) {
            if (run == flood && protocol->configure == nullptr) continue;
            targets[fmt::format("{}{}", protocol->name, run == flood ? ".flood" : "")] = [=] {
                return [run, kit = std::make_shared<ProtocolKit>(*protocol)](Bytes input) {
                    run(*kit, input);
                };
            };
        }
}

}  // namespace hornbill::fuzz
