// Events and counters are declared once, as a table of names. Code spells the name, the compiler
// turns it into an index, and rules and logs use the same table.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace hornbill {

// A name in the table `names`. Any other name does not compile.
template <const auto& names>
class Named {
public:
    consteval Named(const char* name) {  // NOLINT(google-explicit-constructor)
        while (index_ < names.size() && names[index_] != name) ++index_;
        if (index_ == names.size()) throw std::logic_error{"this name is not in the table"};
    }

    constexpr std::size_t index() const { return index_; }
    constexpr std::string_view name() const { return names[index_]; }
    constexpr bool operator==(const Named&) const = default;

private:
    std::uint16_t index_ = 0;
};

// A set of small numbers that is quick to walk.
template <std::size_t size>
class IndexSet {
public:
    constexpr void insert(std::size_t index) { words_[index / 64] |= bit(index); }
    constexpr bool contains(std::size_t index) const {
        return (words_[index / 64] & bit(index)) != 0;
    }
    constexpr bool empty() const {
        std::uint64_t any = 0;
        for (const std::uint64_t word : words_) any |= word;
        return any == 0;
    }
    constexpr void merge(const IndexSet& other) {
        for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    }
    constexpr bool operator==(const IndexSet&) const = default;

    template <typename Visit>
    constexpr void for_each(Visit visit) const {
        for (std::size_t i = 0; i < words_.size(); ++i)
            for (std::uint64_t word = words_[i]; word != 0; word &= word - 1)
                visit((i * 64) + static_cast<std::size_t>(std::countr_zero(word)));
    }

private:
    static constexpr std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << index % 64; }

    std::array<std::uint64_t, (size + 63) / 64> words_{};
};

template <const auto& names>
class NamedSet : public IndexSet<names.size()> {
public:
    constexpr void raise(Named<names> name) { this->insert(name.index()); }
    constexpr bool has(Named<names> name) const { return this->contains(name.index()); }
};

}  // namespace hornbill
