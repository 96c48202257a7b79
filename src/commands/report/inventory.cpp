#include "commands/report/inventory.h"

#include "commands/report/row.h"

namespace hornbill::report {
namespace {

constexpr std::size_t row_bytes = 70;  // on the page, without the texts

}  // namespace

Inventory::Inventory(const AlertList& alerts) {
    for (const AlertList::Alert& alert : alerts.rows())
        if (alert.flow) alerted_flows_.insert(*alert.flow);
}

void Inventory::add(const Event& event) {
    const std::optional<std::uint64_t> flow = event.flow();
    const bool has_alerted = flow && alerted_flows_.contains(*flow);
    if (event.type == "fileinfo")
        add_file(event, has_alerted ? file_rooms_.alerted : file_rooms_.quiet);
    if (event.is_request()) add_request(event, has_alerted);
}

Inventory::Sighting Inventory::sighting_of(const Event& event) {
    return {event.time(), event.flow(), texts_.add(event.capture()), event.is_decrypted()};
}

void Inventory::add_file(const Event& event, Room& room) {
    if (room.used >= limits::list_bytes) {
        ++room.left_out;
        return;
    }
    const std::size_t before = texts_.bytes();
    const JsonView file = event.json.object("fileinfo");
    const auto id_of = [&](std::string_view key) {
        return texts_.add(abridged_text(file.text(key)));
    };
    // The record goes the file's way, so without a host name it does not say who the server is.
    const bool has_url = !event.json.object("http").raw("hostname").empty();
    files_.push_back({.seen = sighting_of(event),
                      .transaction = event.transaction(),
                      .size = file.number("size"),
                      .source = texts_.add(event.source()),
                      .destination = texts_.add(event.destination()),
                      .protocol = texts_.add(event.protocol()),
                      .name = id_of("filename"),
                      .url = has_url ? texts_.add(event.url()) : 0,
                      .type = id_of("magic"),
                      .sha256 = id_of("sha256"),
                      .sha1 = id_of("sha1"),
                      .md5 = id_of("md5"),
                      .is_whole = file.word("state") == "CLOSED" && file.raw("gaps") != "true"});
    room.used += row_bytes + texts_.bytes() - before;
}

void Inventory::add_request(const Event& event, bool has_alerted) {
    const std::string name = event.name();
    const std::string url = event.url();
    if (name.empty() && url.empty()) return;
    Room& room = has_alerted ? name_rooms_.alerted : name_rooms_.quiet;
    const bool is_full = room.used >= limits::list_bytes;
    const std::size_t before = texts_.bytes();
    bool is_new = false;
    const auto id_of = [&](Bytes text) {
        const Texts::Id id = is_full ? texts_.find(text) : texts_.add(text);
        is_new = is_new || (id == 0 && !text.empty());
        return id;
    };
    const Request request{
        id_of(event.type),     id_of(name),           id_of(url),
        id_of(event.client()), id_of(event.server()), has_alerted ? event.flow() : std::nullopt};
    if (const auto known = requests_.find(request); !is_new && known != requests_.end()) {
        ++known->second.count;
    } else if (is_full) {
        ++room.left_out;
    } else {
        requests_.emplace(request, Requests{sighting_of(event), 1});
        room.used += row_bytes + texts_.bytes() - before;
    }
}

void Inventory::write(JsonWriter& out, std::int64_t origin) const {
    const auto write_sighting = [&](const Sighting& seen, const auto&... cells) {
        write_row(out, since(origin, seen.time), seen.flow, seen.capture, seen.is_decrypted,
                  cells...);
    };
    out.open("inventory");
    texts_.write(out);
    out.open_array("files");
    for (const File& file : files_)
        write_sighting(file.seen, file.source, file.destination, file.protocol, file.name, file.url,
                       file.transaction, file.size, file.type, file.sha256, file.sha1, file.md5,
                       file.is_whole);
    out.close_array();
    out.open_array("requests");
    for (const auto& [request, made] : requests_)
        write_sighting(made.first, request.client, request.server, request.protocol, request.name,
                       request.url, made.count);
    out.close_array();
    out.close();
}

}  // namespace hornbill::report
