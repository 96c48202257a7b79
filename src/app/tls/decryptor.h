#pragma once

#include <optional>

#include "app/tls/handshake.h"
#include "app/tls/record_keys.h"
#include "protocol/key_store.h"
#include "protocol/parser.h"

namespace hornbill::tls {

// Turns one connection's protected records into its carried stream.
//
// It does not follow the messages that change keys. A record that the present keys do not open is
// tried with those that may come next, and only its authentication decides. So a log that lacks
// some secrets, or has wrong ones beside the right, still gives all that it can.
class Decryptor {
public:
    struct Options {
        const KeyStore& keys;
        Microseconds patience;  // for a secret that may yet come
        std::uint16_t server_port;
    };

    // It keeps the conversation, which must have its session whenever this is called.
    Decryptor(Conversation& conversation, HandshakeReader& handshake, const Options& options);

    // Whether `take` is to get a record of this type.
    bool wants(Direction direction, Content content) const;
    void take(Direction direction, const Sealed& record);
    // Tries the records that wait for their secret.
    void retry(bool is_last_chance);
    // Nothing more of this direction is decrypted.
    void give_up(Direction direction, const CounterRow& reason);

    // Whether certificates may yet come to light.
    bool is_in_handshake(Direction direction) const;
    bool has_given_up() const {
        return carried_.is_cut.to_server && carried_.is_cut.to_client && !carried_.is_waiting;
    }
    bool has_carried() const { return has_carried_; }

private:
    enum class Epoch : std::uint8_t { early, handshake, application };

    struct Side {
        std::optional<RecordKeys> keys;  // that have opened its latest record
        Epoch epoch = Epoch::early;
        std::uint8_t skipped = 0;
        bool has_changed_cipher = false;
        bool has_overflowed = false;  // what was held
    };
    struct Held {
        Direction direction;
        Sealed record;
        ByteBuffer body;
    };

    Session& session() const { return *conversation_.find<Session>(0); }
    const Hello& hello_of(Direction direction) const;
    bool is_tls13() const;
    const Suite* suite() const;
    bool has_last_secret(Direction direction) const;
    bool update_secrets();

    void hold(Direction direction, const Sealed& record);
    // Returns false if it has to wait.
    bool process(Direction direction, const Sealed& record);
    std::optional<Content> open_with_next_keys(Direction direction, const Sealed& record,
                                               ByteBuffer& plain);
    void note_first_use_of_keys();
    void pass_over(Direction direction);
    void carry(Direction direction, ByteBuffer plain);
    void read_handshake(Direction direction, Bytes plain);
    void read_renegotiation(Direction direction, Bytes plain);

    Conversation& conversation_;
    Memory& memory_ = conversation_.memory();
    Carried& carried_ = conversation_.carry();
    HandshakeReader& handshake_;
    Options options_;
    KeyStore::Watch watch_{memory_};
    PerDirection<Side> sides_;
    PerDirection<Owned<Hello>> later_hellos_;  // of a renegotiation
    PoolVector<Held> held_{&memory_};
    std::size_t held_bytes_ = 0;
    Time deadline_;
    bool may_wait_ = true;
    bool has_carried_ = false;
    bool refuses_early_data_ = false;
};

}  // namespace hornbill::tls
