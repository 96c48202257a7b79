#include "app/http/files.h"

namespace hornbill::http {

namespace {

constexpr std::size_t longest_file_name = 4096;

void read_content_range(Exchange& exchange, File& file, RangeJoiner& ranges) {
    const std::optional<Bytes> field = exchange.response.head.value("Content-Range");
    if (!field) return;
    const BodyRange range{*field};
    if (range.kind == BodyRange::Kind::invalid) exchange.raise("RANGE_INVALID");
    if (range.kind != BodyRange::Kind::partial) return;
    file.range = {range.first, range.last};
    if (const std::optional<Bytes> host = exchange.request.head[exchange.request.host])
        ranges.begin(exchange, *host, file.name.view(), range);
}

}  // namespace

File& open_file(Exchange& exchange, Direction direction, Bytes name) {
    if (name.size() > longest_file_name) exchange.raise("FILE_NAME_TOO_LONG");
    return exchange.open_file(direction, name, exchange.settings.bodies[direction].file);
}

void open_body_file(Exchange& exchange, Direction direction, RangeJoiner& ranges) {
    std::optional<Bytes> name;
    if (direction == Direction::to_client) {
        if (const auto disposition = exchange.response.head.value("Content-Disposition"))
            name = find_parameter(*disposition, "filename");
    }
    if (!name) name = exchange.request.head[exchange.request.path];
    if (!name) return;
    File& file = open_file(exchange, direction, *name);
    if (direction == Direction::to_client) read_content_range(exchange, file, ranges);
}

File* current_file(Exchange& exchange, Direction direction) {
    for (auto file = exchange.files.rbegin(); file != exchange.files.rend(); ++file) {
        const Body& content = (*file)->content;
        if (content.direction() == direction) return content.closed() ? nullptr : file->get();
    }
    return nullptr;
}

}  // namespace hornbill::http
