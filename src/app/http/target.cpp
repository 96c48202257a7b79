#include "app/http/target.h"

#include <algorithm>

#include "app/http/uri.h"

namespace hornbill::http {

namespace {

// Returns where the part starts.
std::size_t append_decoded(ByteBuffer& out, Bytes part, const UriSettings& settings) {
    const std::size_t start = out.size();
    out.append(part);
    decode_escapes(out, start, settings);
    return start;
}

void append_scheme_and_credentials(ByteBuffer& out, const UriParts& parts,
                                   const UriSettings& settings) {
    if (parts.scheme) {
        const std::size_t start = out.size();
        out.append(*parts.scheme);
        make_lowercase(out, start);
        out.append("://");
    }
    if (parts.credentials) {
        const Halves user = cut(*parts.credentials, ':');
        append_decoded(out, user.before, settings);
        out.append(':');
        append_decoded(out, user.after, settings);
        out.append('@');
    }
}

void append_uri_host(Exchange& exchange, const Authority& authority) {
    Request& request = exchange.request;
    ByteBuffer& out = request.head.derived();
    const std::size_t start = append_decoded(out, authority.host, exchange.settings.uri);
    make_lowercase(out, start);
    while (out.size() > start && out.view().ends_with('.')) out.truncate(out.size() - 1);
    request.uri_host = request.head.derived_since(start);
    request.port = authority.port_number();

    const bool bad_port = authority.port && !authority.port->empty() && !request.port;
    if (bad_port) exchange.raise_for_rules("INVALID_AUTHORITY_PORT");
    if (bad_port || !is_valid_host(request.head.view(request.uri_host)))
        exchange.raise("REQUEST_URI_HOST_INVALID");
}

void append_path_and_query(Exchange& exchange, const UriParts& parts) {
    const UriSettings& settings = exchange.settings.uri;
    Head& head = exchange.request.head;
    ByteBuffer& out = head.derived();
    const std::size_t start = out.size();
    out.append(parts.path);
    normalise_path(out, start, settings);
    bool encoded_twice = settings.decode_path_twice && decode_escapes(out, start, settings);
    if (!parts.path.empty()) exchange.request.path = head.derived_since(start);

    if (parts.query) {
        out.append('?');
        const std::size_t query = append_decoded(out, *parts.query, settings);
        if (settings.decode_query_twice && decode_escapes(out, query, settings))
            encoded_twice = true;
    }
    if (parts.fragment) {
        out.append('#');
        append_decoded(out, *parts.fragment, settings);
    }
    if (encoded_twice) exchange.raise("DOUBLE_ENCODED_URI");
}

// The part of the Host field that is the host, in lower case.
Extent lowercase_host(Head& head, Extent field, Bytes host) {
    const Extent sent = head.locate(host, field.source);
    if (std::ranges::none_of(host, is_upper)) return sent;
    const std::size_t start = head.derived().size();
    head.derive(sent);
    make_lowercase(head.derived(), start);
    return head.derived_since(start);
}

}  // namespace

void normalise_target(Exchange& exchange) {
    const UriSettings& settings = exchange.settings.uri;
    Request& request = exchange.request;
    Head& head = request.head;
    Bytes sent = head.view(request.raw_uri);
    UriParts parts;
    if (request.kind == Method::connect) {
        parts.authority = take_authority(sent);
    } else if (is_normal_already(sent, settings)) {
        request.uri = request.raw_uri;
        request.path = head.locate(cut(sent, '?').before);
        return;
    } else {
        parts = split_uri(sent);
    }

    std::size_t start = head.derived().size();
    if (settings.include_authority) append_scheme_and_credentials(head.derived(), parts, settings);
    if (parts.authority) append_uri_host(exchange, *parts.authority);
    if (!settings.include_authority) start = head.derived().size();
    append_path_and_query(exchange, parts);
    if (head.derived().size() > start) request.uri = head.derived_since(start);
}

NamedSet<event_names> resolve_host(Exchange& exchange, std::uint16_t server_port) {
    Request& request = exchange.request;
    NamedSet<event_names> faults;
    request.host = request.uri_host;
    const Head::Field* const field = request.head.field("Host");
    if (field == nullptr) {
        if (request.version_number == Version::Number::v1_1) faults.raise("MISSING_HOST_HEADER");
        return faults;
    }

    Bytes text = request.head.view(field->value);
    const std::optional<Authority> named = take_authority(text);
    const std::optional<std::uint16_t> port = named ? named->port_number() : std::nullopt;
    const bool bad_port = named && named->port && !port;
    if (bad_port) exchange.raise_for_rules("INVALID_SERVER_PORT_IN_REQUEST");
    if (named && (bad_port || !is_valid_host(named->host) || (!port && !text.empty())))
        faults.raise("REQUEST_HEADER_HOST_INVALID");

    if (const std::optional<Bytes> in_uri = request.head[request.uri_host]) {
        const bool ports_differ = named && named->port && request.port && request.port != port;
        if (!named || !equals_nocase(*in_uri, named->host) || ports_differ)
            faults.raise("HOST_HEADER_AMBIGUOUS");
    } else if (named) {
        request.host = lowercase_host(request.head, field->value, named->host);
        request.port = port;
        if (port && *port != server_port)
            exchange.raise_for_rules("REQUEST_SERVER_PORT_TCP_PORT_MISMATCH");
    }
    return faults;
}

}  // namespace hornbill::http
