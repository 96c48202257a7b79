#include "app/common/secrets.h"

#include <array>
#include <cstddef>
#include <memory_resource>

namespace hornbill {

void write_redacted(JsonWriter& json, Bytes text, std::size_t start, std::size_t size) {
    // Only a long text needs an allocation.
    std::array<std::byte, 1024> space{};
    std::pmr::monotonic_buffer_resource memory{space.data(), space.size()};
    ByteBuffer shown{memory};
    for (const Bytes part : {first(text, start), redacted, after(text, start + size)})
        shown.append(part);
    json.text(shown.view());
}

}  // namespace hornbill
