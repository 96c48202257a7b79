// The files, names and URLs of a log. Flows that alerted have room of their own.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "commands/report/alert_list.h"

namespace hornbill::report {

class Inventory {
public:
    Inventory() = default;
    explicit Inventory(const AlertList& alerts);

    void add(const Event& event);

    // The bytes that a part of a list has taken, and the records that found it full.
    struct Room {
        std::size_t used = 0;
        std::uint64_t left_out = 0;
    };
    struct Rooms {
        Room alerted, quiet;
    };
    const Rooms& file_rooms() const { return file_rooms_; }
    const Rooms& name_rooms() const { return name_rooms_; }
    void write(JsonWriter& out, std::int64_t origin) const;

private:
    struct Sighting {
        std::optional<std::int64_t> time;
        std::optional<std::uint64_t> flow;
        Texts::Id capture;
        bool is_decrypted;
    };
    struct File {
        Sighting seen;
        std::optional<std::uint64_t> transaction, size;
        Texts::Id source, destination, protocol, name, url, type, sha256, sha1, md5;
        bool is_whole;
    };
    // Flows that did not alert share a row.
    struct Request {
        Texts::Id protocol, name, url, client, server;
        std::optional<std::uint64_t> alerted_flow;
        auto operator<=>(const Request&) const = default;
    };
    struct Requests {
        Sighting first;
        std::uint64_t count;
    };

    Sighting sighting_of(const Event& event);
    void add_file(const Event& event, Room& room);
    void add_request(const Event& event, bool has_alerted);

    std::unordered_set<std::uint64_t> alerted_flows_;
    Texts texts_;
    std::vector<File> files_;
    std::map<Request, Requests> requests_;
    Rooms file_rooms_, name_rooms_;
};

}  // namespace hornbill::report
