// libFuzzer's entry points. HORNBILL_FUZZ names the target; without it, they are listed.
#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>

#include "targets.h"

namespace {

hornbill::fuzz::Target& chosen_target() {
    static hornbill::fuzz::Target target;
    return target;
}

}  // namespace

extern "C" {

// Rules and configuration can name any path, so the linker sends the product's calls of `open`
// here. libFuzzer's own files go through the C library, and are not affected.
int __wrap_open(const char* /*path*/, int /*flags*/, ...) {  // NOLINT
    errno = ENOENT;
    return -1;
}

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    using namespace hornbill::fuzz;
    Targets targets;
    add_protocol_targets(targets);
    add_packet_targets(targets);
    add_decryption_targets(targets);
    add_text_targets(targets);

    const char* const name = std::getenv("HORNBILL_FUZZ");
    if (name == nullptr) {
        for (const auto& target : targets) fmt::print("{}\n", target.first);
        std::exit(EXIT_SUCCESS);
    }
    const auto found = targets.find(name);
    if (found == targets.end()) {
        fmt::print(stderr, "there is no target '{}'\n", name);
        std::exit(2);
    }
    chosen_target() = found->second();
    return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen_target()(hornbill::as_bytes(data, size));
    return 0;
}
}
