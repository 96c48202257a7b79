// Runs one protocol as the engine does, and uses all that the protocol offers to rules and logs.
#pragma once

#include <deque>
#include <map>

#include "checks.h"
#include "config/config.h"
#include "protocol/protocol.h"
#include "testing/fuzz_input.h"

namespace hornbill::fuzz {

// What all inputs of a protocol share.
class ProtocolKit {
public:
    explicit ProtocolKit(const Protocol& tested);

    // For the bits of `FuzzPiece::Setup`.
    const ParserFactory& factory(std::uint8_t setup);

    const Protocol& protocol;
    const Protocol* carried = nullptr;
    std::vector<std::pair<Readiness, TransactionTest>> tests;
    std::vector<std::unique_ptr<Recorder>> recorders;
    std::vector<Describer> describers;

private:
    std::deque<Config> configs_;
    std::map<std::uint8_t, ParserFactory> factories_;
};

class FuzzedFlow final : private RecordSink {
public:
    FuzzedFlow(ProtocolKit& kit, const FuzzPiece& setup);

    void take_turn(const FuzzPiece& turn);
    void close();

    // Checking JSON takes longer than all else.
    void trust_records() { checks_records_ = false; }
    bool is_running() const { return !finished_.to_server || !finished_.to_client; }
    bool is_stream() const { return transport_ == Transport::tcp; }
    const CountedMemory& memory() const { return memory_; }
    std::size_t logged_bytes() const { return logged_bytes_; }

private:
    struct Side {
        std::string unused{};
        std::size_t needed = 0;
        bool has_ended = false;
        std::uint64_t offset = 0;
    };

    void recognise(Direction direction, Bytes bytes);
    void send(Direction direction, Bytes bytes);
    Parsed parse(Direction direction, Bytes bytes);
    void skip(Direction direction, std::uint64_t size);
    void finish(Direction direction);
    void give_up(Direction direction);
    void after_call(Direction direction);

    void inspect(Transaction& transaction, Direction direction, bool final);
    void read_buffers(const Protocol& protocol, const Transaction& transaction, Direction direction,
                      Progress from, Progress to);
    void log(Transaction& transaction, bool final);
    void inspect_and_free(bool final);

    JsonWriter& begin_as(std::string_view type, Direction direction) override;
    void end() override;
    Direction packet_direction() const override { return conversation_.parsing; }

    CountedMemory memory_;
    ProtocolKit& kit_;
    Transport transport_;
    bool is_midstream_;
    Owned<Parser> parser_;
    Conversation conversation_{memory_};
    PerDirection<Side> sides_;
    PerDirection<bool> recognised_, finished_;
    ByteBuffer record_;
    JsonWriter json_{record_};
    std::size_t logged_bytes_ = 0;
    bool checks_records_ = true;
};

}  // namespace hornbill::fuzz
