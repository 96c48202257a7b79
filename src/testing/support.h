// For tests: seeded choices, a directory that cleans up after itself, and the text of an Error.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>

#include "base/error.h"
#include "base/file.h"
#include "testing/fuzz_input.h"

namespace hornbill {

// The standard fixes what mt19937 gives, but not what its distributions make of that.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_{seed} {}

    std::size_t below(std::size_t limit) { return engine_() % limit; }
    std::size_t between(std::size_t lowest, std::size_t highest) {
        return lowest + below(highest - lowest + 1);
    }
    bool one_in(std::size_t count) { return below(count) == 0; }
    std::string pick(std::initializer_list<std::string_view> choices) {
        return std::string{std::data(choices)[below(choices.size())]};
    }
    std::string text(std::string_view alphabet, std::size_t shortest, std::size_t longest) {
        std::string result(between(shortest, longest), '\0');
        for (char& c : result) c = alphabet[below(alphabet.size())];
        return result;
    }

private:
    std::mt19937 engine_;
};

class ScratchDirectory {
public:
    ScratchDirectory() {
        if (mkdtemp(path_.data()) == nullptr) throw Error{"cannot make {}", path_};
    }
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }
    std::string path_of(const std::string& name) const { return path_ + '/' + name; }
    // Returns the file's path.
    std::string write(const std::string& name, Bytes content) const {
        leave_seed("files", content);
        OpenFile{path_of(name), OpenFile::Mode::overwrite}.write(content);
        return path_of(name);
    }

private:
    std::string path_ = std::filesystem::temp_directory_path() / "hornbill-XXXXXX";
};

// Empty if nothing is thrown.
template <typename Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

}  // namespace hornbill
