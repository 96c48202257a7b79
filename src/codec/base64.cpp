#include "codec/base64.h"

#include <nettle/base64.h>

namespace hornbill {

void append_base64(ByteBuffer& out, Bytes bytes) {
    if (bytes.empty()) return;
    const std::size_t size = BASE64_ENCODE_RAW_LENGTH(bytes.size());
    base64_encode_raw(out.room(size).data(), bytes.size(), as_octets(bytes.data()));
    out.commit(size);
}

std::optional<std::string> decode_base64(std::string_view text) {
    base64_decode_ctx context{};
    base64_decode_init(&context);
    std::string bytes(BASE64_DECODE_LENGTH(text.size()), '\0');
    std::size_t size = bytes.size();
    if (base64_decode_update(&context, &size, as_octets(bytes.data()), text.size(), text.data()) ==
            0 ||
        base64_decode_final(&context) == 0)
        return std::nullopt;
    bytes.resize(size);
    return bytes;
}

}  // namespace hornbill
