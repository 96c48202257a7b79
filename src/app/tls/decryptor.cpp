#include "app/tls/decryptor.h"

#include <algorithm>

#include "app/tls/plain_port.h"
#include "base/cursor.h"

namespace hornbill::tls {
namespace {

constexpr std::size_t most_held_bytes = std::size_t{1} << 20U;
// Of early data and the handshake, if their secrets are missing.
constexpr std::uint8_t most_skipped_records = 64;

Secret::Kind traffic_secret_of(Direction direction) {
    using enum Secret::Kind;
    return direction == Direction::to_server ? client_traffic : server_traffic;
}

Secret::Kind handshake_secret_of(Direction direction) {
    using enum Secret::Kind;
    return direction == Direction::to_server ? client_handshake : server_handshake;
}

}  // namespace

Decryptor::Decryptor(Conversation& conversation, HandshakeReader& handshake, const Options& options)
    : conversation_{conversation}, handshake_{handshake}, options_{options} {
    const bool has_hello = session().client().hello.is_whole;
    if (has_hello) update_secrets();
    if (has_hello && (!watch_.secrets.empty() || options_.keys.may_grow(conversation.serial)))
        return;
    for (const Direction direction : both_directions)
        give_up(direction, has_hello ? EngineLimit{"no_key"} : EngineLimit{"missing_bytes"});
}

const Hello& Decryptor::hello_of(Direction direction) const {
    return later_hellos_[direction] ? *later_hellos_[direction] : session().peers[direction].hello;
}

// Before the server's answer there can only be early data.
bool Decryptor::is_tls13() const {
    const Hello& answer = hello_of(Direction::to_client);
    return !answer.is_whole || answer.version() == Version::tls_1_3;
}

const Suite* Decryptor::suite() const {
    const Hello& answer = hello_of(Direction::to_client);
    if (!answer.is_whole || answer.ciphers.empty()) return nullptr;
    if (answer.version() == Version::tls_1_2) return tls12_suite(answer.ciphers.front());
    return is_tls13() ? tls13_suite(answer.ciphers.front()) : nullptr;
}

// A log gets a direction's secrets in their order, so none is worth waiting for after this one.
bool Decryptor::has_last_secret(Direction direction) const {
    const Suite* chosen = suite();
    return std::ranges::any_of(watch_.secrets, [&](const Secret& secret) {
        if (!is_tls13()) return secret.kind == Secret::Kind::master;
        return secret.kind == traffic_secret_of(direction) &&
               (chosen == nullptr || secret.size == chosen->hash->digest_size);
    });
}

bool Decryptor::update_secrets() {
    return options_.keys.update(watch_, hello_of(Direction::to_server).random.view(),
                                conversation_.serial);
}

bool Decryptor::is_in_handshake(Direction direction) const {
    return !carried_.is_cut[direction] && is_tls13() &&
           sides_[direction].epoch != Epoch::application;
}

void Decryptor::give_up(Direction direction, const CounterRow& reason) {
    if (std::exchange(carried_.is_cut[direction], true)) return;
    sides_[direction].keys.reset();
    conversation_.hit(reason);
    if (carried_.failure == nullptr) carried_.failure = &reason;
}

bool Decryptor::wants(Direction direction, Content content) const {
    return !carried_.is_cut[direction] &&
           (content == Content::application_data ||
            (!is_tls13() &&
             (sides_[direction].has_changed_cipher || content == Content::change_cipher_spec)));
}

void Decryptor::take(Direction direction, const Sealed& record) {
    if (record.content == Content::change_cipher_spec &&
        !std::exchange(sides_[direction].has_changed_cipher, true))
        return;
    if (carried_.is_waiting || !process(direction, record)) hold(direction, record);
}

void Decryptor::hold(Direction direction, const Sealed& record) {
    if (!std::exchange(carried_.is_waiting, true))
        deadline_ = conversation_.now + options_.patience;
    bool& has_overflowed = sides_[direction].has_overflowed;
    const std::size_t size = sizeof(Held) + record.body.size();
    has_overflowed = has_overflowed || held_bytes_ + size > most_held_bytes;
    if (has_overflowed) return;
    held_bytes_ += size;
    held_.push_back({direction, {record.content, record.version, {}}, {memory_, record.body}});
}

void Decryptor::retry(bool is_last_chance) {
    if (!carried_.is_waiting) return;
    may_wait_ = !is_last_chance && conversation_.now < deadline_;
    if (!update_secrets() && may_wait_) return;
    auto next = held_.begin();
    for (; next != held_.end(); ++next) {
        next->record.body = next->body.view();
        if (!process(next->direction, next->record)) break;
        held_bytes_ -= sizeof(Held) + next->body.size();
    }
    held_.erase(held_.begin(), next);
    if (!held_.empty()) return;
    held_.shrink_to_fit();
    carried_.is_waiting = false;
    for (const Direction direction : both_directions)
        if (sides_[direction].has_overflowed) give_up(direction, EngineLimit{"late_key"});
}

bool Decryptor::process(Direction direction, const Sealed& record) {
    if (carried_.is_cut[direction]) return true;
    Side& side = sides_[direction];
    ByteBuffer plain{memory_};
    std::optional<Content> content = side.keys ? side.keys->open(record, plain) : std::nullopt;
    if (!content && suite() == nullptr && hello_of(Direction::to_client).is_whole) {
        for (const Direction each : both_directions)
            give_up(each, EngineLimit{"unsupported_suite"});
        return true;
    }
    if (!content) content = open_with_next_keys(direction, record, plain);
    if (!content) {
        if (may_wait_ && options_.keys.may_grow(conversation_.serial) &&
            !has_last_secret(direction))
            return false;
        pass_over(direction);
    } else if (content == Content::application_data) {
        carry(direction, std::move(plain));
    } else if (content == Content::handshake) {
        is_tls13() ? read_handshake(direction, plain.view())
                   : read_renegotiation(direction, plain.view());
    } else if (content == Content::change_cipher_spec && !is_tls13()) {
        side = {.has_changed_cipher = true, .has_overflowed = side.has_overflowed};
    }
    return true;
}

std::optional<Content> Decryptor::open_with_next_keys(Direction direction, const Sealed& record,
                                                      ByteBuffer& plain) {
    Side& side = sides_[direction];
    std::optional<Content> content;
    const auto opens = [&](RecordKeys keys, Epoch epoch) {
        content = keys.open(record, plain);
        if (!content) return false;
        side.keys = std::move(keys);
        side.epoch = epoch;
        note_first_use_of_keys();
        return true;
    };
    if (side.keys && side.epoch == Epoch::application) {
        if (is_tls13()) opens(side.keys->updated(), Epoch::application);
        return content;
    }
    update_secrets();
    const Suite* chosen = suite();
    const auto opens_tls13 = [&](const Secret& secret, const Suite& with, Epoch epoch) {
        return (!side.keys || side.epoch < epoch) && secret.size == with.hash->digest_size &&
               opens({memory_, with, secret.view()}, epoch);
    };
    const auto opens_with = [&](const Secret& secret) {
        // Early data has the suite of an earlier connection.
        if (secret.kind == Secret::Kind::early && direction == Direction::to_server)
            return std::ranges::any_of(tls13_suites(), [&](const Suite& each) {
                return opens_tls13(secret, each, Epoch::early);
            });
        if (chosen == nullptr) return false;
        if (is_tls13())
            return (secret.kind == handshake_secret_of(direction) &&
                    opens_tls13(secret, *chosen, Epoch::handshake)) ||
                   (secret.kind == traffic_secret_of(direction) &&
                    opens_tls13(secret, *chosen, Epoch::application));
        const Hello& answer = hello_of(Direction::to_client);
        const RecordKeys::Agreement agreement{
            secret.view(), hello_of(Direction::to_server).random.view(), answer.random.view(),
            answer.has(Extension::encrypt_then_mac)};
        return secret.kind == Secret::Kind::master &&
               opens({memory_, *chosen, agreement, direction}, Epoch::application);
    };
    return std::ranges::any_of(watch_.secrets, opens_with) ? content : std::nullopt;
}

void Decryptor::note_first_use_of_keys() {
    constexpr std::size_t most_randoms = 64;
    const Bytes random = hello_of(Direction::to_server).random.view();
    if (!carried_.randoms.view().ends_with(random) &&
        carried_.randoms.size() < most_randoms * random.size())
        carried_.randoms.append(random);
    // The carried stream has a depth of its own.
    conversation_.requests.stream_depth = 0;
}

// A record that nothing opens.
void Decryptor::pass_over(Direction direction) {
    Side& side = sides_[direction];
    if (side.keys && side.epoch == Epoch::application)
        return give_up(direction, EngineLimit{"bad_record"});
    if (!has_last_secret(direction)) return give_up(direction, EngineLimit{"no_key"});
    if (!is_tls13()) return give_up(direction, EngineLimit{"wrong_key"});

    const auto lacks = [&](Secret::Kind kind) {
        return std::ranges::count(watch_.secrets, kind, &Secret::kind) == 0;
    };
    const bool may_be_early = !side.keys && direction == Direction::to_server &&
                              hello_of(direction).has(Extension::early_data) &&
                              lacks(Secret::Kind::early);
    if (!(may_be_early || lacks(handshake_secret_of(direction))) ||
        ++side.skipped > most_skipped_records)
        return give_up(direction, EngineLimit{"wrong_key"});
    conversation_.hit(EngineLimit{"some_keys"});
}

void Decryptor::carry(Direction direction, ByteBuffer plain) {
    const Epoch epoch = sides_[direction].epoch;
    if (plain.empty() || epoch == Epoch::handshake ||
        (epoch == Epoch::early && refuses_early_data_))
        return;
    if (!std::exchange(has_carried_, true))
        carried_.port = plain_port_of(session().server().hello.protocols.find(0).value_or(""),
                                      options_.server_port);
    carried_.pieces.push_back({direction, std::move(plain)});
}

void Decryptor::read_handshake(Direction direction, Bytes plain) {
    if (sides_[direction].epoch != Epoch::handshake) return;
    Session& own = session();
    if (!handshake_.read_decrypted(own, direction, plain)) own.report("INVALID_HANDSHAKE_MESSAGE");
    own.notes.changed = {true, true};
    // The client will send again what the server has not taken (RFC 8446, section 4.2.10).
    if (handshake_.refuses_early_data() && !std::exchange(refuses_early_data_, true) &&
        has_carried_)
        carried_.pieces.push_back({direction, ByteBuffer{memory_}});
}

// RFC 5746. Its hellos decide the keys after the next ChangeCipherSpec.
void Decryptor::read_renegotiation(Direction direction, Bytes plain) {
    constexpr PerDirection<std::uint8_t> hello_types{1, 2};
    Cursor in{plain};
    if (in.u8() != hello_types[direction]) return;
    const bool is_client = direction == Direction::to_server;
    auto hello = make_owned<Hello>(memory_, memory_);
    hello->read(is_client ? Role::client : Role::server, in.take(in.be24()));
    if (!hello->is_whole || (!is_client && hello->version() != Version::tls_1_2)) return;
    later_hellos_[direction] = std::move(hello);
    if (!is_client) return;
    watch_ = KeyStore::Watch{memory_};
    may_wait_ = true;
}

}  // namespace hornbill::tls
