#include "app/tls/keywords.h"

#include <algorithm>

#include "app/tls/date.h"
#include "app/tls/session.h"
#include "base/error.h"
#include "base/text.h"
#include "protocol/comparison.h"

namespace hornbill::tls {
namespace {

template <typename T>
struct Word {
    std::string_view name;
    T value;
};

constexpr auto tls_version_words = std::to_array<Word<Version>>({
    {"1.0", Version::tls_1_0},
    {"1.1", Version::tls_1_1},
    {"1.2", Version::tls_1_2},
    {"1.3", Version::tls_1_3},
});

constexpr auto ssl_version_words = std::to_array<Word<Version>>({
    {"sslv2", Version::ssl_2},
    {"sslv3", Version::ssl_3},
    {"tls1.0", Version::tls_1_0},
    {"tls1.1", Version::tls_1_1},
    {"tls1.2", Version::tls_1_2},
    {"tls1.3", Version::tls_1_3},
});

// As in Suricata, a connection is never in the state `unknown`.
constexpr auto state_words = std::to_array<Word<std::optional<State>>>({
    {"client_hello", State::client_hello},
    {"server_hello", State::server_hello},
    {"client_keyx", State::client_keyx},
    {"server_keyx", State::server_keyx},
    {"unknown", std::nullopt},
});

template <typename T, std::size_t size>
T look_up(const std::array<Word<T>, size>& words, std::string_view name) {
    std::string names;
    for (const Word<T>& word : words) {
        if (equals_nocase(word.name, name)) return word.value;
        names += (names.empty() ? "" : ", ") + std::string{word.name};
    }
    throw Error{"'{}' is not one of {}", name, names};
}

// The words between any of the separators. There must be one.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> words;
    while (!text.empty()) {
        const std::string_view word = first(text, text.find_first_of(separators));
        if (!word.empty()) words.push_back(word);
        text = after(text, word.size() + 1);
    }
    if (words.empty()) throw Error{"it needs a value"};
    return words;
}

std::string_view word_for(State state) {
    for (const auto& [name, value] : state_words)
        if (value == state) return name;
    return "another state";
}

Version sender_version(const Transaction& transaction, Direction direction, Witness seen) {
    const Version version = as_session(transaction).peers[direction].version;
    if (version != Version::unknown)
        seen.write([&](ByteBuffer& out) { append_version(out, version); });
    return version;
}

constexpr Version final_version(Version version) {
    return is_draft(version) ? Version::tls_1_3 : version;
}

// Without a certificate even a negated test fails.
template <typename Test>
TransactionTest test_certificate(const Test& test) {
    return [test](const Transaction& transaction, Direction direction, Witness seen) {
        const Session& session = as_session(transaction);
        const std::optional<Certificate>& certificate = session.peers[direction].certificate;
        return certificate && test(*certificate, session, seen);
    };
}

TransactionTest test_containment(ByteBuffer Certificate::* field, QuotedText wanted) {
    if (wanted.text.empty()) throw Error{"it needs a value"};
    return test_certificate([field, wanted = std::move(wanted)](const Certificate& certificate,
                                                                const Session&, Witness seen) {
        seen.tell("\"{}\"", (certificate.*field).view());
        return ((certificate.*field).view().find(wanted.text) != Bytes::npos) != wanted.negated;
    });
}

// `DATE`, `<DATE`, `>DATE` or `DATE<>DATE`. Unlike those of integers, these include their ends.
TransactionTest test_date(std::int64_t Certificate::* field, std::string_view argument) {
    std::int64_t earliest = INT64_MIN;
    std::int64_t latest = INT64_MAX;
    if (const std::size_t at = argument.find("<>"); at != std::string_view::npos) {
        earliest = parse_date(first(argument, at));
        latest = parse_date(after(argument, at + 2));
        if (earliest > latest) throw Error{"the range '{}' ends before it starts", argument};
    } else if (consume(argument, "<")) {
        latest = parse_date(argument);
    } else if (consume(argument, ">")) {
        earliest = parse_date(argument);
    } else {
        earliest = latest = parse_date(argument);
    }
    return test_certificate([=](const Certificate& certificate, const Session&, Witness seen) {
        seen.write([&](ByteBuffer& out) { append_date(out, certificate.*field); });
        return certificate.*field >= earliest && certificate.*field <= latest;
    });
}

TransactionTest test_expiry(bool expired, std::string_view argument) {
    if (!argument.empty()) throw Error{"it takes no value"};
    return test_certificate(
        [expired](const Certificate& certificate, const Session& session, Witness seen) {
            seen.write([&](ByteBuffer& out) {
                out.append("valid until ");
                append_date(out, certificate.not_after);
            });
            return (epoch_seconds(session.now) > certificate.not_after) == expired;
        });
}

}  // namespace

TransactionTest compile_tls_version(std::string_view argument) {
    const QuotedText quoted = parse_quoted(argument);
    if (quoted.negated) throw Error{"it cannot be negated, but ssl_version can"};
    const bool exact = quoted.text.starts_with("0x");
    const Version wanted = exact ? static_cast<Version>(parse_number(quoted.text, UINT16_MAX))
                                 : look_up(tls_version_words, quoted.text);
    return [exact, wanted](const Transaction& transaction, Direction direction, Witness seen) {
        const Version version = sender_version(transaction, direction, seen);
        return (exact ? version : final_version(version)) == wanted;
    };
}

TransactionTest compile_ssl_version(std::string_view argument) {
    const bool negated = consume(argument, "!");
    std::vector<Version> listed;
    for (const std::string_view word : split_words(argument, ", \t"))
        listed.push_back(look_up(ssl_version_words, word));
    std::vector<Version> accepted;
    for (const Word<Version>& word : ssl_version_words)
        if ((std::ranges::count(listed, word.value) > 0) != negated) accepted.push_back(word.value);
    return [accepted](const Transaction& transaction, Direction direction, Witness seen) {
        return std::ranges::count(accepted,
                                  final_version(sender_version(transaction, direction, seen))) > 0;
    };
}

TransactionTest compile_ssl_state(std::string_view argument) {
    struct Alternative {
        std::optional<State> state;
        bool negated;
    };
    std::vector<Alternative> alternatives;
    for (std::string_view word : split_words(argument, "|, \t")) {
        const bool negated = consume(word, "!");
        alternatives.push_back({look_up(state_words, word), negated});
    }
    return [alternatives](const Transaction& transaction, Direction, Witness seen) {
        if (seen) seen.tell("{}", word_for(as_session(transaction).state));
        return std::ranges::any_of(alternatives, [&](const Alternative& alternative) {
            return (alternative.state == as_session(transaction).state) != alternative.negated;
        });
    };
}

TransactionTest compile_subject(std::string_view argument) {
    return test_containment(&Certificate::subject, parse_quoted(argument));
}

TransactionTest compile_issuer(std::string_view argument) {
    return test_containment(&Certificate::issuer, parse_quoted(argument));
}

TransactionTest compile_fingerprint(std::string_view argument) {
    const QuotedText quoted = parse_quoted(argument);
    check_fingerprint(quoted.text, false);
    return test_containment(&Certificate::fingerprint, {lowercase(quoted.text), quoted.negated});
}

TransactionTest compile_not_before(std::string_view argument) {
    return test_date(&Certificate::not_before, argument);
}

TransactionTest compile_not_after(std::string_view argument) {
    return test_date(&Certificate::not_after, argument);
}

TransactionTest compile_expired(std::string_view argument) { return test_expiry(true, argument); }

TransactionTest compile_valid(std::string_view argument) { return test_expiry(false, argument); }

TransactionTest compile_chain_length(std::string_view argument) {
    return [test = Comparison{argument, UINT32_MAX}](const Transaction& transaction, Direction,
                                                     Witness seen) {
        return test.holds(seen(as_session(transaction).server().chain.size()));
    };
}

void check_md5(Bytes pattern, bool /*nocase*/) {
    constexpr std::size_t size = 32;
    if (pattern.size() != size ||
        !std::ranges::all_of(pattern, [](char c) { return hex_value(c).has_value(); }))
        throw Error{"'{}' is not an MD5 hash of {} hexadecimal digits", pattern, size};
}

void check_fingerprint(Bytes pattern, bool /*nocase*/) {
    constexpr std::size_t size = 59;
    if (pattern.size() != size || pattern.find(':') == Bytes::npos)
        throw Error{"'{}' is not a SHA-1 fingerprint of 20 bytes with colons between them",
                    pattern};
}

void check_serial(Bytes pattern, bool /*nocase*/) {
    if (pattern.size() > 2 && pattern.find(':') == Bytes::npos)
        throw Error{"the serial number '{}' needs colons between its bytes", pattern};
}

}  // namespace hornbill::tls
