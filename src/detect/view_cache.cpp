#include "detect/view_cache.h"

namespace hornbill {

ViewCache::ViewCache(const RuleContext& context, Toolbox& tools, DetectCounters& counters)
    : entries_(context.view_count()), tools_{tools}, counters_{counters} {
    if (context.demand.files.type) typer_.emplace(context.run.magic_database);
}

ByteBuffer& ViewCache::Entry::fresh_storage() {
    if (storage_used == storage.size()) storage.emplace_back();
    storage[storage_used].clear();
    return storage[storage_used++];
}

bool ViewCache::needs_building(Entry& entry) const {
    if (std::exchange(entry.generation, generation_) == generation_) return false;
    entry.windows.clear();
    entry.storage_used = 0;
    return true;
}

void ViewCache::transform(const View& view, Entry& entry) {
    if (view.transforms.empty()) return;
    const std::uint64_t earlier_give_ups = tools_.regex.give_ups();
    for (const Transform& apply : view.transforms) {
        for (Window& window : entry.windows)
            if (ByteBuffer& out = entry.fresh_storage(); apply(window.bytes, out, tools_))
                window.bytes = out.view();
    }
    // Rules share a view, so none of them is to blame.
    counters_["unseen.pcre_limit"] += tools_.regex.give_ups() - earlier_give_ups;
}

std::span<const Window> ViewCache::of_packet(const View& view, const Packet& packet) {
    Entry& entry = entries_[view.id].to_server;
    if (!needs_building(entry)) return entry.windows;
    if (const auto bytes = view.buffer->packet->read(packet, entry.fresh_storage()))
        entry.windows.push_back({*bytes});
    transform(view, entry);
    return entry.windows;
}

std::span<const Window> ViewCache::of_frame(const View& view, std::span<const Window> windows) {
    Entry& entry = entries_[view.id].to_server;
    if (!needs_building(entry)) return entry.windows;
    entry.windows.assign(windows.begin(), windows.end());
    transform(view, entry);
    return entry.windows;
}

std::span<const Window> ViewCache::of_transaction(const View& view, const Place& place,
                                                  Transaction& transaction, Direction direction,
                                                  bool flow_ends, bool whole) {
    Entry& entry = entries_[view.id][direction];
    if (!needs_building(entry)) return entry.windows;
    const auto add_body = [&](const Body* body) {
        if (body == nullptr || body->direction() != direction || body->size() == 0) return;
        const auto window = whole ? Window{body->kept(), body->size() - body->kept().size()}
                                  : body->window(flow_ends);
        if (window) entry.windows.push_back(*window);
    };
    const StickyBuffer& row = *place.buffer;
    // A scan that is put off still shows the names of the files that are under way.
    const bool is_deferring = !flow_ends && transaction.notes.pace[direction].is_behind();
    if (row.shape == StickyBuffer::Shape::body) {
        add_body(transaction.body(direction));
    } else if (row.shape == StickyBuffer::Shape::files) {
        for (const Owned<File>& file : transaction.files) {
            add_body(file->unpacked_if_due(flow_ends || whole));
            if (!file->is_all_unpacked) add_body(&file->content);
        }
    } else if (row.shape == StickyBuffer::Shape::file_names) {
        for (const Owned<File>& file : transaction.files) {
            if (file->direction() != direction || (is_deferring && file->is_done_with())) continue;
            entry.windows.push_back({file->name.view()});
            bytes_read_whole_ += sizeof(Window) + file->name.size();
        }
    } else if (row.shape == StickyBuffer::Shape::file_types) {
        for (const Owned<File>& file : transaction.files)
            if (file->direction() == direction && !file->is_done_with())
                if (const auto type = typer_->type_of(*file)) entry.windows.push_back({*type});
    } else if (const Transaction* source = place.within(transaction, direction)) {
        while (const auto bytes =
                   row.read(*source, {direction, entry.windows.size(), entry.fresh_storage()})) {
            entry.windows.push_back({*bytes});
            bytes_read_whole_ += sizeof(Window) + bytes->size();
            if (row.shape == StickyBuffer::Shape::single) break;
        }
    }
    transform(view, entry);
    return entry.windows;
}

}  // namespace hornbill
