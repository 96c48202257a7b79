// The SSLKEYLOGFILE format (RFC 9850).
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace hornbill {

struct Secret {
    enum class Kind : std::uint8_t {
        master,  // of TLS 1.2
        early,
        client_handshake,
        server_handshake,
        client_traffic,
        server_traffic,
    };

    Bytes view() const { return {bytes.data(), size}; }
    bool operator==(const Secret&) const = default;

    Kind kind{};
    std::uint8_t size = 0;
    std::array<char, 48> bytes{};
};

struct KeyLine {
    static constexpr std::size_t random_size = 32;

    Bytes connection() const { return {random.data(), random.size()}; }
    // With its line feed.
    std::string text() const;
    bool operator==(const KeyLine&) const = default;

    std::array<char, random_size> random{};  // of the ClientHello
    Secret secret;
};

// Reads a log that comes in pieces, in ASCII, UTF-8 or UTF-16 and with any line ends.
class KeyLogReader {
public:
    // The secrets of the lines that these bytes complete.
    std::vector<KeyLine> read(Bytes bytes);
    // That of an unfinished last line, if it has one as it is. The line may still go on.
    std::vector<KeyLine> peek() const;

    std::size_t secrets() const { return secrets_; }
    // Lines that are neither blank, a comment nor a secret. Their text must not be shown.
    std::size_t bad_lines() const { return bad_lines_; }
    std::size_t first_bad_line() const { return first_bad_line_; }

private:
    void take(Bytes line, std::vector<KeyLine>& found);

    std::string unfinished_;
    std::size_t line_feeds_ = 0, secrets_ = 0, bad_lines_ = 0, first_bad_line_ = 0;
};

}  // namespace hornbill
