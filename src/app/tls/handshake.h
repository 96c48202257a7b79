// The handshake protocol (RFC 5246, section 7.4), in the clear or decrypted.
#pragma once

#include "app/tls/session.h"

namespace hornbill::tls {

class HandshakeReader {
public:
    // Of a longer hello or list of certificates only this much is read, with an event.
    static constexpr std::size_t longest_message = std::size_t{256} << 10U;

    HandshakeReader(Memory& memory, bool computes_ja3)
        : memory_{memory},
          messages_{Message{memory}, Message{memory}},
          computes_ja3_{computes_ja3} {}

    // Takes the body of a record, in which messages may start and end anywhere. Returns false if
    // it is not a handshake.
    bool read(Session& session, Direction direction, Bytes fragment);
    // The same for one that TLS 1.3 has encrypted (RFC 8446, sections 4.3 and 4.4).
    bool read_decrypted(Session& session, Direction direction, Bytes fragment) {
        is_decrypted_ = true;
        return read(session, direction, fragment);
    }
    bool refuses_early_data() const { return refuses_early_data_; }

    // Whether the certificates that a log should show have been seen.
    bool has_certificates(const Session& session) const {
        return (certificate_requested_ ? session.client() : session.server())
            .certificate.has_value();
    }

private:
    enum class Type : std::uint8_t;

    // The message that one direction is in.
    struct Message {
        explicit Message(Memory& memory) : body{memory} {}

        ByteBuffer body;  // only for one that we read and that spans records
        std::uint32_t missing = 0;
        std::uint8_t header_size = 0;  // how much of it has been seen
        Type type{};
        bool is_read = false;
        bool is_cut = false;
    };

    bool is_known(Type type) const;
    static bool read_header(Message& message, Bytes& fragment);
    bool should_read(Type type) const;

    void finish_message(Session& session, Direction direction, Bytes body);
    void read_hello(Session& session, Direction direction, Role role, Bytes body);
    void read_certificates(Session& session, Direction direction, Bytes body);
    void read_compressed_certificates(Session& session, Direction direction, Bytes body);
    void read_encrypted_extensions(Session& session, Bytes body);

    Memory& memory_;
    PerDirection<Message> messages_;
    PerDirection<bool> sent_certificates_;
    bool certificate_requested_ = false;
    bool is_decrypted_ = false;
    bool refuses_early_data_ = false;
    bool computes_ja3_;
};

}  // namespace hornbill::tls
