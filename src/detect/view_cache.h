#pragma once

#include <span>
#include <vector>

#include "detect/counters.h"
#include "protocol/file_typer.h"
#include "rules/rule_context.h"

namespace hornbill {

// Builds a buffer, with its transforms, when the first rule asks for it, and keeps it for the rest.
class ViewCache {
public:
    ViewCache(const RuleContext& context, Toolbox& tools, DetectCounters& counters);

    // Before each packet and each transaction.
    void forget() {
        ++generation_;
        bytes_read_whole_ = 0;
    }
    // The size of the transaction's buffers that have been built since, without its bodies.
    std::size_t bytes_read_whole() const { return bytes_read_whole_; }

    // Each instance that can be inspected now.
    std::span<const Window> of_packet(const View& view, const Packet& packet);
    std::span<const Window> of_frame(const View& view, std::span<const Window> windows);
    // With `whole`, bodies come as far as they are kept, whether or not they have been inspected.
    std::span<const Window> of_transaction(const View& view, const Place& place,
                                           Transaction& transaction, Direction direction,
                                           bool flow_ends, bool whole);

private:
    struct Entry {
        std::uint64_t generation = 0;
        std::vector<Window> windows;
        std::vector<ByteBuffer> storage;
        std::size_t storage_used = 0;

        ByteBuffer& fresh_storage();
    };

    // Empties the entry, unless it is current.
    bool needs_building(Entry& entry) const;
    void transform(const View& view, Entry& entry);

    std::vector<PerDirection<Entry>> entries_;
    Toolbox& tools_;
    DetectCounters& counters_;
    std::optional<FileTyper> typer_;
    std::uint64_t generation_ = 1;
    std::size_t bytes_read_whole_ = 0;
};

}  // namespace hornbill
