#include "rules/indicators/search.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "codec/json.h"
#include "rules/indicators/url.h"

namespace hornbill::ioc {

void Search::begin(const Watchlist& watchlist, const PacketContext& context) {
    watchlist_ = &watchlist;
    context_ = &context;
    found_.clear();
    asked_.clear();
    host_ = {};
}

const Sightings& Search::finish() {
    if (found_.empty()) return found_;
    std::ranges::sort(found_);
    found_.erase(std::ranges::unique(found_).begin(), found_.end());
    std::ranges::sort(asked_);
    std::erase_if(found_,
                  [&](const Sighting& each) { return std::ranges::binary_search(asked_, each); });
    return found_;
}

void Search::in_endpoints() {
    const Endpoints& ends = context_->packet.ends;
    const bool has_ports = ends.has_ports();
    watchlist_->find_address(ends.source, has_ports ? ends.source_port : std::uint16_t{0}, found_);
    watchlist_->find_address(ends.destination, has_ports ? ends.destination_port : std::uint16_t{0},
                             found_);
}

void Search::in_file(const File& file) {
    const Digests* digests = file.digests();
    // Feeds list the digest of no bytes by mistake.
    if (digests == nullptr || file.has_gaps() || file.size() == 0) return;
    const auto look_up = [&](Kind kind, const auto& digest) {
        if (!digest) return;
        digits_.clear();
        append_hex(digits_, digest->view());
        watchlist_->find(kind, digits_.view(), found_);
    };
    look_up(Kind::md5, digests->md5);
    look_up(Kind::sha1, digests->sha1);
    look_up(Kind::sha256, digests->sha256);
}

void Search::in_address(Bytes wire) {
    if (wire.size() != 4 && wire.size() != 16) return;
    Cursor in{wire};
    watchlist_->find_address(wire.size() == 4 ? Address::read_v4(in) : Address::read_v6(in),
                             std::nullopt, found_);
}

Bytes Search::normal_host(Bytes host) {
    key_.clear();
    append_host(key_, host);
    return key_;
}

void Search::in_name(Bytes name) { watchlist_->find_name(normal_host(name), found_); }

void Search::in_name_or_address(Bytes host) {
    if (const auto address = address_of_host(host)) {
        watchlist_->find_address(*address, std::nullopt, found_);
    } else {
        in_name(host);
    }
}

// The flow's own alert tells of its server.
void Search::in_host(Bytes host) {
    if (address_of_host(host) != context_->packet.ends.destination) in_name_or_address(host);
}

void Search::except_in_question(Bytes name) {
    if (!found_.empty() && context_->flow->traffic.to_server.packets > 0)
        watchlist_->find_name(normal_host(name), asked_);
}

void Search::note_host(Bytes host) { host_ = host; }

// A request to a proxy has the whole URL.
void Search::in_target(Bytes target) {
    if (!watchlist_->has_urls_on(normal_host(host_))) return;
    append_target(key_, target.starts_with('/') ? cut(target, '#').before : Url{target}.target);
    watchlist_->find_url(key_, found_);
}

void Search::in_link(Bytes link) {
    const Url url{link};
    // Without a path, the host has whatever ends the sentence.
    host_ = first(url.host, url.host.find_last_not_of(".,;:!)") + 1);
    in_name_or_address(host_);
    in_target(url.target.empty() ? "/" : url.target);
}

// RFC 5322, section 3.4, as far as it takes to find the addresses.
void Search::in_mailboxes(Bytes field) {
    while (!field.empty()) {
        const Bytes word = first(field, field.find_first_of(" \t\r\n<>,;:\"()"));
        field = after(field, word.size() + 1);
        const std::size_t at = word.rfind('@');
        if (at == Bytes::npos) continue;
        watchlist_->find(Kind::mailbox, normal_host(word), found_);
        in_name_or_address(after(word, at + 1));
    }
}

void Search::in_subject(Bytes subject) {
    for (; !subject.empty(); subject = cut(subject, ',').after)
        if (Bytes part = trim(cut(subject, ',').before); consume(part, "CN=")) in_name(part);
}

void Search::in_certificate_digest(Bytes digest) {
    key_ = digest;
    std::erase(key_, ':');
    watchlist_->find(Kind::sha1, key_, found_);
}

void Search::in_ja3(Bytes digest) {
    watchlist_->find(Kind::ja3, digest, found_);
    if (found_.empty()) watchlist_->find(Kind::md5, digest, found_);
}

void Search::in_ja4(Bytes fingerprint) {
    watchlist_->find(Kind::ja4, normal_host(fingerprint), found_);
}

void Lookout::describe(const Sighting& sighting, std::string_view rule_message, ByteBuffer& message,
                       ByteBuffer& context) const {
    const std::string_view path = watchlist->file_of(sighting);
    for (const Bytes part : {rule_message, Bytes{": "}, sighting.text, Bytes{" ("},
                             after(path, path.rfind('/') + 1), Bytes{":"}})
        message.append(part);
    append_decimal(message, sighting.line);
    message.append(')');

    JsonWriter json{context};
    json.open("indicator");
    json.text("value", sighting.text);
    json.text("type", name_of(sighting.kind));
    json.text("file", path);
    json.number("line", sighting.line);
    json.close();
}

}  // namespace hornbill::ioc
