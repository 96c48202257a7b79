#include "app/http/files.h"

#include "app/common/mime_parameter.h"

namespace hornbill::http {

namespace {

void read_content_range(Exchange& exchange, File& file, RangeCollector& ranges) {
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
    if (name.size() > File::longest_name) exchange.raise("FILE_NAME_TOO_LONG");
    File& file = exchange.open_file(direction, name, exchange.settings.bodies[direction].file);
    if (exchange.message(direction).is_past_limit) file.hide_rest();
    return file;
}

void open_body_file(Exchange& exchange, Direction direction, RangeCollector& ranges) {
    const Bytes disposition = direction == Direction::to_client
                                  ? exchange.response.head.value("Content-Disposition").value_or("")
                                  : Bytes{};
    ByteBuffer name{*exchange.files.get_allocator().resource()};
    const bool is_named = mime::append_file_name(name, disposition, "filename");
    File& file =
        open_file(exchange, direction,
                  is_named ? name.view() : exchange.request.head.view(exchange.request.path));
    if (direction == Direction::to_client) {
        read_content_range(exchange, file, ranges);
    } else if (const std::optional<Bytes> field = exchange.request.head.value("Content-Range")) {
        // An upload in parts (RFC 9110, section 14.5).
        if (BodyRange{*field}.kind == BodyRange::Kind::partial) file.fall_short();
    }
}

File* current_file(Exchange& exchange, Direction direction) {
    for (auto file = exchange.files.rbegin(); file != exchange.files.rend(); ++file) {
        if ((*file)->direction() == direction) return (*file)->closed() ? nullptr : file->get();
    }
    return nullptr;
}

}  // namespace hornbill::http
