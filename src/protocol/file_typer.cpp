#include "protocol/file_typer.h"

#include <magic.h>

#include <mutex>

#include "base/error.h"

namespace hornbill {

FileTyper::FileTyper(const std::string& database) : cookie_{nullptr, magic_close} {
    static std::mutex loading;  // libmagic keeps the default path in a global
    const std::scoped_lock lock{loading};
    cookie_.reset(magic_open(MAGIC_NONE));
    if (!cookie_) throw std::bad_alloc{};
    if (magic_load(cookie_.get(), database.empty() ? nullptr : database.c_str()) != 0)
        throw Error{"magic-file: cannot load {}: {}",
                    database.empty() ? "the system's database" : database,
                    magic_error(cookie_.get())};
}

std::optional<Bytes> FileTyper::type_of(File& file) {
    ByteBuffer& type = file.notes.type;
    if (const auto sample = file.sample(); sample && type.empty()) {
        const char* found = magic_buffer(cookie_.get(), sample->data(), sample->size());
        type.assign(found != nullptr ? found : "data");
    }
    return type.empty() ? std::nullopt : std::optional{type.view()};
}

}  // namespace hornbill
