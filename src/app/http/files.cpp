#include "app/http/files.h"

namespace hornbill::http {

namespace {

constexpr std::size_t longest_file_name = 4096;

void read_content_range(Exchange& exchange, File& file) {
    const std::optional<Bytes> field = exchange.response.head.value("Content-Range");
    if (!field) return;
    const std::optional<ContentRange> range = parse_content_range(*field);
    const ContentRange known = range.value_or(ContentRange{});
    const std::uint64_t start = known.start.value_or(0);
    const std::uint64_t end = known.end.value_or(0);
    const std::uint64_t size = known.size.value_or(0);
    if (range && (end == 0 || size == 0)) return;
    if (!range || start > end || end >= size) {
        exchange.raise("RANGE_INVALID");
    } else if (start != 0 || end != size - 1) {
        file.range = {start, end};
    }
}

}  // namespace

File& open_file(Exchange& exchange, Direction direction, Bytes name) {
    if (name.size() > longest_file_name) exchange.raise("FILE_NAME_TOO_LONG");
    return exchange.open_file(direction, name, exchange.settings.bodies[direction].file);
}

void open_body_file(Exchange& exchange, Direction direction) {
    std::optional<Bytes> name;
    if (direction == Direction::to_client) {
        if (const auto disposition = exchange.response.head.value("Content-Disposition"))
            name = find_parameter(*disposition, "filename");
    }
    if (!name) name = exchange.request.head[exchange.request.path];
    if (!name) return;
    File& file = open_file(exchange, direction, *name);
    if (direction == Direction::to_client) read_content_range(exchange, file);
}

File* current_file(Exchange& exchange, Direction direction) {
    for (auto file = exchange.files.rbegin(); file != exchange.files.rend(); ++file) {
        const Body& content = (*file)->content;
        if (content.direction() == direction) return content.closed() ? nullptr : file->get();
    }
    return nullptr;
}

}  // namespace hornbill::http
