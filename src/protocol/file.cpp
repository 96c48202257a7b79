#include "protocol/file.h"

namespace hornbill {
namespace {

// libmagic can tell most types from the smaller size, and is slow on more than the larger.
constexpr std::size_t smallest_sample = 512;
constexpr std::size_t largest_sample = 8192;

}  // namespace

File::File(Memory& memory, Direction direction, Bytes file_name, const Settings& settings)
    : name{memory, first(file_name, longest_name)},
      content{memory, direction, settings.content},
      notes{memory},
      sample_{memory},
      needs_sample_{settings.needs.type},
      must_be_whole_{settings.needs.whole} {
    if (settings.needs.digests.any())
        digests_ = make_owned<Digests>(memory, settings.needs.digests);
    if (!settings.needs.storage) notes.storage = Notes::Storage::unwanted;
}

void File::append(Bytes bytes) {
    if (closed()) return;
    if (is_hidden_) {
        unseen_ += bytes.size();
    } else {
        content.append(bytes);
        is_all_unpacked = false;
    }
    if (digests_) digests_->add(bytes);
    if (needs_sample_) sample_.append(first(bytes, largest_sample - sample_.size()));
    if (notes.storage != Notes::Storage::unwanted) notes.unsaved.append(bytes);
}

void File::skip(std::uint64_t size) {
    if (closed()) return;
    has_gaps_ = true;
    unseen_ += size;
}

void File::close() {
    if (closed()) return;
    truncated_ = truncated_ || has_gaps_;
    closed_ = true;
    close_content();
    if (digests_) digests_->finish();
}

void File::close_content() {
    content.close();
    if (unpacked) unpacked->close();
}

void File::truncate() {
    truncated_ = truncated_ || !closed();
    close();
}

Body* File::unpacked_if_due(bool flow_ends) const {
    return unpacked && (content.closed() || flow_ends || content.window(false)) ? unpacked.get()
                                                                                : nullptr;
}

void File::mark_inspected(bool flow_ends) {
    if (Body* body = unpacked_if_due(flow_ends)) body->mark_inspected(flow_ends);
    content.mark_inspected(flow_ends);
}

std::optional<Bytes> File::sample() const {
    if (sample_.empty() || (sample_.size() < smallest_sample && !closed())) return std::nullopt;
    return sample_.view();
}

}  // namespace hornbill
