// Request targets and hosts: their parts, and what a server makes of them.
#pragma once

#include <cstdint>
#include <optional>

#include "app/http/settings.h"

namespace hornbill::http {

struct Authority {
    Bytes host;
    std::optional<Bytes> port;

    // None if it is not from 1 to 65535.
    std::optional<std::uint16_t> port_number() const;
};

// Takes `host` or `host:port` off the front.
std::optional<Authority> take_authority(Bytes& text);
bool is_valid_host(Bytes host);

struct UriParts {  // RFC 3986, 3
    std::optional<Bytes> scheme, credentials;
    std::optional<Authority> authority;
    Bytes path;
    std::optional<Bytes> query, fragment;
};

UriParts split_uri(Bytes uri);

// Whether the URI is a path, with or without a query, that normalising would leave as it is.
bool is_normal_already(Bytes uri, const UriSettings& settings);

// These three work in place on the bytes of `text` from `start` on, which never grow.

// Undoes escapes anywhere but in a path. Returns whether that made it shorter.
bool decode_escapes(ByteBuffer& text, std::size_t start, const UriSettings& settings);
// Undoes escapes and UTF-8, and resolves separators and dot segments.
void normalise_path(ByteBuffer& text, std::size_t start, const UriSettings& settings);
void make_lowercase(ByteBuffer& text, std::size_t start);

}  // namespace hornbill::http
